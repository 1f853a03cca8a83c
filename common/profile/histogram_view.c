#include "common/profile/histogram_view.h"

#include "common/profile/row_order.h"

struct histogram_view {
    struct profile *profile;
    struct patterns *functions;
    ARRAY(struct ranked) order;

    /* By label. */
    ARRAY(bool) matching;
    ARRAY(struct histogram) durations;
    ARRAY(struct mark_list) bucket_marks; /* may be short until the view is finished */
};

struct histogram_view *histogram_view_new(struct profile *profile, struct patterns *functions)
{
    struct histogram_view *view = allocate(1, sizeof *view);

    view->profile = profile;
    view->functions = functions;
    return view;
}

static void mark_bucket(struct histogram_view *view, uint32_t label, const struct call *exit)
{
    array_extend(&view->bucket_marks, (size_t)label + 1);
    marks_add(
        mark_list_at(&view->bucket_marks.items[label], histogram_decimal_index(exit->duration)),
        exit->bound, exit->failed);
}

void histogram_view_add(struct histogram_view *view, struct call_run *run)
{
    const struct trace *trace = &view->profile->trace;

    profile_calls(view->profile, run);
    while (view->matching.count < names_count(&trace->labels)) {
        const uint32_t label = (uint32_t)view->matching.count;

        array_push(&view->matching, trace_label_matches(trace, label, view->functions));
    }
    array_extend(&view->durations, view->matching.count);

    struct histogram *const durations = view->durations.items;
    const bool *const matching = view->matching.items;
    const struct call *const end = run->calls + run->count;

    for (const struct call *call = run->calls; call < end; call++) {
        const uint32_t label = trace_site_label(trace, call->site);

        if (!matching[label] || call->kind != CALL_EXIT)
            continue;
        histogram_add_decimal(&durations[label], call->duration);
        if (UNLIKELY(call->bound | call->failed))
            mark_bucket(view, label, call);
    }
}

size_t histogram_view_finish(struct histogram_view *view)
{
    array_extend(&view->bucket_marks, view->durations.count);
    for (uint32_t label = 0; label < view->durations.count; label++) {
        const struct histogram *durations = &view->durations.items[label];

        if (histogram_count(durations) > 0)
            array_push(&view->order,
                       (struct ranked){histogram_sum(durations),
                                       trace_label(&view->profile->trace, label), .index = label});
    }
    array_sort(&view->order, compare_ranked);
    return view->order.count;
}

struct histogram_view_row histogram_view_row(const struct histogram_view *view, size_t index)
{
    const struct ranked *row = &view->order.items[index];

    return (struct histogram_view_row){row->name, &view->durations.items[row->index],
                                       &view->bucket_marks.items[row->index]};
}

void histogram_view_free(struct histogram_view *view)
{
    if (!view)
        return;
    for (size_t i = 0; i < view->durations.count; i++)
        histogram_free(&view->durations.items[i]);
    array_free(&view->durations);
    array_free(&view->matching);
    for (size_t i = 0; i < view->bucket_marks.count; i++)
        array_free(&view->bucket_marks.items[i].list);
    array_free(&view->bucket_marks);
    array_free(&view->order);
    free(view);
}
