/* Gives times to the lines that --mark matched, and makes calls of the time between them. */
#include "formats/boot/phases/account.h"

static const struct finding_kind UNTIMED_MARKS = {
    "untimed_marks", SEVERITY_DAMAGE, "milestones on a line that has no time",
    "they were left out; capture with host stamps (grabserial -t, tio -t)"};

static int earliest_first(const void *left, const void *right)
{
    const struct milestone *a = left, *b = right;

    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return a->line != b->line ? compare_u64(a->line, b->line) : span_compare(a->name, b->name);
}

void boot_time_milestones(struct boot *boot)
{
    size_t kept = 0;

    for (size_t i = 0; i < boot->milestones.count; i++) {
        struct milestone milestone = boot->milestones.items[i];
        bool is_exact;

        milestone.time = line_earliest_time(boot, &boot->lines.items[milestone.line], &is_exact);
        if (milestone.time != NO_TIME)
            boot->milestones.items[kept++] = milestone;
        else
            findings_add(&boot->findings, &UNTIMED_MARKS, 1, "%.*s", SPAN_ARGS(milestone.name));
    }
    boot->milestones.count = kept;
    array_sort(&boot->milestones, earliest_first);
}

static bool is_before_kernel(const struct boot *boot, const struct milestone *milestone)
{
    return !milestone || !boot->kernel.first_line ||
           &boot->lines.items[milestone->line] < boot->kernel.first_line;
}

/* `from` is NULL for the start of the boot. */
static enum bound_cause bound_between(const struct boot *boot, const struct milestone *from,
                                      const struct milestone *to)
{
    bool is_exact;

    line_earliest_time(boot, &boot->lines.items[to->line], &is_exact);
    if (!is_exact)
        return BOUND_NO_END;
    if (boot->clocks.host_runs_slow || boot->clocks.lost_deltas)
        return BOUND_UNSTAMPED;
    if (!from && step_at(boot, boot->root)->bound == BOUND_TIMER_RESTART)
        return BOUND_TIMER_RESTART;
    if (boot->lacks_handoff && is_before_kernel(boot, from) && !is_before_kernel(boot, to))
        return BOUND_HANDOFF;
    return BOUND_NONE;
}

/*
 * The calls become the boot's children if it has no phases, and otherwise run in parallel with the
 * phases.
 */
void boot_add_milestones(struct boot *boot, struct child_list *phases)
{
    const bool has_phases = phases->last != NONE;
    struct milestone from = {span_of("start"), 0, 0};

    for (size_t i = 0; i < boot->milestones.count; from = boot->milestones.items[i++]) {
        const struct milestone *to = &boot->milestones.items[i];

        if (i == 0 && to->time <= from.time)
            continue;

        const enum bound_cause cause = bound_between(boot, i > 0 ? &from : NULL, to);
        const uint32_t step =
            boot_add_step(boot, STEP_MILESTONES, boot_join_name(boot, from.name, "..", to->name),
                          from.time, to->time);

        if (!has_phases)
            boot_add_child(boot, phases, step);
        if (cause != BOUND_NONE)
            boot_set_bound(boot, step, cause);
    }
}
