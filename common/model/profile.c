/* Builds the trees. */
#include "common/model/profile.h"

#include "common/io/output.h"
#include "common/model/profile_scan.h"

enum {
    CALLS_INDEX,
    LIST_INDEX,
};

const struct stream_handlers PROFILE_HANDLERS = {
    .begin_part = profile_begin_part,
    .record = profile_record,
    .calls = profile_calls,
    .call_bytes = profile_call_bytes,
    .event = profile_event,
};

static struct span keep(struct profile *profile, struct span text)
{
    return pool_copy(&profile->measure_keys.pool, text);
}

static uint32_t measure_of(struct profile *profile, enum measure_kind kind, struct span name,
                           struct span unit)
{
    struct output key = {0};

    output_varint(&key, kind);
    output_counted(&key, name);
    output_span(&key, unit);

    const uint32_t index = names_intern(&profile->measure_keys, output_contents(&key));

    output_free(&key);
    if (index == profile->measures.count) {
        array_push(&profile->measures,
                   (struct measure){kind, keep(profile, name), .unit = keep(profile, unit)});
        tree_init(&array_last(&profile->measures)->tree);
    }
    return index;
}

static void add_fixed_measures(struct profile *profile)
{
    measure_of(profile, MEASURE_CALLS, span_of("calls"), span_of("ns"));
    measure_of(profile, MEASURE_LIST, span_of("calls"), span_of("ns"));
}

static void forget_stacks(struct profile *profile)
{
    profile->stack_nodes.count = 0;
    map_free(&profile->measures.items[CALLS_INDEX].leaves);
    for (size_t i = 0; i < profile->type_measures.count; i++)
        if (profile->type_measures.items[i] != NONE)
            map_free(&profile->measures.items[profile->type_measures.items[i]].leaves);
}

void profile_begin_part(void *context)
{
    struct profile *profile = context;

    add_fixed_measures(profile);
    forget_stacks(profile);
    profile->site_children.count = 0;
    profile->thread_nodes.count = 0;
    profile->thread_labels.count = 0;
    profile->type_measures.count = 0;
}

static uint32_t measure_of_type(struct profile *profile, const struct event_type *type)
{
    if (type->class == EVENT_SAMPLE)
        return measure_of(profile, MEASURE_SAMPLES, type->name,
                          type->unit.length > 0 ? type->unit : type->name);
    return type->class == EVENT_PLAIN
               ? measure_of(profile, MEASURE_EVENTS, type->name, span_of("events"))
               : NONE;
}

void profile_record(void *context, const struct record *record)
{
    struct profile *profile = context;
    const struct trace_part *part = &profile->trace.part;

    if (record->type == RECORD_EVENT_TYPE) {
        const uint32_t measure = measure_of_type(profile, &part->types.items[record->id]);

        array_push(&profile->type_measures, measure);
    } else if (record->type == RECORD_COUNT) {
        struct tree *tree = &profile->measures.items[LIST_INDEX].tree;
        const uint32_t node = tree_child(tree, TREE_ROOT, part->frames.items[record->id].label);

        tree->nodes.items[node].count += record->number;
    } else if (record->type == RECORD_RENAME && record->id < profile->thread_labels.count) {
        profile->thread_labels.items[record->id] = 0;
    } else if (record->type == RECORD_STACK_RESET) {
        forget_stacks(profile);
    }
}

struct climb climb_open(struct profile *profile, uint32_t thread)
{
    array_extend(&profile->site_children, profile->trace.part.sites.count);
    array_extend(&profile->thread_nodes, profile->trace.part.threads.count);
    return (struct climb){profile, profile->site_children.items,
                          profile->measures.items[CALLS_INDEX].tree.nodes.items,
                          profile->thread_nodes.items[thread]};
}

struct tree_node *climb_learn(struct profile *profile, uint32_t node, uint32_t site)
{
    struct tree *tree = &profile->measures.items[CALLS_INDEX].tree;
    const uint32_t child = tree_child(tree, node, trace_site_label(&profile->trace, site));

    profile->site_children.items[site] = (struct last_child){node + 1, child};
    return tree->nodes.items;
}

void profile_calls(void *context, struct call_run *run)
{
    struct climb climb = climb_open(context, run->thread);
    const struct call *const end = run->calls + run->count;

    for (const struct call *call = run->calls; call < end; call++) {
        if (call->kind == CALL_ENTER)
            climb_enter(&climb, call->site);
        else if (LIKELY(call->kind == CALL_EXIT))
            climb_exit(&climb, call->duration);
    }
    climb_close(&climb, run->thread);
}

void profile_call_bytes(void *context, struct call_bytes *bytes)
{
    profile_scan(context, bytes, NULL, NULL);
}

static void put_id(struct output *text, char separator, uint32_t id)
{
    output_char(text, separator);
    if (id == NONE)
        output_char(text, '?');
    else
        output_decimal(text, id);
}

/* Blanks become underscores, as stackcollapse-perf.pl has it. */
static uint32_t make_thread_label(struct profile *profile, const struct thread *thread)
{
    struct output text = {0};

    if (thread->comm != NONE)
        output_span(&text, trace_label(&profile->trace, thread->comm));
    else
        put_id(&text, ':', thread->tid);
    for (size_t i = 0; i < text.used; i++)
        if (text.buffer[i] == ' ')
            text.buffer[i] = '_';
    if (profile->options.with_pid || profile->options.with_tid)
        put_id(&text, '-', thread->pid);
    if (profile->options.with_tid)
        put_id(&text, '/', thread->tid);

    const uint32_t label = names_intern(&profile->trace.labels, output_contents(&text));

    output_free(&text);
    return label;
}

static uint32_t thread_root(struct profile *profile, struct tree *tree, uint32_t thread)
{
    if (profile->options.no_thread_root || thread == NONE)
        return TREE_ROOT;
    array_extend(&profile->thread_labels, (size_t)thread + 1);
    if (profile->thread_labels.items[thread] == 0)
        profile->thread_labels.items[thread] =
            make_thread_label(profile, &profile->trace.part.threads.items[thread]) + 1;
    return tree_child(tree, TREE_ROOT, profile->thread_labels.items[thread] - 1);
}

static uint32_t frame_label(struct profile *profile, uint32_t frame)
{
    struct trace *trace = &profile->trace;
    struct output text = {0};

    if (!profile->options.marks_kernel || !trace_frame_is_kernel(trace, frame))
        return trace->part.frames.items[frame].label;
    output_span(&text, trace_frame_label(trace, frame));
    output_text(&text, "_[k]");

    const uint32_t label = names_intern(&trace->labels, output_contents(&text));

    output_free(&text);
    return label;
}

/* Climbs to the nearest stack whose node is remembered, and comes back down. */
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

static uint32_t event_node(struct profile *profile, uint32_t index, const struct event *event)
{
    struct measure *measure = &profile->measures.items[index];
    const uint32_t root = thread_root(profile, &measure->tree, event->thread);

    if (event->stack == NONE && root != TREE_ROOT)
        return root;
    if (event->stack == NONE)
        return tree_child(&measure->tree, root,
                          names_intern(&profile->trace.labels, span_of("[no stack]")));

    array_extend(&profile->stack_nodes, profile->trace.part.stacks.count);

    const struct last_node last = profile->stack_nodes.items[event->stack];

    if (last.measure_plus_one == index + 1 && last.root == root)
        return last.node;
    if (last.measure_plus_one == 0)
        return find_stack_node(profile, index, root, event->stack);

    /* Threads take turns at this stack, so remembering only the last would not do. */
    uint32_t node = map_get(&measure->leaves, pair_key(root, event->stack));

    if (node == NONE) {
        node = find_stack_node(profile, index, root, event->stack);
        map_put(&measure->leaves, pair_key(root, event->stack), node);
    }
    return node;
}

uint32_t profile_stack_node(struct profile *profile, const struct event *event)
{
    return event_node(profile, CALLS_INDEX, event);
}

void profile_event(void *context, const struct event *event)
{
    struct profile *profile = context;
    const uint32_t index = profile->type_measures.items[event->type];

    if (index == NONE)
        return;

    const uint32_t id = event_node(profile, index, event);
    const struct measure *measure = &profile->measures.items[index];
    struct tree_node *node = &measure->tree.nodes.items[id];

    add_up(&node->self, measure->kind == MEASURE_SAMPLES ? event->weight : 1);
    node->count++;
}

void profile_finish(struct profile *profile)
{
    if (profile->finished)
        return;
    profile->finished = true;
    add_fixed_measures(profile);

    const struct tree *calls = &profile->measures.items[CALLS_INDEX].tree;
    struct tree_node *nodes = calls->nodes.items;

    /*
     * Children come after their parents, so each is still whole when it is taken from its parent.
     */
    for (size_t id = 1; id < calls->nodes.count; id++)
        if (nodes[id].parent != TREE_ROOT)
            nodes[nodes[id].parent].self -= nodes[id].self;
    for (size_t i = 0; i < profile->measures.count; i++)
        tree_finish(&profile->measures.items[i].tree);
}

void profile_free(struct profile *profile)
{
    for (size_t i = 0; i < profile->measures.count; i++) {
        tree_free(&profile->measures.items[i].tree);
        map_free(&profile->measures.items[i].leaves);
    }
    array_free(&profile->measures);
    names_free(&profile->measure_keys);
    array_free(&profile->site_children);
    array_free(&profile->thread_nodes);
    array_free(&profile->thread_labels);
    array_free(&profile->type_measures);
    array_free(&profile->stack_nodes);
    array_free(&profile->path);
    trace_free(&profile->trace);
}
