#include "common/profile/summary/next.h"

enum {
    /* Time in no step comes before a lower bound if it is one part in so many of the boot. */
    LARGE_PART = 3,
    SMALL_PART = 10,
};

struct span reason_cause(struct span reason)
{
    return (struct span){reason.data, span_find(reason, "; ")};
}

/* Empty if the reason has none. */
static struct span reason_remedy(struct span reason)
{
    return span_after(reason, (size_t)min_u64(span_find(reason, "; ") + 2, reason.length));
}

static struct next_step advise(const char *advice, const char *command)
{
    return (struct next_step){span_of(advice), command};
}

static bool has_only_silences(const struct summary *summary, uint32_t phase)
{
    for (uint32_t node = summary_node(summary, phase)->first_child; node != NONE;
         node = summary_node(summary, node)->next_sibling)
        if (!summary_is_silence(summary, node))
            return false;
    return true;
}

/* How to get the steps of a phase. The advice is empty if there is none. */
static struct next_step look_into(const struct summary *summary, const struct summary_row *phase)
{
    if (span_is(phase->name, USERSPACE_PHASE) && summary->input->has_units)
        return advise("units run side by side; to see which ones the boot waited for, give 'ubt "
                      "path' the output of",
                      "systemctl show; systemctl show --all '*'");
    if (span_is(phase->name, USERSPACE_PHASE))
        return advise("for user space's steps, read the journal, or name an init script's lines:",
                      "ubt summary --step 'Starting (.*):' FILE");
    if (span_is(phase->name, KERNEL_PHASE) && has_only_silences(summary, phase->node))
        return advise("for the kernel's steps, read dmesg after a boot with",
                      "initcall_debug log_buf_len=4M");
    if (span_is(phase->name, UBOOT_PHASE) && has_only_silences(summary, phase->node))
        return advise("for U-Boot's steps, build it with", "CONFIG_BOOTSTAGE_REPORT=y");
    return advise("", NULL);
}

/* For the phase that has most time in no step, if that is one part in `parts` or more. */
static struct next_step look_into_phases(const struct summary *summary, uint64_t parts)
{
    struct next_step next = advise("", NULL);
    uint64_t most = summary->total / parts;

    for (size_t i = 0; i < summary->phases.list.count && summary->kind == SUMMARY_BOOT; i++) {
        const struct summary_row *phase = &summary->phases.list.items[i];
        const struct tree_node *node = summary_node(summary, phase->node);
        /* Without initcalls, the kernel's silences say little. */
        const uint64_t unexplained = span_is(phase->name, KERNEL_PHASE) ? node->total : node->self;
        const struct next_step look = look_into(summary, phase);

        if (unexplained > most && look.advice.length > 0) {
            most = unexplained;
            next = look;
        }
    }
    return next;
}

static bool has_switches(const struct summary *summary)
{
    for (size_t i = 0; i < summary->phases.list.count; i++)
        if (span_ends_with(summary->phases.list.items[i].name, "sched_switch"))
            return true;
    return false;
}

static struct next_step look_closer(const struct summary *summary)
{
    switch (summary->kind) {
    case SUMMARY_BOOT:
        return advise("cut the longest step, and compare five boots before and after:",
                      "ubt diff --runs OLD NEW");
    case SUMMARY_PATH:
        if (summary->phases.list.count == 0)
            return advise("estimate the gain of a cut with", "ubt path --without UNIT FILE");
        return advise("cut the first step and record again, since another path may then be the "
                      "longest; see ubt-cut(7)",
                      NULL);
    case SUMMARY_PROFILE:
        return advise("see who calls the first function, with", "ubt report -f callers NAME FILE");
    default:
        return has_switches(summary)
                   ? advise("see who waited for a CPU with 'ubt sched FILE', or what a program "
                            "waited for with",
                            "ubt summary --process NAME FILE")
                   : advise("list the events with", "ubt replay FILE");
    }
}

struct next_step summary_next(const struct summary *summary)
{
    const struct finding *damage = findings_damage(&summary->input->profile.trace.findings);
    const enum bound_cause bound = measure_marks(summary->measure).bound;
    const bool is_boot = summary->kind == SUMMARY_BOOT;
    const bool failed = is_boot && measure_marks(summary->measure).failed;
    const struct next_step choices[] = {
        advise(failed ? "fix the failure first: these are not the times of a whole boot" : "",
               NULL),
        {damage ? reason_remedy(damage->meaning) : span_of(""), NULL},
        advise(is_boot && summary->input->has_ordering
                   ? "units run side by side; see which ones the boot waited for, with"
                   : "",
               "ubt path FILE"),
        look_into_phases(summary, LARGE_PART),
        {bound != BOUND_NONE ? reason_remedy(span_of(bound_reason(bound))) : span_of(""), NULL},
        {summary->uncertain, NULL},
        look_into_phases(summary, SMALL_PART),
    };

    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (choices[i].advice.length > 0)
            return choices[i];
    return look_closer(summary);
}
