#include "tools/ubt-unwind/outcome.h"

#include "common/base/units.h"

enum {
    /* Nearly every recording has a few stacks that end early, as in a program's first instants. */
    WARNING_PERCENT = 1,
    /* The kernel shortens the largest copy, so that the whole sample fits in 64 KiB. */
    LARGEST_COPY_MIN = 60 << 10,
};

static const struct finding_kind CUT = {
    "cut_stacks", SEVERITY_NOTICE, "stacks deeper than their copy",
    "for their outer callers, copy more, up to --call-graph dwarf,65528"};
static const struct finding_kind UNREAD = {
    "unread_stacks", SEVERITY_NOTICE, "stacks that the kernel could not copy",
    "they lack their outer callers; a page of the stack was not in memory, as in a page fault"};
static const struct finding_kind NO_RULE = {
    "stacks_without_rule", SEVERITY_NOTICE, "stacks that end in code without an unwind rule",
    "for their outer callers, install that file's debug file, or build it with unwind tables"};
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
    "only frame pointers lead on, and that file has code built without -fno-omit-frame-pointer"};
static const struct finding_kind GROWING = {
    "growing_stacks", SEVERITY_NOTICE, "stacks that end where Go grows a goroutine's stack",
    "the sample does not lead to the goroutine; only Go's own profiler has those callers"};
static const struct finding_kind GAPPED = {
    "gapped_stacks", SEVERITY_NOTICE, "stacks that lack frames in the middle",
    "C code between Go's frames is found only if it is built with -fno-omit-frame-pointer"};
static const struct finding_kind OTHER_MACHINE = {
    "stacks_of_other_machine", SEVERITY_NOTICE, "stack copies that cannot be unwound",
    "except on x86-64 and Arm, record with -g, and build with -fno-omit-frame-pointer"};
static const struct finding_kind UNCHECKED_LEAVES = {
    "unchecked_leaves", SEVERITY_NOTICE, "samples whose link register could not be checked",
    "they may lack their leaf's caller; give ubt-unwind the file that ran, with -e or --symfs"};

/* Advice that replaces a finding's own, where that would not help. */
static const char FOR_CODE_WITHOUT_FILE[] =
    "code made at run time needs frame pointers; run Java with -XX:+PreserveFramePointer";
static const char FOR_LARGEST_COPY[] =
    "no copy can be larger; for their outer callers, build all their code with frame pointers";
static const char FOR_LARGEST_COPY_WITHOUT_CHAIN[] =
    "no copy can be larger; build all their code with frame pointers, and record with ubt-record";
static const char FOR_NO_CHAIN[] =
    "for their callers, record with ubt-record, and build C with -fno-omit-frame-pointer";
static const char *const FOR_OBSTACLE[OBSTACLE_COUNT] = {
    [OBSTACLE_DEPTH] =
        "their frame pointers go past the kernel's limit; raise kernel.perf_event_max_stack",
    [OBSTACLE_FRAMELESS] =
        "frame pointers skip the caller of a function without a frame; Go's own profiler has it",
    [OBSTACLE_GO_ASSEMBLY] =
        "Go's assembly code has overwritten the frame pointer; Go's own profiler has their callers",
};

bool is_from_ubt_record(const struct trace *trace)
{
    return span_is(trace_fact(trace, "source"), "live recording");
}

void outcomes_add(struct outcomes *outcomes, struct stack_ending ending,
                  const struct stack_copy *copy)
{
    struct outcome_counts *counts = &outcomes->counts[ending.outcome];

    counts->stacks++;
    counts->by_obstacle[ending.obstacle]++;
    if (ending.module != NONE) {
        array_extend(&counts->by_module, (size_t)ending.module + 1);
        counts->by_module.items[ending.module]++;
    }
    if (ending.outcome == UNWIND_CUT && copy->bytes.length > outcomes->largest_cut)
        outcomes->largest_cut = copy->bytes.length;
}

static size_t place_of_largest(const uint64_t *counts, size_t count)
{
    size_t most = 0;

    for (size_t i = 0; i < count; i++)
        if (counts[i] > counts[most])
            most = i;
    return most;
}

/* The caller frees it. */
static char *describe_place(const struct outcomes *outcomes, enum unwind_outcome outcome,
                            const struct trace *trace)
{
    const struct outcome_counts *counts = &outcomes->counts[outcome];

    if (outcome == UNWIND_CUT)
        return format_string("of %zu bytes", outcomes->largest_cut);
    if (counts->by_module.count == 0 || outcome == UNWIND_UNREAD)
        return copy_span(span_of(""));

    const size_t most = place_of_largest(counts->by_module.items, counts->by_module.count);
    const struct module *module = &trace->part.modules.items[most];

    return format_string(
        "%s in %.*s", format_count(counts->by_module.items[most]).text,
        SPAN_ARGS(module->kind == MODULE_FILE ? module->path : span_of("memory without a file")));
}

static bool ends_mostly_outside_files(const struct outcome_counts *counts,
                                      const struct trace *trace)
{
    uint64_t outside = 0;

    for (size_t i = 0; i < counts->by_module.count; i++)
        if (trace->part.modules.items[i].kind != MODULE_FILE)
            outside += counts->by_module.items[i];
    return outside * 2 > counts->stacks;
}

/* The advice that fits most of the outcome's stacks, or NULL if that is its finding's own. */
static const char *special_advice(const struct outcomes *outcomes, enum unwind_outcome outcome,
                                  const struct trace *trace)
{
    const struct outcome_counts *counts = &outcomes->counts[outcome];
    const size_t obstacle = place_of_largest(counts->by_obstacle, OBSTACLE_COUNT);
    const bool is_cut = outcome == UNWIND_CUT && outcomes->largest_cut >= LARGEST_COPY_MIN;

    if (outcome == UNWIND_NO_RULE && ends_mostly_outside_files(counts, trace))
        return FOR_CODE_WITHOUT_FILE;
    if (outcome == UNWIND_GROWING && obstacle == OBSTACLE_DEPTH)
        return FOR_OBSTACLE[obstacle];
    if (!is_cut && outcome != UNWIND_SWITCHED && outcome != UNWIND_GAPPED)
        return NULL;
    if (!is_from_ubt_record(trace))
        return is_cut ? FOR_LARGEST_COPY_WITHOUT_CHAIN : FOR_NO_CHAIN;
    return is_cut && obstacle == OBSTACLE_NO_POINTER ? FOR_LARGEST_COPY : FOR_OBSTACLE[obstacle];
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
        [UNWIND_GROWING] = &GROWING,
        [UNWIND_GAPPED] = &GAPPED,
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
        const char *advice = special_advice(outcomes, outcome, trace);

        if (advice)
            kind.meaning = advice;
        if (count * 100 < total * WARNING_PERCENT)
            kind.severity = SEVERITY_NOTE;
        findings_add(findings, &kind, count, "%s", place);
        free(place);
    }
    for (size_t i = 0; i < UNWIND_OUTCOME_COUNT; i++)
        array_free(&outcomes->counts[i].by_module);
    *outcomes = (struct outcomes){0};
}
