#include "formats/perfetto/read/clocks.h"

#include "formats/encoding/protobuf/read.h"

enum {
    SNAPSHOT_CLOCK = 1,
    READING_CLOCK_ID = 1,
    READING_TIME,
    READING_INCREMENTAL,
    READING_UNIT,
    READING_FIELDS,
    BOOT_TIME_ID = 6,
    FIRST_SEQUENCE_CLOCK = 64,
    LAST_SEQUENCE_CLOCK = 127,
};

static uint64_t key_of(uint32_t sequence, uint32_t id)
{
    return pair_key(id >= FIRST_SEQUENCE_CLOCK && id <= LAST_SEQUENCE_CLOCK ? sequence : 0, id);
}

static bool next_reading(struct cursor *snapshot, uint32_t *id, struct clock *clock)
{
    struct protobuf_field field, fields[READING_FIELDS];

    while (protobuf_next(snapshot, &field)) {
        if (field.number != SNAPSHOT_CLOCK)
            continue;
        if (!protobuf_gather(field.bytes, fields, READING_FIELDS)) {
            cursor_set_error(snapshot);
            return false;
        }
        *id = (uint32_t)fields[READING_CLOCK_ID].value;
        *clock = (struct clock){.unit = max_u64(fields[READING_UNIT].value, 1),
                                .reading = fields[READING_TIME].value,
                                .incremental = fields[READING_INCREMENTAL].value != 0};
        return true;
    }
    return false;
}

/* The boot time of a snapshot: stated in it, or converted from a clock with a known offset. */
static bool time_of_snapshot(const struct clocks *clocks, uint32_t sequence,
                             struct cursor *snapshot, uint64_t *time)
{
    bool found = false;
    struct clock clock;
    uint32_t id;

    while (next_reading(snapshot, &id, &clock)) {
        const uint32_t place = map_get(&clocks->places, key_of(sequence, id));

        if (id == BOOT_TIME_ID)
            *time = clock.reading;
        else if (!found && place != NONE && id < FIRST_SEQUENCE_CLOCK)
            *time = clock.reading * clock.unit + clocks->list.items[place].offset;
        else
            continue;
        found = true;
    }
    return found && !snapshot->overrun;
}

bool clocks_add_snapshot(struct clocks *clocks, uint32_t sequence, struct span message)
{
    struct cursor snapshot = cursor_over(message, false);
    struct clock clock;
    uint64_t time = 0;
    uint32_t id;

    if (!time_of_snapshot(clocks, sequence, &snapshot, &time))
        return !snapshot.overrun;
    snapshot = cursor_over(message, false);
    while (next_reading(&snapshot, &id, &clock)) {
        const uint32_t place =
            map_find_or_add(&clocks->places, key_of(sequence, id), clocks->list.count);

        if (place == clocks->list.count) {
            store_count(clocks->store, LIMIT_DEFINITIONS, 1);
            array_extend(&clocks->list, (size_t)place + 1);
        }
        clock.offset = time - clock.reading * clock.unit;
        clocks->list.items[place] = clock;
    }
    return true;
}

bool clocks_convert(struct clocks *clocks, uint32_t sequence, uint32_t id, uint64_t *time)
{
    if (id == 0 || id == BOOT_TIME_ID)
        return true;

    const uint32_t place = map_get(&clocks->places, key_of(sequence, id));

    if (place == NONE)
        return false;

    struct clock *clock = &clocks->list.items[place];

    clock->reading = *time + (clock->incremental ? clock->reading : 0);
    *time = clock->reading * clock->unit + clock->offset;
    return true;
}

void clocks_free(struct clocks *clocks)
{
    array_free(&clocks->list);
    map_free(&clocks->places);
}
