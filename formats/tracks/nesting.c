#include "formats/tracks/nesting.h"

#include "common/base/heap.h"
#include "common/source/repair.h"

enum {
    ROUNDING = 1, /* a start plus a duration, each rounded, can be this many ns too late */
    STALE_GROUPS_MAX = 1024,
};

static const struct finding_kind OVERLAPPING_SLICES = {
    "overlapping_slices", SEVERITY_NOTICE, "slices that overlap another without nesting",
    "each keeps its length, on a further thread of the same name"};

struct open_slice {
    int64_t start;
    int64_t end;
    int32_t end_tick;
    uint32_t stack; /* on a track that holds frames */
    size_t arguments_start;
    struct call exit;
};

struct slice_lane {
    uint32_t track;
    uint32_t thread; /* NONE until it is defined */
    uint64_t group;  /* of what a further lane holds */
    ARRAY(struct open_slice) open;
    struct output arguments;
};

struct track_nesting {
    struct writer *writer;
    struct repair *repair;
    struct track_stacks *stacks;
    const struct track_owner *owners;
    size_t track_count;
    struct track_clock clock;
    ARRAY(struct slice_lane) lanes; /* each track's own, and then the further ones */
    struct heap *further_lanes;     /* by track: by when they are free */
    struct map group_lanes;         /* the further lane that each group last took */
};

struct track_nesting *track_nesting_new(struct writer *writer, struct track_stacks *stacks,
                                        const struct track_owner *owners, size_t count,
                                        struct track_clock clock)
{
    struct track_nesting *nesting = allocate(1, sizeof *nesting);

    *nesting = (struct track_nesting){writer,
                                      repair_new(writer),
                                      stacks,
                                      owners,
                                      count,
                                      clock,
                                      .further_lanes = allocate(count, sizeof(struct heap))};
    for (uint32_t track = 0; track < count; track++)
        array_push(&nesting->lanes, (struct slice_lane){track, .thread = owners[track].thread});
    return nesting;
}

static struct moment moment_on(struct track_nesting *nesting, struct slice_lane *lane, int64_t time)
{
    const struct track_owner *owner = &nesting->owners[lane->track];

    if (UNLIKELY(lane->thread == NONE))
        lane->thread = writer_thread(nesting->writer, owner->pid, owner->tid,
                                     track_stacks_text(nesting->stacks, owner->name));
    return (struct moment){(uint64_t)time + nesting->clock.offset, lane->thread, NONE};
}

uint32_t track_nesting_thread(struct track_nesting *nesting, uint32_t track)
{
    const struct track_owner *owner = &nesting->owners[track];

    if (owner->pid == NONE && owner->tid == NONE && owner->name == NONE)
        return NONE;
    return moment_on(nesting, &nesting->lanes.items[track], 0).thread;
}

static void close_innermost(struct track_nesting *nesting, struct slice_lane *lane)
{
    const struct open_slice *slice = &lane->open.items[--lane->open.count];
    const struct span arguments =
        span_after(output_contents(&lane->arguments), slice->arguments_start);
    const int64_t end = slice->end == TRACK_NO_END ? nesting->clock.end : slice->end;
    struct call exit = slice->exit;

    if (slice->stack != NONE)
        return;
    exit.arguments = arguments.length > 0 ? &arguments : NULL;
    repair_close(nesting->repair, moment_on(nesting, lane, end), exit);
    lane->arguments.used = slice->arguments_start;
}

/* Closes the slices that are over when a record starts. `end` is when that ends. */
static void close_before(struct track_nesting *nesting, struct slice_lane *lane,
                         const struct track_record *record, int64_t end)
{
    while (lane->open.count > 0) {
        const struct open_slice *last = array_last(&lane->open);

        if (last->end > record->time ||
            (last->end == record->time && last->end_tick > record->tick && end == record->time))
            return;
        close_innermost(nesting, lane);
    }
}

static bool encloses(const struct slice_lane *lane, const struct track_record *slice)
{
    return lane->open.count > 0 &&
           (slice->end - ROUNDING <= array_last(&lane->open)->end || slice->end == TRACK_NO_END);
}

static uint64_t group_key(const struct track_record *slice)
{
    return slice->group ? slice->group : slice->track;
}

/* The further lane of the slice's group, if a slice there encloses it. */
static struct slice_lane *enclosing_lane(struct track_nesting *nesting,
                                         const struct track_record *slice)
{
    const uint32_t index = map_get(&nesting->group_lanes, group_key(slice));

    if (LIKELY(index == NONE) || nesting->lanes.items[index].group != group_key(slice))
        return NULL;

    struct slice_lane *lane = &nesting->lanes.items[index];

    close_before(nesting, lane, slice, slice->end);
    return encloses(lane, slice) ? lane : NULL;
}

static void forget_stale_groups(struct track_nesting *nesting)
{
    struct map current = {0};

    for (size_t i = nesting->track_count; i < nesting->lanes.count; i++)
        if (map_get(&nesting->group_lanes, nesting->lanes.items[i].group) == i)
            map_put(&current, nesting->lanes.items[i].group, (uint32_t)i);
    map_free(&nesting->group_lanes);
    nesting->group_lanes = current;
}

static struct slice_lane *take_free_lane(struct track_nesting *nesting,
                                         const struct track_record *slice)
{
    struct heap *lanes = &nesting->further_lanes[slice->track];
    size_t index = nesting->lanes.count;

    if (nesting->group_lanes.count > 2 * nesting->lanes.count + STALE_GROUPS_MAX)
        forget_stale_groups(nesting);
    if (!heap_is_empty(lanes) && heap_top(lanes).key <= track_time_key(slice->time)) {
        index = (size_t)heap_top(lanes).value;
        heap_pop(lanes);
    } else {
        array_push(&nesting->lanes, (struct slice_lane){slice->track, .thread = NONE});
    }
    heap_push(lanes, track_time_key(slice->end), index);
    map_put(&nesting->group_lanes, group_key(slice), (uint32_t)index);

    struct slice_lane *lane = &nesting->lanes.items[index];

    while (lane->open.count > 0)
        close_innermost(nesting, lane);
    lane->group = group_key(slice);
    return lane;
}

/* Of two lanes that enclose a slice, it goes to the one whose innermost slice began later. */
static struct slice_lane *choose_lane(struct track_nesting *nesting,
                                      const struct track_record *slice)
{
    struct slice_lane *further = enclosing_lane(nesting, slice);
    struct slice_lane *own = &nesting->lanes.items[slice->track];

    if (nesting->owners[slice->track].is_async)
        return further ? further : take_free_lane(nesting, slice);
    close_before(nesting, own, slice, slice->end);
    if (UNLIKELY(further))
        return encloses(own, slice) &&
                       array_last(&own->open)->start > array_last(&further->open)->start
                   ? own
                   : further;
    if (LIKELY(own->open.count == 0 || encloses(own, slice)))
        return own;
    findings_add(&nesting->writer->findings, &OVERLAPPING_SLICES, 1, "first %.*s at %" PRIu64 " ns",
                 SPAN_ARGS(track_stacks_text(nesting->stacks, slice->name)),
                 (uint64_t)slice->time + nesting->clock.offset);
    return take_free_lane(nesting, slice);
}

static void add_orphan(struct track_nesting *nesting, const struct track_record *end)
{
    struct slice_lane *lane = &nesting->lanes.items[end->track];

    close_before(nesting, lane, end, end->time);

    const uint32_t site = track_stacks_site(nesting->stacks, nesting->writer, end->name);

    repair_orphan(nesting->repair, moment_on(nesting, lane, end->time), site);
}

/* A slice that never ended lasts as long as the one around it, or to the end of the trace. */
static void settle_end(const struct slice_lane *lane, struct track_record *slice)
{
    const struct open_slice *outer = lane->open.count > 0 ? array_last(&lane->open) : NULL;

    if (slice->end == TRACK_NO_END) {
        const bool outer_ends = outer && outer->end != TRACK_NO_END;

        slice->repair = outer_ends ? REPAIR_LOST : REPAIR_OPEN;
        slice->bound = outer_ends ? BOUND_LOST : BOUND_OPEN;
    }
    if (outer && slice->end > outer->end) {
        slice->end = outer->end;
        slice->end_tick = outer->end_tick;
    }
}

static uint32_t innermost_stack(const struct slice_lane *lane)
{
    return lane->open.count > 0 ? array_last(&lane->open)->stack : NONE;
}

void track_nesting_add(struct track_nesting *nesting, struct track_record *slice,
                       struct span arguments)
{
    if (UNLIKELY(slice->kind == TRACK_RECORD_END)) {
        add_orphan(nesting, slice);
        return;
    }

    struct slice_lane *lane = choose_lane(nesting, slice);
    struct track_stacks *stacks = nesting->stacks;
    const struct track_owner *owner = &nesting->owners[lane->track];
    uint32_t stack = NONE;

    settle_end(lane, slice);
    if (owner->holds_frames) {
        stack = track_stacks_extend(stacks, innermost_stack(lane),
                                    track_stacks_named_frame(stacks, slice->name));
    } else {
        /* Apart, since both may define something, and the order of arguments is the compiler's. */
        const struct call entry = {.site = track_stacks_site(stacks, nesting->writer, slice->name),
                                   .repair = slice->entry_lost ? REPAIR_LOST : REPAIR_NONE};

        repair_open(nesting->repair, moment_on(nesting, lane, slice->time), slice->name, entry);
    }
    array_push(
        &lane->open,
        (struct open_slice){
            slice->time, slice->end, slice->end_tick, stack, lane->arguments.used,
            .exit = {.repair = slice->repair, .bound = slice->bound, .failed = slice->failed}});
    if (arguments.length > 0 && stack == NONE)
        output_span(&lane->arguments, arguments);
}

uint32_t track_nesting_stack(struct track_nesting *nesting, const struct track_record *event)
{
    struct slice_lane *lane = &nesting->lanes.items[event->track];

    close_before(nesting, lane, event, event->time);
    return innermost_stack(lane);
}

void track_nesting_finish(struct track_nesting *nesting)
{
    for (size_t i = 0; i < nesting->lanes.count; i++) {
        struct slice_lane *lane = &nesting->lanes.items[i];

        while (lane->open.count > 0)
            close_innermost(nesting, lane);
        array_free(&lane->open);
        output_free(&lane->arguments);
    }
    for (size_t i = 0; i < nesting->track_count; i++)
        heap_free(&nesting->further_lanes[i]);
    repair_finish(nesting->repair);
    array_free(&nesting->lanes);
    map_free(&nesting->group_lanes);
    free(nesting->further_lanes);
    free(nesting);
}
