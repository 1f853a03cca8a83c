/* Prints the time off the CPU as folded stacks. */
#include "common/profile/sched/off_cpu_view.h"
#include "formats/folded/read/rounding.h"
#include "formats/folded/write/write.h"
#include "tools/ubt-sched/sched.h"

struct off_cpu_stacks {
    const struct tree *tree;
    struct folded_rounding rounding;
};

static void put_time(void *context, uint32_t node, struct output *numbers)
{
    struct off_cpu_stacks *stacks = context;
    const uint64_t rounded = folded_round(&stacks->rounding, stacks->tree->nodes.items[node].self);

    if (rounded > 0)
        output_decimal(numbers, rounded);
}

void show_off_cpu(struct sched *sched)
{
    struct off_cpu_view *view = off_cpu_view_new(&sched->profile);

    sched_read(sched, &OFF_CPU_VIEW_HANDLERS, view);

    const struct tree *tree = off_cpu_view_finish(view);

    if (tree) {
        struct off_cpu_stacks stacks = {tree, {.unit = sched->unit}};

        tool_suggest_symbolize(&sched->profile.trace);
        folded_write(sched->tool->out, tree, &sched->profile.trace.labels, put_time, &stacks);
        folded_warn_of_rounding(&stacks.rounding, tree_total(tree), NULL);
    } else if (sched->schedule.has_switches) {
        diag_warn("the switches have no stacks; record them with 'perf sched record -g' or "
                  "'perf record -a -g -e sched:sched_switch'");
    }
    off_cpu_view_free(view);
}
