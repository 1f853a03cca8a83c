/* Adds events to the trees, under their threads and stacks. */
#include "common/profile/profile_events.h"

#include "common/io/output.h"
#include "common/profile/profile_lines.h"
#include "common/profile/profile_threads.h"

enum {
    /* The `leaves` maps are only a cache, and are emptied at this size. */
    LEAVES_MAX = 2000000,
    MANY_STACKS = 256,
};

static uint32_t thread_root(struct profile *profile, struct tree *tree, uint32_t thread)
{
    if (!profile->options.by_thread && (profile->options.no_thread_root || thread == NONE))
        return TREE_ROOT;
    return tree_child(tree, TREE_ROOT, profile_thread_label(profile, thread));
}

static uint32_t name_label(struct profile *profile, uint32_t frame)
{
    struct trace *trace = &profile->trace;
    struct output text = {0};

    if (!profile->options.marks_kernel || !trace_frame_is_kernel(trace, frame))
        return trace->part.frames.items[frame].label;
    output_span(&text, trace_frame_label(trace, frame));
    output_text(&text, KERNEL_MARK);

    const uint32_t label = names_intern(&trace->labels, output_contents(&text));

    output_free(&text);
    return label;
}

static uint32_t frame_label(struct profile *profile, uint32_t frame)
{
    if (profile->options.by_file)
        return profile_file_label(profile, frame);

    const uint32_t label = trace_function_label(&profile->trace, frame, name_label(profile, frame));

    return profile->options.by_line ? profile_line_label(profile, label, frame) : label;
}

void profile_forget_leaves(struct profile *profile)
{
    for (size_t i = 0; i < profile->with_leaves.count; i++)
        map_free(&profile->measures.items[profile->with_leaves.items[i]].leaves);
    profile->with_leaves.count = profile->leaf_count = 0;
}

static void remember_leaf(struct profile *profile, uint32_t measure, uint64_t key, uint32_t node)
{
    struct map *leaves = &profile->measures.items[measure].leaves;

    if (profile->leaf_count == LEAVES_MAX)
        profile_forget_leaves(profile);
    if (leaves->count == 0)
        array_push(&profile->with_leaves, measure);
    map_put(leaves, key, node);
    profile->leaf_count++;
}

/* Starts from the nearest ancestor whose node is cached, and adds the frames below it. */
static uint32_t find_stack_node(struct profile *profile, uint32_t measure, uint32_t root,
                                uint32_t stack)
{
    const struct stack *stacks = profile->trace.part.stacks.items;
    struct last_node *last = profile->stack_nodes.items;

    profile->path.count = 0;
    for (;
         stack != NONE && (last[stack].measure_plus_one != measure + 1 || last[stack].root != root);
         stack = stacks[stack].parent)
        array_push(&profile->path, stack);

    uint32_t node = stack == NONE ? root : last[stack].node;

    while (profile->path.count > 0) {
        stack = profile->path.items[--profile->path.count];
        node = tree_child(&profile->measures.items[measure].tree, node,
                          frame_label(profile, stacks[stack].frame));
        last[stack] = (struct last_node){measure + 1, root, node};
    }
    return node;
}

static uint32_t event_node(struct profile *profile, uint32_t index, uint32_t thread, uint32_t stack)
{
    struct measure *measure = &profile->measures.items[index];
    const uint32_t root = thread_root(profile, &measure->tree, thread);

    if (stack == NONE && root != TREE_ROOT && !profile->options.by_thread)
        return root;
    if (stack == NONE)
        return tree_child(&measure->tree, root,
                          names_intern(&profile->trace.labels, span_of("[no stack]")));

    const struct last_node last = profile->stack_nodes.items[stack];

    if (last.measure_plus_one == index + 1 && last.root == root)
        return last.node;
    if (last.measure_plus_one == 0)
        return find_stack_node(profile, index, root, stack);

    /* Several threads or measures share this stack, so one cached node is not enough. */
    uint32_t node = map_get(&measure->leaves, pair_key(root, stack));

    if (node == NONE) {
        node = find_stack_node(profile, index, root, stack);
        remember_leaf(profile, index, pair_key(root, stack), node);
    }
    return node;
}

uint32_t profile_stack_node(struct profile *profile, const struct event *event)
{
    array_extend(&profile->stack_nodes, profile->trace.part.stacks.count);
    return event_node(profile, CALLS_INDEX, event->thread, event->stack);
}

void profile_event(void *context, const struct event *event)
{
    struct profile *profile = context;
    const uint32_t index = profile->type_measures.items[event->type];

    if (index == NONE)
        return;

    const struct measure *measure = &profile->measures.items[index];
    const size_t nodes_before = measure->tree.nodes.count;

    if (profile->trace.part.stacks.count > MANY_STACKS)
        memory_use_huge_pages();
    array_extend(&profile->stack_nodes, profile->trace.part.stacks.count);

    const uint32_t id = event_node(profile, index, event->thread, event->stack);
    struct tree_node *node = &measure->tree.nodes.items[id];

    node->self += measure->kind == MEASURE_SAMPLES ? event->weight : 1;
    node->count++;
    profile->event_nodes += measure->tree.nodes.count - nodes_before;
    if (profile->event_nodes > TREE_NODES_MAX)
        tree_refuse_size();
}
