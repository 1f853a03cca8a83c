#include "common/profile/sched/worst_view.h"

/* Grows to twice the rows that are wanted, and is then cut back to them. */
struct longest_waits {
    ARRAY(struct long_wait) waits;
    uint64_t least; /* a shorter wait cannot be among them */
};

struct worst_view {
    const struct schedule *schedule;
    uint64_t rows;
    struct cpu_history history;
    struct longest_waits certain;
    struct longest_waits wakings; /* of this part; they count only if it has no sched_wakeup */
};

struct worst_view *worst_view_new(const struct schedule *schedule, uint64_t rows)
{
    struct worst_view *view = allocate(1, sizeof *view);

    view->schedule = schedule;
    view->rows = rows;
    return view;
}

static int compare_waits(const void *left, const void *right)
{
    const struct long_wait *a = left;
    const struct long_wait *b = right;

    return a->length != b->length ? compare_u64(b->length, a->length)
                                  : compare_u64(a->serial, b->serial);
}

static void keep_longest(struct longest_waits *list, uint64_t rows)
{
    array_sort(&list->waits, compare_waits);
    if (list->waits.count > rows) {
        list->waits.count = (size_t)rows;
        list->least = array_last(&list->waits)->length + 1;
    }
}

static void longest_waits_add(struct longest_waits *list, const struct long_wait *wait,
                              uint64_t rows)
{
    array_push(&list->waits, *wait);
    if (list->waits.count / 2 >= rows)
        keep_longest(list, rows);
}

static void take_run(void *context, const struct schedule_interval *run)
{
    history_add(&((struct worst_view *)context)->history, run);
}

static void take_wait(void *context, const struct schedule_interval *interval)
{
    struct worst_view *view = context;
    const struct schedule *schedule = view->schedule;
    const struct schedule_task *task = &schedule->tasks.items[interval->task];
    struct longest_waits *list = task->cause == WAIT_WAKING ? &view->wakings : &view->certain;

    if (interval->end - interval->start < list->least)
        return;

    struct long_wait wait = {
        .length = interval->end - interval->start,
        .serial = schedule->now.serial,
        .time = interval->start,
        .elapsed = trace_elapsed(schedule->trace, interval->start),
        .tid = task->tid,
        .comm = task->comm,
        .cpu = interval->cpu == NONE ? NONE : schedule->cpus.items[interval->cpu].number,
        .waker_tid = NONE,
        .waker_comm = NONE,
        .cause = (enum wait_cause)task->cause,
        .waker_context = (enum event_context)task->waker.context,
        .ran = history_during(&view->history, schedule, interval),
    };

    if (task->waker.thread != NONE) {
        wait.waker_tid = trace_thread(schedule->trace, task->waker.thread)->tid;
        wait.waker_comm = schedule_waker_name(schedule, task->waker.thread);
    }
    longest_waits_add(list, &wait, view->rows);
}

static void end_part(void *context)
{
    struct worst_view *view = context;

    for (size_t i = 0; i < view->wakings.waits.count && !view->schedule->has_wakeups; i++)
        longest_waits_add(&view->certain, &view->wakings.waits.items[i], view->rows);
    array_free(&view->wakings.waits);
    view->wakings.least = 0;
    history_free(&view->history);
}

const struct view_handlers WORST_VIEW_HANDLERS = {{.run = take_run, .wait = take_wait},
                                                  .end_part = end_part};

size_t worst_view_finish(struct worst_view *view)
{
    keep_longest(&view->certain, view->rows);
    return view->certain.waits.count;
}

const struct long_wait *worst_view_row(const struct worst_view *view, size_t index)
{
    return &view->certain.waits.items[index];
}

void worst_view_free(struct worst_view *view)
{
    if (!view)
        return;
    array_free(&view->certain.waits);
    free(view);
}
