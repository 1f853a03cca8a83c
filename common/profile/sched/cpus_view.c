#include "common/profile/sched/cpus_view.h"

struct cpus_view {
    const struct schedule *schedule;
    ARRAY(struct cpu_row) rows;
    struct map places; /* by number */
};

struct cpus_view *cpus_view_new(const struct schedule *schedule)
{
    struct cpus_view *view = allocate(1, sizeof *view);

    view->schedule = schedule;
    return view;
}

static struct cpu_row *row_of(struct cpus_view *view, uint32_t cpu)
{
    const uint32_t number = view->schedule->cpus.items[cpu].number;
    const uint32_t place = map_find_or_add(&view->places, number, view->rows.count);

    if (place == view->rows.count)
        array_push(&view->rows, (struct cpu_row){.number = number});
    return &view->rows.items[place];
}

static void take_run(void *context, const struct schedule_interval *run)
{
    if (run->cpu == NONE)
        return;

    struct cpu_row *row = row_of(context, run->cpu);
    uint64_t *time = run->task == SCHEDULE_IDLE ? &row->idle : &row->busy;

    add_up(time, run->end - run->start);
}

static void take_softirq(void *context, const struct schedule_interval *softirq)
{
    struct cpu_row *row = row_of(context, softirq->cpu);

    add_up(&row->softirq, softirq->end - softirq->start);
}

static void end_part(void *context)
{
    struct cpus_view *view = context;
    const struct schedule *schedule = view->schedule;

    for (uint32_t i = 0; i < schedule->cpus.count; i++)
        if (schedule->cpus.items[i].is_reported)
            row_of(view, i)->switches += schedule->cpus.items[i].switches;
}

const struct view_handlers CPUS_VIEW_HANDLERS = {{.run = take_run, .softirq = take_softirq},
                                                 .end_part = end_part};

static int compare_numbers(const void *left, const void *right)
{
    return compare_u64(((const struct cpu_row *)left)->number,
                       ((const struct cpu_row *)right)->number);
}

size_t cpus_view_finish(struct cpus_view *view)
{
    array_sort(&view->rows, compare_numbers);
    return view->rows.count;
}

const struct cpu_row *cpus_view_row(const struct cpus_view *view, size_t index)
{
    return &view->rows.items[index];
}

void cpus_view_free(struct cpus_view *view)
{
    if (!view)
        return;
    array_free(&view->rows);
    map_free(&view->places);
    free(view);
}
