#include "tools/ubt-sched/history.h"

void history_add(struct history *history, const struct schedule_interval *run)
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

static void insert(struct occupants *occupants, struct occupant occupant)
{
    size_t place = occupants->count;

    occupants->count += occupants->count < OCCUPANTS_MAX;
    for (; place > 0 && occupants->list[place - 1].time < occupant.time; place--)
        if (place < OCCUPANTS_MAX)
            occupants->list[place] = occupants->list[place - 1];
    if (place < OCCUPANTS_MAX)
        occupants->list[place] = occupant;
}

struct occupants history_during(struct history *history, const struct schedule *schedule,
                                const struct schedule_interval *wait)
{
    struct occupants occupants = {0};

    if (wait->cpu >= history->cpus.count || wait->start == wait->end)
        return occupants;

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

        insert(&occupants, (struct occupant){history->times.items[index], task->tid, task->comm});
        history->times.items[index] = 0;
    }
    return occupants;
}

void history_free(struct history *history)
{
    for (size_t i = 0; i < history->cpus.count; i++)
        array_free(&history->cpus.items[i].ring);
    array_free(&history->cpus);
    array_free(&history->times);
    array_free(&history->met);
}
