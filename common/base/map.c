#include "common/base/map.h"

#include "common/base/clock.h"
#include "common/base/memory.h"

enum {
    FIRST_SIZE = 8,
    /* Up to this size a table is kept a quarter full, not half, to make second probes rare. */
    SPARSE_SIZE = 1 << 15,
};

static uint64_t process_seed(void)
{
    static uint64_t seed;

    if (seed == 0)
        seed = hash_mix(hash_mix((uintptr_t)&seed) ^ clock_now()) | 1;
    return seed;
}

static void grow(struct map *map)
{
    const struct map old = *map;
    const size_t size = old.slots ? (old.mask + 1) * 2 : FIRST_SIZE;

    map->slots = allocate_resident(size, sizeof *map->slots);
    map->mask = size - 1;
    map->seed = process_seed();
    for (size_t i = 0; old.slots && i <= old.mask; i++)
        if (old.slots[i].value_plus_one != 0)
            *map_probe(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

void map_put(struct map *map, uint64_t key, uint32_t value)
{
    if (!map->slots || map->count > map->mask / (map->mask < SPARSE_SIZE ? 4 : 2))
        grow(map);

    struct map_slot *slot = map_probe(map, key);

    map->count += slot->value_plus_one == 0;
    *slot = (struct map_slot){key, value + 1};
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}

static uint64_t mix_in(uint64_t hash, uint64_t word)
{
    return ((hash << 27 | hash >> 37) ^ hash_mix(word)) * HASH_MULTIPLIER;
}

uint64_t hash_bytes(struct span bytes)
{
    const uint64_t seed = process_seed();
    uint64_t hash = seed + bytes.length;
    uint64_t other = ~seed; /* a second hash, so that the multiplications overlap */
    uint64_t words[2];
    size_t at = 0;

    for (; bytes.length - at >= sizeof words; at += sizeof words) {
        memcpy(words, bytes.data + at, sizeof words);
        hash = mix_in(hash, words[0] ^ seed);
        other = mix_in(other, words[1] ^ seed);
    }
    if (bytes.length - at >= sizeof *words) {
        memcpy(words, bytes.data + at, sizeof *words);
        other = mix_in(other, words[0] ^ seed);
        at += sizeof *words;
    }

    uint64_t last = 0;

    /* Some bytes may be hashed twice, which avoids a loop of unpredictable length. */
    if (bytes.length >= sizeof last)
        memcpy(&last, bytes.data + bytes.length - sizeof last, sizeof last);
    else
        for (; at < bytes.length; at++)
            last = last << 8 | (uint8_t)bytes.data[at];
    return mix_in(mix_in(hash, last ^ seed), other);
}
