#include "formats/tracks/pairing.h"

#include "common/base/array.h"
#include "common/base/map.h"
#include "common/io/output.h"

enum {
    SEARCH_MAX = 1024, /* open slices that an end looks through for its name */
    IDLE_GROUPS_MAX = 1024,
};

struct begun_slice {
    struct track_record record;
    char *arguments;
    size_t arguments_size;
};

struct slice_group {
    uint64_t key;
    ARRAY(struct begun_slice) open;
    int64_t time; /* of its last record */
    int32_t tick; /* a slice of no length lasts one tick, which keeps its place among the others */
};

struct slice_pairing {
    struct sorter *slices;
    ARRAY(struct slice_group) groups;
    struct map places;
    size_t busy_groups; /* when they were last counted */
    uint32_t begun;
    struct output arguments;
};

/* Each asynchronous operation is a group, so those that are over must not take memory. */
static void drop_idle_groups(struct slice_pairing *pairing, int64_t now)
{
    size_t kept = 0;

    map_free(&pairing->places);
    for (size_t i = 0; i < pairing->groups.count; i++) {
        struct slice_group group = pairing->groups.items[i];

        if (group.open.count == 0 && (group.time < now || group.tick == 0)) {
            array_free(&group.open);
            continue;
        }
        map_put(&pairing->places, group.key, (uint32_t)kept);
        pairing->groups.items[kept++] = group;
    }
    pairing->groups.count = pairing->busy_groups = kept;
}

static struct slice_group *group_of(struct slice_pairing *pairing,
                                    const struct track_record *record)
{
    if (pairing->groups.count > 2 * pairing->busy_groups + IDLE_GROUPS_MAX)
        drop_idle_groups(pairing, record->time);

    const uint64_t key = record->group ? record->group : record->track;
    const uint32_t place = map_find_or_add(&pairing->places, key, pairing->groups.count);

    if (place == pairing->groups.count)
        array_push(&pairing->groups, (struct slice_group){.key = key});

    struct slice_group *group = &pairing->groups.items[place];

    if (group->time != record->time)
        group->tick = 0;
    group->time = record->time;
    return group;
}

static void begin_slice(struct slice_pairing *pairing, struct slice_group *group,
                        struct track_record record, struct span arguments)
{
    record.kind = TRACK_RECORD_SLICE;
    record.end = TRACK_NO_END;
    record.tick = group->tick;
    record.rank = (int32_t)(pairing->begun++ & INT32_MAX);
    array_push(&group->open,
               (struct begun_slice){record, arguments.length > 0 ? copy_span(arguments) : NULL,
                                    arguments.length});
}

static void put_slice(struct slice_pairing *pairing, struct begun_slice *slice, struct span more)
{
    if (slice->arguments) {
        output_clear(&pairing->arguments);
        output_span(&pairing->arguments, (struct span){slice->arguments, slice->arguments_size});
        output_span(&pairing->arguments, more);
        more = output_contents(&pairing->arguments);
        free(slice->arguments);
    }
    track_record_put(pairing->slices, &slice->record, more);
}

static bool end_slice(struct slice_pairing *pairing, struct slice_group *group,
                      const struct track_record *end, struct span arguments)
{
    for (size_t above = 0; above < min_u64(group->open.count, SEARCH_MAX); above++) {
        struct begun_slice *slice = array_last(&group->open) - above;
        struct track_record *record = &slice->record;

        if (end->name != NONE && end->name != record->name)
            continue;
        group->tick += record->time == end->time && group->tick < INT32_MAX;
        record->end = end->time;
        record->end_tick = group->tick;
        record->bound = end->bound ? end->bound : record->bound;
        record->repair = end->repair;
        record->failed |= end->failed;
        put_slice(pairing, slice, arguments);
        if (above > 0)
            memmove(slice, slice + 1, above * sizeof *slice);
        group->open.count--;
        return true;
    }
    return false;
}

void track_pair(struct sorter *edges, struct sorter *slices)
{
    struct slice_pairing pairing = {.slices = slices};

    for (uint64_t key; sorter_peek(edges, &key);) {
        struct track_record record;
        const struct span arguments = track_record_take(edges, key, &record);
        struct slice_group *group = group_of(&pairing, &record);

        if (record.kind == TRACK_RECORD_BEGIN)
            begin_slice(&pairing, group, record, arguments);
        else if (!end_slice(&pairing, group, &record, arguments))
            track_record_put(slices, &record, (struct span){0});
    }
    for (size_t i = 0; i < pairing.groups.count; i++) {
        struct slice_group *group = &pairing.groups.items[i];

        for (size_t level = 0; level < group->open.count; level++)
            put_slice(&pairing, &group->open.items[level], (struct span){0});
        array_free(&group->open);
    }
    array_free(&pairing.groups);
    map_free(&pairing.places);
    output_free(&pairing.arguments);
}
