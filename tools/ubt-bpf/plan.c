#include "tools/ubt-bpf/plan.h"

#include "common/base/diag.h"
#include "formats/binary/bpf/assign.h"

void bpf_plan_refuse(const struct bpf_plan *plan, const struct bpf_placement *placement,
                     const char *problem)
{
    fail("%s: program %.*s, on %.*s: %s", plan->object->name,
         SPAN_ARGS(bpf_program_name(plan, placement)), SPAN_ARGS(span_of(placement->hook.text)),
         problem);
}

static const struct bpf_function *find_program(const struct bpf_object *object, struct span name)
{
    struct output others = {0};

    for (size_t i = 0; i < object->functions.count; i++) {
        const struct bpf_function *function = &object->functions.items[i];

        if (bpf_is_program(function) && span_equal(function->name, name)) {
            output_free(&others);
            return function;
        }
        if (bpf_is_program(function))
            output_format(&others, "%s%.*s", others.used > 0 ? ", " : "",
                          SPAN_ARGS(function->name));
    }
    fail("--attach: %s has no program %.*s; it has %.*s", object->name, SPAN_ARGS(name),
         SPAN_ARGS(output_contents(&others)));
}

static void check_attachment(const struct bpf_object *object, const char *attachment)
{
    struct span place = span_of(attachment);
    const struct span name = span_take_until(&place, '=');

    if (name.length == 0 ||
        (place.length == 0 && (strpbrk(attachment, "=/") ||
                               !span_starts_with(find_program(object, name)->section_name, "?"))))
        fail("--attach %.*s: expected PROGRAM=PROBE, with a PROBE such as kprobe/FUNC",
             SPAN_ARGS(span_of(attachment)));
    find_program(object, name);
}

/* Whether an option names the program. If so, `place` is what it says, which may be empty. */
static bool find_attachment(const struct bpf_plan_options *options, struct span name,
                            struct span *place)
{
    bool found = false;

    for (size_t i = 0; i < options->attachments.count; i++) {
        struct span rest = span_of(options->attachments.items[i]);

        if (!span_equal(span_take_until(&rest, '='), name))
            continue;
        if (found)
            fail("--attach: program %.*s is configured twice, for %.*s and for %.*s; "
                 "a program has one probe",
                 SPAN_ARGS(name), SPAN_ARGS(*place), SPAN_ARGS(rest));
        *place = rest;
        found = true;
    }
    return found;
}

static void place_by_option(struct hook *hook, const struct bpf_function *program,
                            const struct hook_prefix *written_for, struct span place)
{
    const struct hook_prefix *prefix;
    struct span target = place;
    const char *problem = hook_take_prefix(&target, &prefix);

    if (!problem)
        problem = hook_parse(prefix, target, hook);
    if (problem)
        fail("--attach %.*s=%.*s: %s", SPAN_ARGS(program->name), SPAN_ARGS(place), problem);
    /* Each kind of hook passes different arguments to a program. */
    if (prefix != written_for)
        fail("--attach: program %.*s is written for a %s, and %.*s is not one",
             SPAN_ARGS(program->name), written_for->word, SPAN_ARGS(place));
}

static char *place_by_section(struct hook *hook, const struct bpf_function *program,
                              const struct hook_prefix *prefix, struct span target)
{
    if (target.length == 0 && prefix->kind == HOOK_SAMPLE) {
        target = span_of(HOOK_DEFAULT_SAMPLE);
        diag_warn("program %.*s names no event, and gets %s; "
                  "for another, add --attach %.*s=perf_event/%s",
                  SPAN_ARGS(program->name), HOOK_DEFAULT_SAMPLE, SPAN_ARGS(program->name),
                  prefix->target);
    }
    if (target.length > 0)
        return hook_parse(prefix, target, hook);
    return format_string("the %s name is missing; add --attach %.*s=%s/%s",
                         strstr(prefix->target, "FUNC")     ? "function"
                         : prefix->kind == HOOK_SYSTEM_CALL ? "system call's"
                                                            : "tracepoint",
                         SPAN_ARGS(program->name), prefix->word, prefix->target);
}

static void place(struct bpf_plan *plan, struct bpf_plan_options *options, uint32_t index)
{
    const struct bpf_function *program = &plan->object->functions.items[index];
    struct bpf_placement placement = {.program = index};
    struct span section = program->section_name, given = {0};
    const bool is_named = find_attachment(options, program->name, &given);
    const bool is_optional = span_take_prefix(&section, "?");
    const struct hook_prefix *prefix;
    char *name = copy_span(program->name);
    const bool is_skipped = patterns_match(&options->skipped, name);

    free(name);
    if (is_skipped && is_named)
        fail("program %.*s is named by both --attach and --skip", SPAN_ARGS(program->name));
    if (is_skipped || (!is_named && (is_optional || span_is(section, "syscall")))) {
        diag_info("program %.*s, in section %.*s, is left out", SPAN_ARGS(program->name),
                  SPAN_ARGS(program->section_name));
        return;
    }

    const char *problem = hook_take_prefix(&section, &prefix);

    if (!problem && given.length > 0)
        place_by_option(&placement.hook, program, prefix, given);
    else if (!problem)
        problem = place_by_section(&placement.hook, program, prefix, section);
    if (problem)
        fail("%s: program %.*s, in section %.*s: %s", plan->object->name, SPAN_ARGS(program->name),
             SPAN_ARGS(program->section_name), problem);
    array_push(&plan->placements, placement);
}

/* Only the verifier can tell whether a branch is dead, unless no constant could make it dead. */
static void check_unresolved(const struct bpf_plan *plan, const struct bpf_placement *placement,
                             bool is_dry_run)
{
    const struct bpf_code *code = &placement->code;

    for (size_t i = 0; i < code->unresolved.count; i++) {
        const char *what = code->unresolved.items[i].what;

        if (is_dry_run && !code->has_constants)
            bpf_plan_refuse(plan, placement, format_string("it uses %s", what));
        diag_info("program %.*s loads only if it never comes to use %s",
                  SPAN_ARGS(bpf_program_name(plan, placement)), what);
    }
}

static void warn_of_unknown_config(const struct bpf_object *object)
{
    for (size_t i = 0; i < object->externs.count; i++) {
        const struct bpf_extern *external = &object->externs.items[i];

        if (external->kind == BPF_EXTERN_CONFIG && external->is_weak &&
            external->state == BPF_EXTERN_MISSING)
            diag_warn("%.*s has no known value, and is taken as 0; add --set %.*s=VALUE",
                      SPAN_ARGS(external->name), SPAN_ARGS(external->name));
    }
}

struct bpf_plan bpf_plan_make(struct bpf_target *target, struct bpf_plan_options *options)
{
    struct bpf_object *object = target->object;
    struct bpf_plan plan = {.object = object, .target = target};
    bool has_programs = false;

    for (size_t i = 0; i < options->attachments.count; i++)
        check_attachment(object, options->attachments.items[i]);
    for (uint32_t i = 0; i < object->functions.count; i++) {
        if (bpf_is_program(&object->functions.items[i])) {
            has_programs = true;
            place(&plan, options, i);
        }
    }
    if (plan.placements.count == 0)
        fail("%s: %s", object->name,
             has_programs
                 ? "every program is skipped or optional; --attach PROGRAM adds one of the latter"
                 : "the object has no programs; put each in a section such as kprobe/FUNC");
    patterns_warn_unmatched(&options->skipped, "program");
    for (size_t i = 0; i < options->assignments.count; i++) {
        const char *problem = bpf_assign(object, span_of(options->assignments.items[i]));

        if (problem)
            fail("--set %s: %s", options->assignments.items[i], problem);
    }
    bpf_target_resolve_externs(target, !options->is_dry_run);
    warn_of_unknown_config(object);
    for (size_t i = 0; i < plan.placements.count; i++) {
        struct bpf_placement *placement = &plan.placements.items[i];

        placement->code = bpf_link(object, placement->program, bpf_target_core, target);
        check_unresolved(&plan, placement, options->is_dry_run);
    }
    return plan;
}

void bpf_plan_free(struct bpf_plan *plan)
{
    for (size_t i = 0; i < plan->placements.count; i++) {
        hook_free(&plan->placements.items[i].hook);
        bpf_code_free(&plan->placements.items[i].code);
    }
    array_free(&plan->placements);
}
