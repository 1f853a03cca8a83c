#include "formats/binary/symbols/jit_replay.h"

static int compare_loads(const void *left, const void *right)
{
    const struct jit_load *a = left, *b = right;

    return a->time != b->time ? compare_u64(a->time, b->time) : compare_u64(a->symbol, b->symbol);
}

/* Threads that compile side by side may write their records out of order. */
static void take_new_loads(struct jit_replay *replay, const struct jitdump *dump)
{
    for (size_t i = replay->loads.count; i < dump->times.count; i++)
        array_push(&replay->loads, (struct jit_load){dump->times.items[i], (uint32_t)i});
    qsort(replay->loads.items + replay->next, replay->loads.count - replay->next,
          sizeof *replay->loads.items, compare_loads);
}

uint32_t jit_replay_find(struct jit_replay *replay, const struct jitdump *dump,
                         const struct jit_map *map, uint64_t address, uint64_t time)
{
    /* The records that are lost may have put anything there. */
    if (dump->problem && time > dump->last_time)
        return NONE;
    if (replay->loads.count < dump->times.count)
        take_new_loads(replay, dump);
    for (; replay->next < replay->loads.count && replay->loads.items[replay->next].time <= time;
         replay->next++) {
        const uint32_t index = replay->loads.items[replay->next].symbol;
        const struct symbol *symbol = &map->list.items[index];

        address_map_add(&replay->places, symbol->address,
                        add_saturating(symbol->address, symbol->size), index);
    }
    if (replay->places.added.count > 0)
        address_map_finish(&replay->places);
    return address_map_find(&replay->places, address);
}

void jit_replay_free(struct jit_replay *replay)
{
    array_free(&replay->loads);
    address_map_free(&replay->places);
}
