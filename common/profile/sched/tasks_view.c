#include "common/profile/sched/tasks_view.h"

/* A task's totals in the current part. */
struct task_totals {
    uint64_t run, sleep, io;
    struct durations waits;
    struct durations wakings; /* the waits that count only where there is no sched_wakeup */
};

struct ranked_task {
    uint64_t key; /* the least comes first */
    struct span name;
    const struct task_row *row;
};

struct tasks_view {
    const struct schedule *schedule;
    ARRAY(struct task_totals) totals;
    ARRAY(struct task_row) rows;
    struct map places; /* by name and tid */
    ARRAY(struct ranked_task) order;
};

struct tasks_view *tasks_view_new(const struct schedule *schedule)
{
    struct tasks_view *view = allocate(1, sizeof *view);

    view->schedule = schedule;
    return view;
}

static struct task_totals *totals_of(struct tasks_view *view, uint32_t task)
{
    array_extend(&view->totals, (size_t)task + 1);
    return &view->totals.items[task];
}

static void take_run(void *context, const struct schedule_interval *run)
{
    add_up(&totals_of(context, run->task)->run, run->end - run->start);
}

static void take_wait(void *context, const struct schedule_interval *wait)
{
    struct tasks_view *view = context;
    struct task_totals *totals = totals_of(view, wait->task);
    const bool waking = view->schedule->tasks.items[wait->task].cause == WAIT_WAKING;

    durations_add(waking ? &totals->wakings : &totals->waits, wait->end - wait->start);
}

static void take_sleep(void *context, const struct schedule_interval *sleep)
{
    struct tasks_view *view = context;
    struct task_totals *totals = totals_of(view, sleep->task);
    const bool is_io = view->schedule->tasks.items[sleep->task].left_as == LEAVES_UNINTERRUPTIBLE;

    add_up(is_io ? &totals->io : &totals->sleep, sleep->end - sleep->start);
}

static struct task_row *row_of(struct tasks_view *view, const struct schedule_task *task)
{
    const uint32_t place =
        map_find_or_add(&view->places, pair_key(task->comm, task->tid), view->rows.count);

    if (place == view->rows.count)
        array_push(&view->rows, (struct task_row){task->tid, NONE, .comm = task->comm});
    return &view->rows.items[place];
}

/* A task's name is not final until its part ends. */
static void end_part(void *context)
{
    struct tasks_view *view = context;
    const struct schedule *schedule = view->schedule;

    for (uint32_t i = SCHEDULE_IDLE + 1; i < schedule->tasks.count; i++) {
        const struct schedule_task *task = &schedule->tasks.items[i];

        if (!task->is_reported)
            continue;

        struct task_totals *totals = totals_of(view, i);
        struct task_row *row = row_of(view, task);

        row->pid = row->pid == NONE ? task->pid : row->pid;
        add_up(&row->run, totals->run);
        add_up(&row->sleep, totals->sleep);
        add_up(&row->io, totals->io);
        row->lacks_states |= !schedule->has_whole_switches;
        row->switches += task->switches;
        row->preemptions += task->preemptions;
        row->migrations += task->migrations;
        durations_move(&row->waits.durations, &totals->waits);
        if (!schedule->has_wakeups)
            durations_move(&row->waits.durations, &totals->wakings);
        durations_free(&totals->wakings);
    }
    array_free(&view->totals);
}

const struct view_handlers TASKS_VIEW_HANDLERS = {
    {.run = take_run, .wait = take_wait, .sleep = take_sleep}, .end_part = end_part};

static uint64_t sort_figure(const struct task_row *row, enum task_sort_key key)
{
    const struct duration_summary *waits = &row->waits.summary;
    const uint64_t figures[] = {
        [TASK_SORT_WAIT] = waits->sum,
        [TASK_SORT_MAX] = waits->greatest,
        [TASK_SORT_P99] = waits->p99,
        [TASK_SORT_MEDIAN] = waits->median,
        [TASK_SORT_WAITS] = waits->count,
        [TASK_SORT_RUN] = row->run,
        [TASK_SORT_SWITCHES] = row->switches,
        [TASK_SORT_PREEMPTIONS] = row->preemptions,
        [TASK_SORT_MIGRATIONS] = row->migrations,
        [TASK_SORT_TID] = NONE - row->tid,
        [TASK_SORT_NAME] = 0,
    };

    return UINT64_MAX - figures[key];
}

static int compare_tasks(const void *left, const void *right)
{
    const struct ranked_task *a = left;
    const struct ranked_task *b = right;

    if (a->key != b->key)
        return compare_u64(a->key, b->key);

    const int by_name = span_compare(a->name, b->name);

    return by_name != 0 ? by_name : compare_u64(a->row->tid, b->row->tid);
}

size_t tasks_view_finish(struct tasks_view *view, enum task_sort_key key)
{
    const struct trace *trace = view->schedule->trace;

    for (size_t i = 0; i < view->rows.count; i++) {
        struct task_row *row = &view->rows.items[i];
        const struct duration_summary summary = durations_finish(&row->waits.durations);
        const struct span name = row->comm == NONE ? span_of("") : trace_label(trace, row->comm);

        row->waits.summary = summary;
        array_push(&view->order, (struct ranked_task){sort_figure(row, key), name, row});
    }
    array_sort(&view->order, compare_tasks);
    return view->order.count;
}

const struct task_row *tasks_view_row(const struct tasks_view *view, size_t index)
{
    return view->order.items[index].row;
}

void tasks_view_free(struct tasks_view *view)
{
    if (!view)
        return;
    array_free(&view->order);
    array_free(&view->rows);
    map_free(&view->places);
    free(view);
}
