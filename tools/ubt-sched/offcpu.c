/*
 * The offcpu view: the stacks at which tasks left their CPU, weighted by the time until they ran.
 */
#include "formats/folded/read/rounding.h"
#include "formats/folded/write/write.h"
#include "tools/ubt-sched/sched.h"

struct off_cpu_view {
    struct sched *sched;
    ARRAY(uint32_t) nodes; /* by task: where it last left */
    bool has_stacks;
    struct folded_rounding rounding;
};

static struct tree *tree_of(const struct off_cpu_view *view)
{
    return &view->sched->profile.measures.items[0].tree;
}

static void begin_part(void *context)
{
    profile_begin_part(&((struct off_cpu_view *)context)->sched->profile);
}

static void take_record(void *context, const struct record *record)
{
    profile_record(&((struct off_cpu_view *)context)->sched->profile, record);
}

/* The stack is looked up now, since its id may be invalid by the time the task runs again. */
static void take_leave(void *context, uint32_t task, const struct event *event)
{
    struct off_cpu_view *view = context;
    struct profile *profile = &view->sched->profile;

    /* Without call chains perf still gives one frame, the tracepoint's own. */
    if (event->stack != NONE && profile->trace.part.stacks.items[event->stack].parent != NONE)
        view->has_stacks = true;
    array_extend(&view->nodes, (size_t)task + 1);
    view->nodes.items[task] = profile_stack_node(profile, event);
}

static void take_off_cpu(void *context, const struct schedule_interval *off_cpu)
{
    const struct off_cpu_view *view = context;
    struct tree_node *node = &tree_of(view)->nodes.items[view->nodes.items[off_cpu->task]];

    add_up(&node->self, off_cpu->end - off_cpu->start);
}

static void put_time(void *context, uint32_t node, struct output *numbers)
{
    struct off_cpu_view *view = context;
    const uint64_t rounded = folded_round(&view->rounding, tree_of(view)->nodes.items[node].self);

    if (rounded > 0)
        output_decimal(numbers, rounded);
}

void show_off_cpu(struct sched *sched)
{
    static const struct view_handlers handlers = {
        {.leave = take_leave, .off_cpu = take_off_cpu}, take_record, .begin_part = begin_part};
    struct off_cpu_view view = {.sched = sched, .rounding = {.unit = sched->unit}};

    sched_read(sched, &handlers, &view);
    if (view.has_stacks) {
        struct tree *tree = tree_of(&view);

        tool_suggest_symbolize(&sched->profile.trace);
        tree_finish(tree);
        folded_write(sched->tool->out, tree, &sched->profile.trace.labels, put_time, &view);
        folded_warn_of_rounding(&view.rounding, tree_total(tree), NULL);
    } else if (sched->schedule.has_switches) {
        diag_warn("the switches have no stacks; record them with 'perf sched record -g' or "
                  "'perf record -a -g -e sched:sched_switch'");
    }
    array_free(&view.nodes);
}
