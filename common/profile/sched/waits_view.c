#include "common/profile/sched/waits_view.h"

struct waits_view {
    const struct schedule *schedule;
    struct histogram waits;
    struct histogram wakings; /* of the current part; they count only if it has no sched_wakeup */
};

struct waits_view *waits_view_new(const struct schedule *schedule)
{
    struct waits_view *view = allocate(1, sizeof *view);

    view->schedule = schedule;
    return view;
}

static void take_wait(void *context, const struct schedule_interval *wait)
{
    struct waits_view *view = context;
    const bool waking = view->schedule->tasks.items[wait->task].cause == WAIT_WAKING;

    histogram_add_decimal(waking ? &view->wakings : &view->waits, wait->end - wait->start);
}

static void end_part(void *context)
{
    struct waits_view *view = context;

    if (!view->schedule->has_wakeups)
        histogram_merge(&view->waits, &view->wakings);
    histogram_free(&view->wakings);
}

const struct view_handlers WAITS_VIEW_HANDLERS = {{.wait = take_wait}, .end_part = end_part};

const struct histogram *waits_view_histogram(const struct waits_view *view)
{
    return &view->waits;
}

void waits_view_free(struct waits_view *view)
{
    if (!view)
        return;
    histogram_free(&view->waits);
    free(view);
}
