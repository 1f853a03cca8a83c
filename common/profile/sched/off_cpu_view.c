#include "common/profile/sched/off_cpu_view.h"

struct off_cpu_view {
    struct profile *profile;
    ARRAY(uint32_t) nodes; /* by task: where it last left */
    bool has_stacks;
};

struct off_cpu_view *off_cpu_view_new(struct profile *profile)
{
    struct off_cpu_view *view = allocate(1, sizeof *view);

    view->profile = profile;
    return view;
}

static struct tree *tree_of(const struct off_cpu_view *view)
{
    return &view->profile->measures.items[0].tree;
}

static void begin_part(void *context)
{
    profile_begin_part(((struct off_cpu_view *)context)->profile);
}

static void take_record(void *context, const struct record *record)
{
    profile_record(((struct off_cpu_view *)context)->profile, record);
}

/* The stack is looked up now, since its id may be invalid by the time the task runs again. */
static void take_leave(void *context, uint32_t task, const struct event *event)
{
    struct off_cpu_view *view = context;
    struct profile *profile = view->profile;

    view->has_stacks |= schedule_has_call_chain(&profile->trace, event);
    array_extend(&view->nodes, (size_t)task + 1);
    view->nodes.items[task] = profile_stack_node(profile, event);
}

static void take_off_cpu(void *context, const struct schedule_interval *off_cpu)
{
    const struct off_cpu_view *view = context;
    struct tree_node *node = &tree_of(view)->nodes.items[view->nodes.items[off_cpu->task]];

    add_up(&node->self, off_cpu->end - off_cpu->start);
}

const struct view_handlers OFF_CPU_VIEW_HANDLERS = {
    {.leave = take_leave, .off_cpu = take_off_cpu}, take_record, .begin_part = begin_part};

const struct tree *off_cpu_view_finish(struct off_cpu_view *view)
{
    if (!view->has_stacks)
        return NULL;
    tree_finish(tree_of(view));
    return tree_of(view);
}

void off_cpu_view_free(struct off_cpu_view *view)
{
    if (!view)
        return;
    array_free(&view->nodes);
    free(view);
}
