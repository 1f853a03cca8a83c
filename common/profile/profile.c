/* Keeps the measures, and builds the tree of calls. */
#include "common/profile/profile.h"

#include "common/io/output.h"
#include "common/profile/profile_calls.h"
#include "common/profile/profile_events.h"
#include "common/profile/profile_lines.h"
#include "common/profile/profile_threads.h"
#include "common/stream/summed.h"

const struct stream_handlers PROFILE_HANDLERS = {
    .begin_part = profile_begin_part,
    .record = profile_record,
    .calls = profile_calls,
    .call_bytes = profile_call_bytes,
    .event = profile_event,
    .end_part = profile_end_part,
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

static struct tree *calls_of(const struct profile *profile)
{
    return &profile->measures.items[CALLS_INDEX].tree;
}

static void forget_stacks(struct profile *profile)
{
    profile->stack_nodes.count = 0;
    profile_forget_leaves(profile);
}

void profile_begin_part(void *context)
{
    struct profile *profile = context;

    profile->trace.separates_namesakes = true;
    add_fixed_measures(profile);
    elapsed_end_part(&profile->elapsed, calls_of(profile));
    forget_stacks(profile);
    profile->site_children.count = 0;
    profile->thread_nodes.count = 0;
    profile->thread_labels.count = 0;
    profile->frame_labels.count = 0;
    profile->site_labels.count = 0;
    profile->type_measures.count = 0;
}

void profile_end_part(void *context)
{
    struct profile *profile = context;

    profile->is_filtered |= trace_fact(&profile->trace, "filtered").length > 0;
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

static void add_omitted(struct profile *profile, const struct omitted_call *call)
{
    const struct site *site =
        call->site == NONE ? NULL : &profile->trace.part.sites.items[call->site];

    if (call->of_samples)
        profile->sample_bound = (uint8_t)bound_combine(profile->sample_bound, call->bound);
    if (site) {
        const uint32_t label =
            profile->options.by_file ? profile_file_label(profile, site->function) : site->label;

        marks_add(mark_list_at(&calls_of(profile)->omitted, label), call->bound, call->failed);
    }
    profile->open_calls += site && bound_is_open_ended(call->bound);
}

void profile_record(void *context, const struct record *record)
{
    struct profile *profile = context;
    const struct trace_part *part = &profile->trace.part;

    if (record->type == RECORD_EVENT_TYPE) {
        const uint32_t measure = measure_of_type(profile, &part->types.items[record->id]);

        array_push(&profile->type_measures, measure);
        if (measure != NONE && trace_has_summed_samples(&profile->trace))
            profile->measures.items[measure].lacks_counts = true;
    } else if (record->type == RECORD_COUNT) {
        struct tree *tree = &profile->measures.items[LIST_INDEX].tree;
        const uint32_t node =
            tree_child(tree, TREE_ROOT,
                       profile->options.by_file ? profile_file_label(profile, record->id)
                                                : part->frames.items[record->id].label);

        tree->nodes.items[node].count += record->number;
    } else if (record->type == RECORD_RENAME && record->id < profile->thread_labels.count) {
        profile->thread_labels.items[record->id] = 0;
    } else if (record->type == RECORD_OMITTED) {
        total_bound_add_record(&profile->elapsed.total, &profile->trace, record);
        add_omitted(profile, &record->omitted);
    } else if (record->type == RECORD_STACK_RESET) {
        forget_stacks(profile);
    }
}

struct tree_cursor tree_cursor_open(struct profile *profile, uint32_t thread)
{
    array_extend(&profile->site_children, profile->trace.part.sites.count);
    array_extend(&profile->thread_nodes, profile->trace.part.threads.count);
    profile->elapsed.thread = thread;
    return (struct tree_cursor){profile, profile->site_children.items,
                                calls_of(profile)->nodes.items,
                                profile->thread_nodes.items[thread]};
}

struct tree_node *tree_cursor_find_child(struct profile *profile, uint32_t node, uint32_t site)
{
    struct tree *tree = calls_of(profile);
    struct last_child *last = &profile->site_children.items[site];
    const bool names_thread = node == TREE_ROOT && profile->options.by_thread;
    const uint32_t label = profile_site_label(profile, site);
    const uint32_t child = tree_child(
        tree, node,
        names_thread ? profile_label_on_thread(profile, profile->elapsed.thread, label) : label);

    if (node == TREE_ROOT)
        elapsed_add_root(&profile->elapsed, tree, child,
                         profile->trace.part.sites.items[site].is_main);
    /* The next call of the site may be on another thread. */
    *last = (struct last_child){{names_thread ? 0 : node + 1, last->parent_plus_one[0]},
                                {child, last->child[0]}};
    return tree->nodes.items;
}

static void mark_node(struct profile *profile, uint32_t node, const struct call *exit)
{
    marks_add(mark_list_at(&calls_of(profile)->node_marks, node), exit->bound, exit->failed);
    profile->open_calls += bound_is_open_ended(exit->bound);
}

void profile_calls(void *context, struct call_run *run)
{
    struct tree_cursor cursor = tree_cursor_open(context, run->thread);
    const struct call *const end = run->calls + run->count;

    for (const struct call *call = run->calls; call < end; call++) {
        if (UNLIKELY(call->bound | call->failed))
            mark_node(context, cursor.node, call);
        if (call->kind == CALL_ENTER)
            tree_cursor_enter(&cursor, call->site);
        else if (LIKELY(call->kind == CALL_EXIT))
            tree_cursor_exit(&cursor, call->duration);
    }
    tree_cursor_close(&cursor, run->thread);
}

void profile_call_bytes(void *context, struct call_bytes *bytes)
{
    profile_add_calls(context, bytes, NULL, NULL);
}

/* A thread may be named as a function is, and then keeps its name in a new label. */
static void keep_thread_name(struct profile *profile, uint32_t label, struct span name)
{
    const uint32_t own = names_intern(&profile->trace.labels, name);

    if (own == label)
        return;
    array_extend(&profile->thread_names, (size_t)own + 1);
    profile->thread_names.items[label] = false;
    profile->thread_names.items[own] = true;
    for (size_t i = LIST_INDEX + 1; i < profile->measures.count; i++) {
        struct tree *tree = &profile->measures.items[i].tree;

        for (size_t id = 1; id < tree->nodes.count; id++)
            if (tree->nodes.items[id].parent == TREE_ROOT && tree->nodes.items[id].label == label)
                tree->nodes.items[id].label = own;
    }
}

static void qualify_namesakes(struct profile *profile)
{
    struct trace *trace = &profile->trace;

    for (uint32_t label = 0; label < trace->namesakes.functions.count; label++) {
        const struct namesake function = namesakes_at(&trace->namesakes, label);

        namesakes_qualify(&trace->namesakes, &trace->labels, label);
        if (function.is_shared && profile_names_thread(profile, label))
            keep_thread_name(profile, label, function.name);
    }
}

void profile_drop_modules(struct profile *profile, struct tree *tree)
{
    struct trace *trace = &profile->trace;
    struct map counts = {0};      /* by parent and name */
    ARRAY(uint32_t) shared = {0}; /* the nodes of functions with namesakes */

    for (uint32_t id = 1; id < tree->nodes.count; id++) {
        const struct tree_node *node = &tree->nodes.items[id];
        const struct namesake function = namesakes_at(&trace->namesakes, node->label);
        const uint64_t key = pair_key(node->parent, function.first);

        if (!function.is_shared)
            continue;
        map_put(&counts, key, map_find_or_add(&counts, key, 0) + 1);
        array_push(&shared, id);
    }
    for (size_t i = 0; i < shared.count; i++) {
        struct tree_node *node = &tree->nodes.items[shared.items[i]];
        const struct namesake function = namesakes_at(&trace->namesakes, node->label);

        if (map_get(&counts, pair_key(node->parent, function.first)) == 1)
            node->label = names_intern(&trace->labels, function.name);
    }
    array_free(&shared);
    map_free(&counts);
}

static void finish_calls(struct measure *calls, struct elapsed *elapsed)
{
    struct tree_node *nodes = calls->tree.nodes.items;

    elapsed_end_part(elapsed, &calls->tree);
    calls->beside = elapsed->beside;

    /*
     * Turns durations into self times. A child comes after its parent, so it still holds its whole
     * duration when that is subtracted from the parent's.
     */
    for (size_t id = 1; id < calls->tree.nodes.count; id++)
        if (nodes[id].parent != TREE_ROOT)
            nodes[nodes[id].parent].self -= nodes[id].self;
}

static void finish_measure(const struct profile *profile, struct measure *measure)
{
    if (measure->kind == MEASURE_SAMPLES)
        measure->tree.common_bound = profile->sample_bound;
    tree_finish(&measure->tree);
}

void profile_finish(struct profile *profile)
{
    if (profile->finished)
        return;
    profile->finished = true;
    qualify_namesakes(profile);
    add_fixed_measures(profile);
    finish_calls(&profile->measures.items[CALLS_INDEX], &profile->elapsed);
    for (size_t i = 0; i < profile->measures.count; i++)
        finish_measure(profile, &profile->measures.items[i]);
}

/* Each ends with the last entry or exit of its thread. */
static void end_open_calls(const struct profile *profile, struct tree *calls)
{
    for (size_t id = 0; id < profile->thread_nodes.count; id++) {
        const struct thread *thread = &profile->trace.part.threads.items[id];
        uint32_t node = profile->thread_nodes.items[id];

        for (size_t level = thread->open.count; level-- > 0;) {
            calls->nodes.items[node].self += thread->time - thread->open.items[level].time;
            calls->nodes.items[node].count++;
            marks_add(mark_list_at(&calls->node_marks, node), BOUND_OPEN, false);
            node = calls->nodes.items[node].parent;
        }
    }
}

struct measure profile_snapshot(const struct profile *profile, uint32_t index)
{
    const struct measure *measure = &profile->measures.items[index];
    struct measure copy = {measure->kind, measure->name, measure->unit,
                           .lacks_counts = measure->lacks_counts};

    array_copy(&copy.tree.nodes, &measure->tree.nodes);
    array_copy(&copy.tree.node_marks.list, &measure->tree.node_marks.list);
    array_copy(&copy.tree.omitted.list, &measure->tree.omitted.list);
    if (index == CALLS_INDEX) {
        struct elapsed elapsed = elapsed_copy(&profile->elapsed);

        end_open_calls(profile, &copy.tree);
        finish_calls(&copy, &elapsed);
        elapsed_free(&elapsed);
    }
    finish_measure(profile, &copy);
    return copy;
}

void profile_free(struct profile *profile)
{
    for (size_t i = 0; i < profile->measures.count; i++) {
        tree_free(&profile->measures.items[i].tree);
        map_free(&profile->measures.items[i].leaves);
    }
    array_free(&profile->measures);
    names_free(&profile->measure_keys);
    elapsed_free(&profile->elapsed);
    array_free(&profile->thread_names);
    array_free(&profile->site_children);
    array_free(&profile->thread_nodes);
    array_free(&profile->thread_labels);
    array_free(&profile->lines);
    array_free(&profile->threaded);
    map_free(&profile->threaded_labels);
    array_free(&profile->frame_labels);
    array_free(&profile->site_labels);
    array_free(&profile->type_measures);
    array_free(&profile->stack_nodes);
    array_free(&profile->with_leaves);
    array_free(&profile->path);
    trace_free(&profile->trace);
}
