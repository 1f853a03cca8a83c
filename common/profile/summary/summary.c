#include "common/profile/summary/summary.h"

#include "common/profile/flat.h"

enum {
    /* A call that has all but one part in so many of its caller only wraps the phases. */
    WRAPPER_REST = 20
};

static struct summary_row node_row(const struct summary *summary, uint32_t node, uint64_t weight)
{
    return (struct summary_row){weight,
                                tree_marks(&summary->measure->tree, node),
                                summary_name(summary, node),
                                node,
                                NONE,
                                STATE_COUNT};
}

static struct summary_row named_row(struct span name, uint64_t weight, struct marks marks)
{
    return (struct summary_row){weight, marks, name, NONE, NONE, STATE_COUNT};
}

static void add_to_others(struct summary_rows *rows, const struct summary_row *row)
{
    rows->other_count++;
    add_up(&rows->others.weight, row->weight);
    marks_add(&rows->others.marks, row->marks.bound, false);
}

static int compare_nodes(const void *left, const void *right)
{
    return compare_u64(((const struct summary_row *)left)->node,
                       ((const struct summary_row *)right)->node);
}

static int compare_weights(const void *left, const void *right)
{
    const struct summary_row *a = left, *b = right;
    int order = compare_u64(b->weight, a->weight);

    if (order == 0)
        order = span_compare(a->name, b->name);
    return order != 0 ? order : compare_nodes(a, b);
}

static void keep_largest(struct summary_rows *rows, size_t count)
{
    array_sort(&rows->list, compare_weights);
    while (rows->list.count > count)
        add_to_others(rows, &rows->list.items[--rows->list.count]);
}

/* NONE unless it is the only outermost call that is not beside another. */
static uint32_t find_main_node(const struct summary *summary)
{
    const struct tree *tree = &summary->measure->tree;
    uint32_t found = NONE;

    if (summary->measure->kind != MEASURE_CALLS || !summary->input->has_main_call)
        return NONE;
    for (uint32_t node = tree->nodes.items[TREE_ROOT].first_child; node != NONE;
         node = tree->nodes.items[node].next_sibling) {
        if (tree_marks(tree, node).is_beside)
            continue;
        if (found != NONE)
            return NONE;
        found = node;
    }
    /* A call that is beside the main call in only some parts is not marked. */
    return found != NONE && tree->nodes.items[found].total == summary->total ? found : NONE;
}

/* The children of the root, in the order of their first calls. Its own time is among the others. */
static void find_phases(struct summary *summary)
{
    struct summary_rows *phases = &summary->phases;
    const struct tree_node *root = summary_node(summary, summary->root);

    for (uint32_t node = root->first_child; node != NONE;
         node = summary_node(summary, node)->next_sibling) {
        const struct summary_row row = node_row(summary, node, summary_node(summary, node)->total);

        if (!row.marks.is_beside && !summary_is_silence(summary, node))
            array_push(&phases->list, row);
    }
    keep_largest(phases, SUMMARY_PHASES);
    if (summary->measure->kind == MEASURE_CALLS)
        array_sort(&phases->list, compare_nodes);
    phases->others.weight = summary->total;
    for (size_t i = 0; i < phases->list.count; i++)
        phases->others.weight -= min_u64(phases->others.weight, phases->list.items[i].weight);
}

/* Steps of one name in one phase are one row, wherever they are nested. */
static void find_boot_steps(struct summary *summary)
{
    struct summary_rows *steps = &summary->steps;
    struct map places = {0};
    uint32_t phase = summary->root;

    for (struct tree_walk walk = {.tree = &summary->measure->tree}; tree_step(&walk);) {
        const struct tree_node *node = summary_node(summary, walk.node);
        struct summary_row row = node_row(summary, walk.node, node->self);

        walk.skips_children = row.marks.is_beside;
        if (walk.leaving || row.marks.is_beside)
            continue;
        if (walk.depth <= 2)
            phase = summary_is_silence(summary, walk.node) ? summary->root : walk.node;
        row.phase = phase;
        if (row.weight == 0)
            continue;

        const uint32_t place =
            map_find_or_add(&places, pair_key(phase, node->label), steps->list.count);

        if (place == steps->list.count) {
            array_push(&steps->list, row);
        } else {
            steps->list.items[place].weight += row.weight;
            marks_merge(&steps->list.items[place].marks, row.marks);
        }
    }
    map_free(&places);
}

static enum time_state state_of_node(const struct summary *summary, uint32_t node)
{
    return summary_node(summary, node)->first_child == NONE
               ? time_state_of(summary_name(summary, node))
               : STATE_COUNT;
}

/* A step has the time of the states directly under it. In a chain of units it has only its own. */
static void add_path_step(struct summary *summary, uint32_t node, uint64_t times[STATE_COUNT + 1])
{
    struct summary_row row = node_row(summary, node, summary_node(summary, node)->self);
    uint64_t longest = row.weight;

    times[STATE_COUNT] += row.weight;
    for (uint32_t child = summary_node(summary, node)->first_child; child != NONE;
         child = summary_node(summary, child)->next_sibling) {
        const enum time_state state = state_of_node(summary, child);
        const uint64_t time = summary_node(summary, child)->self;

        if (state == STATE_COUNT)
            continue;
        times[state] += time;
        row.weight += time;
        if (time > longest) {
            longest = time;
            row.state = state;
        }
    }
    if (row.weight > 0)
        array_push(&summary->steps.list, row);
}

static void find_path_steps(struct summary *summary)
{
    const struct tree *tree = &summary->measure->tree;
    uint64_t times[STATE_COUNT + 1] = {0}, longest_uncertain = 0;

    for (uint32_t node = 1; node < tree->nodes.count; node++) {
        const struct call_details details = summary_details(summary->input, node);

        if (!tree_marks(tree, node).is_beside && state_of_node(summary, node) == STATE_COUNT)
            add_path_step(summary, node, times);
        if (details.uncertain.length > 0 && details.duration > longest_uncertain) {
            longest_uncertain = details.duration;
            summary->uncertain = details.uncertain;
        }
    }
    summary->unknown = times[STATE_UNKNOWN];
    for (enum time_state state = 0; state < STATE_COUNT && times[STATE_COUNT] == 0; state++)
        if (times[state] > 0)
            array_push(&summary->phases.list,
                       named_row(span_of(time_state_name(state)), times[state], (struct marks){0}));
    keep_largest(&summary->phases, STATE_COUNT);
}

static uint32_t skip_wrappers(const struct summary *summary)
{
    uint32_t parent = TREE_ROOT;

    for (uint32_t node = summary_node(summary, parent)->first_child; node != NONE;) {
        const struct tree_node *child = summary_node(summary, node);

        if (child->total >= summary->total - summary->total / WRAPPER_REST &&
            !tree_marks(&summary->measure->tree, node).is_beside) {
            parent = node;
            node = child->first_child;
        } else {
            node = child->next_sibling;
        }
    }
    return parent;
}

static void find_functions(struct summary *summary)
{
    struct flat flat = flat_from_tree(&summary->measure->tree);

    for (size_t i = 0; i < flat.rows.count; i++) {
        const struct flat_row *row = &flat.rows.items[i];
        const uint64_t weight =
            summary->measure->kind == MEASURE_LIST ? row->count : row->self - row->self_beside;

        if (weight > 0)
            array_push(&summary->steps.list,
                       named_row(trace_label(&summary->input->profile.trace, row->label), weight,
                                 row->marks));
        if (summary->measure->kind == MEASURE_LIST)
            summary->total += weight;
    }
    flat_free(&flat);
}

static void find_event_types(struct summary *summary)
{
    const struct profile *profile = &summary->input->profile;

    summary->total = 0;
    for (size_t i = 0; i < profile->measures.count; i++) {
        const struct measure *measure = &profile->measures.items[i];
        struct summary_row row = named_row(measure->name, 0, (struct marks){0});

        for (size_t id = 0; !measure_counts_calls(measure) && id < measure->tree.nodes.count; id++)
            row.weight += measure->tree.nodes.items[id].count;
        summary->total += row.weight;
        if (row.weight > 0)
            array_push(&summary->phases.list, row);
    }
    keep_largest(&summary->phases, SUMMARY_PHASES + SUMMARY_STEPS);
}

static void find_beside_and_failures(struct summary *summary)
{
    const struct tree *tree = &summary->measure->tree;
    const struct trace *trace = &summary->input->profile.trace;

    for (uint32_t node = 1; node < tree->node_marks.list.count; node++) {
        const struct summary_row row = node_row(summary, node, tree->nodes.items[node].total);
        const uint32_t parent = tree->nodes.items[node].parent;

        if (row.marks.is_beside && parent == TREE_ROOT && row.weight > 0)
            array_push(&summary->beside.list, row);
        /* A phase fails with its boot. */
        if (row.marks.failed && (parent == TREE_ROOT || !tree_marks(tree, parent).failed))
            array_push(&summary->failures.list, row);
    }
    for (uint32_t label = 0; label < tree->omitted.list.count; label++)
        if (tree->omitted.list.items[label].failed)
            array_push(&summary->failures.list,
                       named_row(trace_label(trace, label), 0, tree->omitted.list.items[label]));
    keep_largest(&summary->beside, SUMMARY_NAMES);
    keep_largest(&summary->failures, SUMMARY_NAMES);
}

struct summary summary_of(const struct summary_input *input, const struct measure *measure)
{
    struct summary summary = {input, measure, .runs = 1, .total = measure_total(measure)};
    const uint32_t main_node = find_main_node(&summary);
    const struct span name = main_node == NONE ? span_of("") : summary_name(&summary, main_node);

    if (span_is(name, BOOT_CALL) || span_is(name, PATH_CALL)) {
        summary.kind = span_is(name, BOOT_CALL) ? SUMMARY_BOOT : SUMMARY_PATH;
        summary.root = main_node;
        summary.runs = max_u64(summary_node(&summary, main_node)->count, 1);
    } else if (measure_rank(measure) == MEASURE_EVENTS && !input->profile.options.event) {
        summary.kind = SUMMARY_EVENTS;
    } else {
        summary.kind = SUMMARY_PROFILE;
        summary.root = skip_wrappers(&summary);
    }
    if (summary.kind == SUMMARY_BOOT || (summary.kind == SUMMARY_PROFILE && summary.total > 0))
        find_phases(&summary);

    static void (*const find_rows[])(struct summary *) = {[SUMMARY_BOOT] = find_boot_steps,
                                                          [SUMMARY_PATH] = find_path_steps,
                                                          [SUMMARY_PROFILE] = find_functions,
                                                          [SUMMARY_EVENTS] = find_event_types};

    find_rows[summary.kind](&summary);
    keep_largest(&summary.steps, SUMMARY_STEPS);
    find_beside_and_failures(&summary);
    return summary;
}

void summary_free(struct summary *summary)
{
    array_free(&summary->phases.list);
    array_free(&summary->steps.list);
    array_free(&summary->beside.list);
    array_free(&summary->failures.list);
}
