#include "common/profile/diff/comparison.h"

#include "common/base/diag.h"
#include "common/profile/medians.h"

static void end_part(void *context)
{
    struct diff_side *input = context;

    profile_end_part(context);
    add_up(&input->timed_parts, input->profile.trace.part.started);
    if (input->has_runs)
        part_log_end_part(&input->parts, &input->profile);
}

struct comparison *comparison_new(const struct profile_options *options, bool has_runs)
{
    struct comparison *comparison = allocate(1, sizeof *comparison);

    comparison->has_runs = has_runs;
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        comparison->sides[side].profile.options = *options;
        comparison->sides[side].has_runs = has_runs;
    }
    return comparison;
}

struct trace *comparison_read(struct comparison *comparison, enum side side, struct input *in)
{
    struct diff_side *input = &comparison->sides[side];
    struct stream_handlers handlers = PROFILE_HANDLERS;

    handlers.end_part = end_part;
    input->name = in->name;
    stream_read(in, &input->profile.trace, &handlers, input);
    return &input->profile.trace;
}

void comparison_choose_measure(struct comparison *comparison, enum side side)
{
    comparison->sides[side].measure = profile_choose(&comparison->sides[side].profile, CHOOSE_ANY);
}

static char *describe(const struct measure *measure)
{
    if (measure->kind == MEASURE_SAMPLES)
        return format_string("samples of %.*s (in %.*s)", SPAN_ARGS(measure->name),
                             SPAN_ARGS(measure->unit));
    if (measure->kind == MEASURE_EVENTS)
        return format_string("%.*s events", SPAN_ARGS(measure->name));
    return format_string("%s", measure->kind == MEASURE_CALLS ? "calls" : "only a function list");
}

static void require_alike(const struct diff_side sides[SIDE_COUNT])
{
    const struct measure *old = sides[OLD].measure;
    const struct measure *new = sides[NEW].measure;

    if (!measure_has_data(old) || !measure_has_data(new) ||
        (old->kind == new->kind &&span_equal(old->name, new->name) &&
         span_equal(old->unit, new->unit)))
        return;
    fail("cannot compare unlike things: %s has %s, and %s has %s; "
         "record both alike, or name with --event one that both have",
         sides[OLD].name, describe(old), sides[NEW].name, describe(new));
}

static bool is_thread(const struct diff_side *input, const struct tree_node *node)
{
    return node->parent == TREE_ROOT && input->measure->kind != MEASURE_CALLS &&
           profile_names_thread(&input->profile, node->label);
}

static struct change *function_at(struct comparison *comparison, uint32_t label)
{
    array_extend(&comparison->functions.list, (size_t)label + 1);
    return &comparison->functions.list.items[label];
}

static void add_node(struct change *change, enum side side, struct marks marks)
{
    struct marks *sum = &change->marks[side];

    marks_merge(sum, marks);
    sum->is_beside = marks.is_beside && (sum->is_beside || !change->present[side]);
    change->present[side] = true;
}

/* A function with a mark counts even if a filter has dropped all its calls. */
static void add_omitted(struct comparison *comparison, enum side side)
{
    const struct diff_side *input = &comparison->sides[side];
    const struct mark_list *omitted = &input->measure->tree.omitted;

    for (uint32_t own = 0; own < omitted->list.count; own++) {
        const struct marks marks = omitted->list.items[own];

        if (!marks_bound_or_failed(marks))
            continue;

        const uint32_t label = function_labels_find(
            &comparison->function_labels, &comparison->labels, &input->profile.trace, own);

        marks_merge(&function_at(comparison, label)->marks[side], marks);
    }
}

static void add_paths(struct comparison *comparison, enum side side)
{
    struct diff_side *input = &comparison->sides[side];
    const struct names *names = &input->profile.trace.labels;
    const struct tree *tree = &input->measure->tree;
    uint32_t *places = input->places = allocate(tree->nodes.count, sizeof *places);
    uint32_t *labels = allocate(names_count(names), sizeof *labels); /* plus one */

    for (size_t id = 1; id < tree->nodes.count; id++) {
        const struct tree_node *node = &tree->nodes.items[id];
        const struct span name = names_text(names, node->label);

        if (labels[node->label] == 0)
            labels[node->label] =
                function_labels_find(&comparison->function_labels, &comparison->labels,
                                     &input->profile.trace, node->label) +
                1;
        places[id] = tree_child(&comparison->tree, places[node->parent],
                                is_thread(input, node) ? names_intern(&comparison->labels, name)
                                                       : labels[node->label] - 1);
        array_extend(&comparison->paths.list, comparison->tree.nodes.count);

        struct change *path = &comparison->paths.list.items[places[id]];
        const struct marks marks = tree_marks(tree, (uint32_t)id);

        path->id = places[id];
        add_node(path, side, marks);
        marks_add(&path->marks[side], mark_list_get(&tree->omitted, node->label).bound, false);
        add_node(function_at(comparison, comparison->tree.nodes.items[path->id].label), side,
                 marks);
        add_up(&path->figures[FIGURE_SELF][side], node->self);
        add_up(&path->figures[FIGURE_CALLS][side], node->count);
    }
    free(labels);
    add_omitted(comparison, side);
}

/* Totals are taken after names are merged, so a function that calls its own clone counts once. */
static void add_totals(struct comparison *comparison, enum side side)
{
    struct change *paths = comparison->paths.list.items;
    struct change *functions = comparison->functions.list.items;
    struct tree *tree = &comparison->tree;

    for (size_t id = 1; id < tree->nodes.count; id++) {
        tree->nodes.items[id].self = paths[id].figures[FIGURE_SELF][side];
        tree->nodes.items[id].count = paths[id].figures[FIGURE_CALLS][side];
    }
    tree_finish(tree);
    for (size_t id = 0; id < tree->nodes.count; id++)
        paths[id].figures[FIGURE_TOTAL][side] = tree->nodes.items[id].total;
    paths[TREE_ROOT].figures[FIGURE_TOTAL][side] -= comparison->sides[side].measure->beside;
    paths[TREE_ROOT].marks[side] = measure_marks(comparison->sides[side].measure);

    struct flat flat = flat_from_tree(tree);

    for (size_t i = 0; i < flat.rows.count; i++) {
        const struct flat_row *row = &flat.rows.items[i];
        struct change *function = &functions[row->label];

        function->id = row->label;
        function->figures[FIGURE_SELF][side] = row->self;
        function->figures[FIGURE_TOTAL][side] = row->total;
        function->figures[FIGURE_CALLS][side] = row->count;
    }
    flat_free(&flat);
}

void comparison_merge(struct comparison *comparison)
{
    const struct diff_side *sides = comparison->sides;

    require_alike(sides);
    comparison->measure = sides[measure_has_data(sides[OLD].measure) ? OLD : NEW].measure;
    for (enum side side = OLD; side < SIDE_COUNT; side++)
        function_labels_survey(&comparison->function_labels, &comparison->labels,
                               &sides[side].profile.trace);
    tree_init(&comparison->tree);
    array_push(&comparison->paths.list, (struct change){.id = TREE_ROOT});
    add_paths(comparison, OLD);
    add_paths(comparison, NEW);
    array_extend(&comparison->functions.list, names_count(&comparison->labels));
    add_totals(comparison, OLD);
    add_totals(comparison, NEW);
}

uint64_t comparison_beside(const struct comparison *comparison, enum side side)
{
    const struct diff_side *input = &comparison->sides[side];

    return comparison->has_runs && input->measure->kind == MEASURE_CALLS
               ? median_beside(&input->parts)
               : input->measure->beside;
}

/* Of the paths that only this side has, the one with most weight in calls to the other's roots. */
uint32_t comparison_outer_path(const struct comparison *comparison, enum side side)
{
    const struct tree_node *nodes = comparison->tree.nodes.items;
    const struct change *paths = comparison->paths.list.items;
    const size_t count = comparison->tree.nodes.count;
    bool *is_other_root = allocate(names_count(&comparison->labels), sizeof *is_other_root);
    uint64_t *matching = allocate(count, sizeof *matching);
    uint32_t best = TREE_ROOT;

    for (size_t id = 1; id < count; id++)
        if (nodes[id].parent == TREE_ROOT && paths[id].present[!side])
            is_other_root[nodes[id].label] = true;
    for (size_t id = 1; id < count; id++) {
        const uint32_t parent = nodes[id].parent;

        if (is_other_root[nodes[id].label] && parent != TREE_ROOT && !paths[parent].present[!side])
            matching[parent] += paths[id].figures[FIGURE_TOTAL][side];
        if (matching[parent] > matching[best])
            best = parent;
    }
    if (matching[best] <= comparison_totals(comparison)[side] / 2)
        best = TREE_ROOT;
    free(is_other_root);
    free(matching);
    return best;
}

void comparison_free(struct comparison *comparison)
{
    if (!comparison)
        return;
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        profile_free(&comparison->sides[side].profile);
        part_log_free(&comparison->sides[side].parts);
        free(comparison->sides[side].places);
    }
    free(comparison->paths.by_run);
    free(comparison->functions.by_run);
    function_labels_free(&comparison->function_labels);
    names_free(&comparison->labels);
    tree_free(&comparison->tree);
    array_free(&comparison->paths.list);
    array_free(&comparison->functions.list);
    free(comparison);
}
