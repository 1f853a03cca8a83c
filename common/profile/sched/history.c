#include "common/profile/sched/history.h"

void history_add(struct cpu_history *history, const struct schedule_interval *run)
{
    if (run->cpu == NONE || run->start == run->end)
        return;
    array_extend(&history->cpus, (size_t)run->cpu + 1);

    struct past_runs *runs = &history->cpus.items[run->cpu];

    if (runs->added < HISTORY_RUNS)
        array_push(&runs->ring, *run);
    else
        runs->ring.items[runs->added % HISTORY_RUNS] = *run;
    runs->added++;
}

static void insert(struct task_times *longest, struct task_time item)
{
    size_t place = longest->count;

    longest->count += longest->count < TASK_TIMES_MAX;
    for (; place > 0 && longest->list[place - 1].time < item.time; place--)
        if (place < TASK_TIMES_MAX)
            longest->list[place] = longest->list[place - 1];
    if (place < TASK_TIMES_MAX)
        longest->list[place] = item;
}

struct task_times history_during(struct cpu_history *history, const struct schedule *schedule,
                                 const struct schedule_interval *wait)
{
    struct task_times longest = {0};

    if (wait->cpu >= history->cpus.count || wait->start == wait->end)
        return longest;

    const struct past_runs *runs = &history->cpus.items[wait->cpu];

    array_extend(&history->times, schedule->tasks.count);
    for (size_t age = 1; age <= runs->ring.count; age++) {
        const struct schedule_interval *run = &runs->ring.items[(runs->added - age) % HISTORY_RUNS];

        if (run->end <= wait->start)
            break;
        if (history->times.items[run->task] == 0)
            array_push(&history->met, run->task);
        history->times.items[run->task] += run->end - max_u64(run->start, wait->start);
    }
    while (history->met.count > 0) {
        const uint32_t index = history->met.items[--history->met.count];
        const struct schedule_task *task = &schedule->tasks.items[index];

        insert(&longest, (struct task_time){history->times.items[index], task->tid, task->comm});
        history->times.items[index] = 0;
    }
    return longest;
}

void history_free(struct cpu_history *history)
{
    for (size_t i = 0; i < history->cpus.count; i++)
        array_free(&history->cpus.items[i].ring);
    array_free(&history->cpus);
    array_free(&history->times);
    array_free(&history->met);
}
