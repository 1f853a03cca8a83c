#include "common/model/gaps.h"

void gaps_note_record(struct gaps *gaps, uint32_t cpu, uint64_t time)
{
    uint32_t place = map_get(&gaps->cpu_places, cpu);

    if (place == NONE) {
        place = (uint32_t)gaps->last_times.count;
        map_put(&gaps->cpu_places, cpu, place);
        array_push(&gaps->last_times, time);
    }
    gaps->last_times.items[place] = time;
}

void gaps_add_between(struct gaps *gaps, uint32_t cpu, uint64_t start, uint64_t end)
{
    if (heap_is_empty(&gaps->coming))
        gaps->list.count = 0;
    heap_push(&gaps->coming, start, gaps->list.count);
    array_push(&gaps->list, (struct gap){end, cpu});
}

void gaps_add(struct gaps *gaps, uint32_t cpu, uint64_t time)
{
    const uint32_t place = map_get(&gaps->cpu_places, cpu);

    if (place != NONE)
        gaps_add_between(gaps, cpu, gaps->last_times.items[place], time);
}

void gaps_mark(struct gaps *gaps, uint64_t time, struct writer *writer)
{
    for (; !heap_is_empty(&gaps->coming) && heap_top(&gaps->coming).key < time;
         heap_pop(&gaps->coming)) {
        const struct gap begun = gaps->list.items[heap_top(&gaps->coming).value];

        if (gaps->current.end <= time)
            gaps->current = begun;
        else if (begun.end > time)
            gaps->current = (struct gap){max_u64(gaps->current.end, begun.end),
                                         begun.cpu == gaps->current.cpu ? begun.cpu : NONE};
    }
    if (time < gaps->current.end)
        writer_loss(writer, gaps->current.cpu);
}

void gaps_free(struct gaps *gaps)
{
    map_free(&gaps->cpu_places);
    array_free(&gaps->last_times);
    heap_free(&gaps->coming);
    array_free(&gaps->list);
}
