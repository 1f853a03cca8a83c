#include "common/profile/flat_view.h"

#include "common/base/diag.h"
#include "common/base/units.h"
#include "common/profile/profile_lines.h"
#include "common/profile/profile_threads.h"

struct flat_view {
    const struct profile *profile;
    const struct measure *measure;
    const struct call_durations *durations; /* or NULL */
    struct flat flat;
    ARRAY(struct ranked) order; /* of the rows of `flat` */
    bool lists_more_calls;
};

static uint64_t listed_calls(const struct flat_view *view, uint32_t label)
{
    const struct profile *profile = view->profile;

    if (profile->is_filtered || profile->options.by_file || !measure_counts_calls(view->measure) ||
        (profile->options.by_line && view->measure->kind == MEASURE_CALLS))
        return 0;
    return trace_listed(&profile->trace, label);
}

static uint64_t figure(const struct flat_view *view, const struct flat_row *row, enum sort_key key)
{
    const struct histogram *durations =
        key >= SORT_MEAN ? call_durations_of(view->durations, row->label) : NULL;

    switch (key) {
    case SORT_SELF:
        return row->self;
    case SORT_TOTAL:
        return row->total;
    case SORT_CALLS:
        return row->count;
    case SORT_MEAN:
        return row->count > 0 ? scale_u64(histogram_sum(durations), 1, row->count) : 0;
    case SORT_MIN:
        return durations->least;
    case SORT_MEDIAN:
        return histogram_percentile(durations, 50);
    case SORT_P99:
        return histogram_percentile(durations, 99);
    case SORT_MAX:
        return durations->greatest;
    case SORT_LISTED:
        return listed_calls(view, row->label);
    default:
        return 0;
    }
}

/* Gives a row to each listed function that was never traced. */
static void add_listed(struct flat_view *view)
{
    for (uint32_t label = 0; label < view->profile->trace.listed.count; label++) {
        const struct flat_row *row = flat_find(&view->flat, label);
        const uint64_t listed = listed_calls(view, label);

        view->lists_more_calls |= listed > (row ? row->count : 0);
        if (!row && listed > 0)
            array_push(&view->flat.rows, (struct flat_row){.label = label});
    }
}

static void sort_rows(struct flat_view *view, enum sort_key key)
{
    /* A function list has no times. */
    if (view->measure->kind == MEASURE_LIST && key <= SORT_TOTAL)
        key = SORT_CALLS;
    for (uint32_t i = 0; i < view->flat.rows.count; i++) {
        const struct flat_row *row = &view->flat.rows.items[i];
        const uint64_t first = figure(view, row, key);
        /* In a critical path only the states have self time. */
        const uint64_t second = key == SORT_SELF && first == 0 ? figure(view, row, SORT_TOTAL) : 0;

        array_push(
            &view->order,
            (struct ranked){first, trace_label(&view->profile->trace, row->label), i, second});
    }
    array_sort(&view->order, compare_ranked);
}

struct flat_view *flat_view_new(const struct profile *profile, const struct measure *measure,
                                const struct call_durations *durations, enum sort_key key)
{
    if (key >= SORT_MEAN && !measure_counts_calls(measure))
        fail("--sort: events have no figures per call; use self, total, calls or name");

    struct flat_view *view = allocate(1, sizeof *view);

    *view = (struct flat_view){profile, measure, durations, .flat = flat_from_tree(&measure->tree)};
    add_listed(view);
    sort_rows(view, key);
    return view;
}

struct flat_view *flat_view_of_rows(const struct profile *profile, const struct measure *measure,
                                    struct flat rows, enum sort_key key)
{
    struct flat_view *view = allocate(1, sizeof *view);

    *view = (struct flat_view){profile, measure, .flat = rows};
    sort_rows(view, key);
    return view;
}

size_t flat_view_count(const struct flat_view *view)
{
    return view->order.count;
}

struct flat_view_row flat_view_row(const struct flat_view *view, size_t index)
{
    const struct flat_row *sums = &view->flat.rows.items[view->order.items[index].index];
    const struct labelled_line place = profile_line_of(view->profile, sums->label);
    struct flat_view_row row = {
        .sums = *sums,
        .name = profile_name(view->profile, place.function == NONE ? sums->label : place.function),
        .line = place.line,
        .listed_calls = listed_calls(view, sums->label),
        .has_durations = view->durations && sums->count > 0 && view->measure->kind == MEASURE_CALLS,
    };

    /* Omitted calls are marked by function, so rows by line and listed rows lack those marks. */
    marks_merge(&row.sums.marks, mark_list_get(&view->measure->tree.omitted, place.function));
    if (row.has_durations) {
        row.mean = figure(view, sums, SORT_MEAN);
        row.min = figure(view, sums, SORT_MIN);
        row.median = figure(view, sums, SORT_MEDIAN);
        row.p99 = figure(view, sums, SORT_P99);
        row.max = figure(view, sums, SORT_MAX);
    }
    return row;
}

bool flat_view_lists_more_calls(const struct flat_view *view)
{
    return view->lists_more_calls;
}

void flat_view_free(struct flat_view *view)
{
    if (!view)
        return;
    array_free(&view->order);
    flat_free(&view->flat);
    free(view);
}
