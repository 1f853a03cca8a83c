#include "common/profile/diff/change_view.h"

struct ranked_change {
    struct change_view_row row;
    uint64_t distances[FIGURE_COUNT]; /* in the order in which they sort */
};

struct change_view {
    ARRAY(struct ranked_change) rows;
    struct noise total_noise;
};

static int compare_rows(const void *left, const void *right)
{
    const struct ranked_change *a = left;
    const struct ranked_change *b = right;
    int order = compare_u64(a->row.noise.verdict, b->row.noise.verdict);

    for (size_t i = 0; i < FIGURE_COUNT && order == 0; i++)
        order = compare_u64(b->distances[i], a->distances[i]);
    if (order == 0)
        order = span_compare(a->row.name, b->row.name);
    return order != 0 ? order : compare_u64(a->row.change->id, b->row.change->id);
}

static bool is_unchanged(const struct comparison *comparison, const struct change *change)
{
    for (enum figure figure = FIGURE_SELF; figure < FIGURE_COUNT; figure++)
        if (comparison_knows(comparison, figure) && distance(change->figures[figure]) > 0)
            return false;
    return change->present[OLD] == change->present[NEW];
}

/* One test for all rows, shown or not, and one for the total, which takes the place after them. */
static struct series *test_rows(const struct comparison *comparison, const struct changes *changes,
                                enum figure figure)
{
    const size_t count = changes->list.count;
    struct series *series = allocate(count + 1, sizeof *series);

    for (size_t i = 0; i < count; i++)
        series[i].values = runs_values(comparison, changes, &changes->list.items[i], figure);
    series[count].values = runs_values(comparison, &comparison->paths,
                                       &comparison->paths.list.items[TREE_ROOT], FIGURE_TOTAL);
    permutation_test(series, count, runs_count(comparison, OLD), runs_count(comparison, NEW), NULL);
    permutation_test(&series[count], 1, runs_count(comparison, OLD), runs_count(comparison, NEW),
                     NULL);
    return series;
}

struct change_view *change_view_new(const struct comparison *comparison,
                                    struct change_view_options options)
{
    const struct changes *changes = options.by_path ? &comparison->paths : &comparison->functions;
    struct series *series =
        comparison->has_runs ? test_rows(comparison, changes, options.sort) : NULL;
    struct change_view *view = allocate(1, sizeof *view);

    for (size_t i = 0; i < changes->list.count; i++) {
        const struct change *change = &changes->list.items[i];
        struct ranked_change ranked = {
            .row = {change, .is_unchanged = is_unchanged(comparison, change)}};

        if ((!change->present[OLD] && !change->present[NEW]) ||
            (options.omits_unchanged && ranked.row.is_unchanged))
            continue;
        ranked.row.name =
            names_text(&comparison->labels,
                       options.by_path ? comparison->tree.nodes.items[i].label : change->id);
        for (size_t place = 0; place < FIGURE_COUNT; place++)
            ranked.distances[place] =
                distance(change->figures[(options.sort + place) % FIGURE_COUNT]);
        if (series)
            ranked.row.noise = runs_noise(comparison, &series[i]);
        array_push(&view->rows, ranked);
    }
    if (series)
        view->total_noise = runs_noise(comparison, &series[changes->list.count]);
    free(series);
    array_sort(&view->rows, compare_rows);
    return view;
}

size_t change_view_count(const struct change_view *view)
{
    return view->rows.count;
}

const struct change_view_row *change_view_row(const struct change_view *view, size_t index)
{
    return &view->rows.items[index].row;
}

struct noise change_view_total_noise(const struct change_view *view)
{
    return view->total_noise;
}

void change_view_free(struct change_view *view)
{
    if (!view)
        return;
    array_free(&view->rows);
    free(view);
}
