#include "common/stream/open_gaps.h"

void open_gaps_take(struct open_gaps *gaps, const struct gap *gap)
{
    if (gap->of_one_task)
        return;

    const uint32_t place = map_find_or_add(&gaps->places, gap->cpu, gaps->by_cpu.count);

    array_extend(&gaps->by_cpu, (size_t)place + 1);

    struct gap_count *own = &gaps->by_cpu.items[place];

    own->last_edge = ++gaps->all.last_edge;
    if (gap->edge == GAP_BEGINS) {
        own->open++;
        gaps->all.open++;
    } else if (gap->edge == GAP_ENDS && own->open > 0) {
        own->open--;
        gaps->all.open--;
    }
}

struct gap_count open_gaps_of(const struct open_gaps *gaps, uint32_t cpu)
{
    const uint32_t place = map_get(&gaps->places, cpu);

    return place == NONE ? (struct gap_count){0} : gaps->by_cpu.items[place];
}

void open_gaps_free(struct open_gaps *gaps)
{
    map_free(&gaps->places);
    array_free(&gaps->by_cpu);
}
