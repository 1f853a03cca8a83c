#include "tools/ubt-unwind/outcome.h"

#include "common/base/units.h"

enum {
    /* Nearly every recording has a few stacks that end early, as in a program's first instants. */
    WARNING_PERCENT = 1,
};

static const struct finding_kind CUT = {
    "cut_stacks", SEVERITY_NOTICE, "stacks deeper than their copy",
    "for their outer callers, copy more, up to --call-graph dwarf,65528"};
static const struct finding_kind UNREAD = {
    "unread_stacks", SEVERITY_NOTICE, "stacks that the kernel could not copy",
    "they lack their outer callers; a page of the stack was not in memory, as in a page fault"};
static const struct finding_kind NO_RULE = {
    "stacks_without_rule", SEVERITY_NOTICE, "stacks that end in code without an unwind rule",
    "for their outer callers, install its debug file; code made at run time needs frame pointers"};
static const struct finding_kind NO_FILE = {
    "stacks_without_file", SEVERITY_NOTICE, "stacks that end in a file that is missing",
    "for their outer callers, give that file with -e, or the recorded machine's with --symfs"};
static const struct finding_kind OTHER_BUILD = {
    "stacks_of_other_build", SEVERITY_NOTICE, "stacks that end in a file of another build",
    "for their outer callers, give ubt-unwind the file that ran, with -e or --symfs"};
static const struct finding_kind DAMAGED = {
    "stacks_of_damaged_tables", SEVERITY_NOTICE, "stacks that end in damaged unwind tables",
    "for their outer callers, copy or install the file again"};
static const struct finding_kind STRAY = {
    "stray_stacks", SEVERITY_NOTICE, "stacks that lead to no caller",
    "they lack their outer callers; a coroutine or an exec changes stacks, or a rule is wrong"};
static const struct finding_kind SWITCHED = {
    "switched_stacks", SEVERITY_NOTICE, "stacks that end where Go's runtime changed stacks",
    "for their callers, record with ubt-record or -g, and build C with -fno-omit-frame-pointer"};
static const struct finding_kind OTHER_MACHINE = {
    "stacks_of_other_machine", SEVERITY_NOTICE, "stack copies that cannot be unwound",
    "except on x86-64 and Arm, record with -g, and build with -fno-omit-frame-pointer"};
static const struct finding_kind UNCHECKED_LEAVES = {
    "unchecked_leaves", SEVERITY_NOTICE, "samples whose link register could not be checked",
    "they may lack their leaf's caller; give ubt-unwind the file that ran, with -e or --symfs"};

void outcomes_add(struct outcomes *outcomes, enum unwind_outcome outcome, uint32_t module,
                  const struct stack_copy *copy)
{
    struct outcome_counts *counts = &outcomes->counts[outcome];

    counts->stacks++;
    if (module != NONE) {
        array_extend(&counts->by_module, (size_t)module + 1);
        counts->by_module.items[module]++;
    }
    if (outcome == UNWIND_CUT && copy->bytes.length > outcomes->largest_cut)
        outcomes->largest_cut = copy->bytes.length;
}

/* The caller frees it. */
static char *describe_place(const struct outcomes *outcomes, enum unwind_outcome outcome,
                            const struct trace *trace)
{
    const struct outcome_counts *counts = &outcomes->counts[outcome];
    size_t most = 0;

    if (outcome == UNWIND_CUT)
        return format_string("of %zu bytes", outcomes->largest_cut);
    if (counts->by_module.count == 0 || outcome == UNWIND_UNREAD)
        return copy_span(span_of(""));
    for (size_t i = 0; i < counts->by_module.count; i++)
        if (counts->by_module.items[i] > counts->by_module.items[most])
            most = i;

    const struct module *module = &trace->part.modules.items[most];

    return format_string(
        "%s in %.*s", format_count(counts->by_module.items[most]).text,
        SPAN_ARGS(module->kind == MODULE_FILE ? module->path : span_of("memory without a file")));
}

void outcomes_report(struct outcomes *outcomes, const struct trace *trace,
                     struct findings *findings)
{
    static const struct finding_kind *const kinds[UNWIND_OUTCOME_COUNT] = {
        [UNWIND_CUT] = &CUT,
        [UNWIND_UNREAD] = &UNREAD,
        [UNWIND_NO_RULE] = &NO_RULE,
        [UNWIND_NO_FILE] = &NO_FILE,
        [UNWIND_OTHER_BUILD] = &OTHER_BUILD,
        [UNWIND_DAMAGED] = &DAMAGED,
        [UNWIND_STRAY] = &STRAY,
        [UNWIND_SWITCHED] = &SWITCHED,
        [UNWIND_OTHER_MACHINE] = &OTHER_MACHINE,
    };
    uint64_t total = 0;

    for (size_t i = 0; i < UNWIND_OUTCOME_COUNT; i++)
        total += outcomes->counts[i].stacks;
    findings_add(findings, &FINDING_UNWOUND_STACKS, total, NULL);
    findings_add(findings, &FINDING_COMPLETE_STACKS, outcomes->counts[UNWIND_COMPLETE].stacks,
                 NULL);
    findings_add(findings, &UNCHECKED_LEAVES, outcomes->unchecked_leaves, NULL);
    for (enum unwind_outcome outcome = UNWIND_CUT; outcome < UNWIND_OUTCOME_COUNT; outcome++) {
        struct finding_kind kind = *kinds[outcome];
        const uint64_t count = outcomes->counts[outcome].stacks;
        char *place = describe_place(outcomes, outcome, trace);

        if (count * 100 < total * WARNING_PERCENT)
            kind.severity = SEVERITY_NOTE;
        findings_add(findings, &kind, count, "%s", place);
        free(place);
    }
    for (size_t i = 0; i < UNWIND_OUTCOME_COUNT; i++)
        array_free(&outcomes->counts[i].by_module);
    *outcomes = (struct outcomes){0};
}
