/* Turns a stream into the boxes of lanes. */
#include "formats/picture/timeline/boot.h"
#include "formats/picture/timeline/timeline.h"

static void coarsen(struct timeline *timeline)
{
    while (timeline->box_count > TIMELINE_BOXES * 3 / 4 && timeline->resolution < TIME_MAX) {
        timeline->resolution = max_u64(timeline->resolution * 2, 1);
        timeline->box_count = 0;
        for (size_t i = 0; i < timeline->lanes.count; i++) {
            struct lane *lane = &timeline->lanes.items[i];
            const struct lane coarser = lane_coarsened(lane, timeline->resolution);

            array_free(&lane->boxes);
            *lane = coarser;
            timeline->box_count += lane->boxes.count - (lane->boxes.count > 0);
        }
    }
    timeline->box_limit = (size_t)max_u64(TIMELINE_BOXES, timeline->box_count * 4 / 3);
}

static struct lane_box box_of(uint64_t start, uint64_t end, uint32_t label)
{
    return (struct lane_box){start,          end,        .count = 1, .busy = end - start,
                             .label = label, .tid = NONE};
}

static struct lane_box as_unknown(struct lane_box box)
{
    box.unknown = box.busy;
    box.busy = 0;
    box.flags |= BOX_UNKNOWN;
    return box;
}

/* A lane's first box is not counted, since merging could never remove it. */
static void add_box(struct timeline *timeline, struct lane *lane, struct lane_box box)
{
    timeline->box_count -= lane->boxes.count == 0;
    timeline->box_count += (size_t)lane_add(lane, box, timeline->resolution);
    lane->until = box.end;
    if (timeline->box_count > timeline->box_limit)
        coarsen(timeline);
}

/* Adding a lane moves the others. */
static struct lane *numbered_lane(struct timeline *timeline, enum lane_kind kind, uint32_t number)
{
    const uint32_t index =
        map_find_or_add(&timeline->by_number, pair_key(kind, number), timeline->lanes.count);

    if (index == timeline->lanes.count)
        array_push(&timeline->lanes, (struct lane){kind, number, .comm = NONE});
    return &timeline->lanes.items[index];
}

/* A thread continues in the lane of one from an earlier part that has the same tid and name. */
static struct lane *thread_lane(struct timeline *timeline, uint32_t id)
{
    array_extend(&timeline->lane_of_thread, (size_t)id + 1);
    if (timeline->lane_of_thread.items[id] == 0) {
        const struct thread *thread = trace_thread(timeline->trace, id);
        const uint64_t key = pair_key(thread->tid, thread->comm);
        uint32_t index = map_get(&timeline->by_thread, key);

        if (index == NONE || timeline->lanes.items[index].part == timeline->trace->part_count) {
            index = (uint32_t)timeline->lanes.count;
            map_put(&timeline->by_thread, key, index);
            array_push(&timeline->lanes, (struct lane){LANE_THREAD, thread->tid, .comm = NONE});
        }
        timeline->lanes.items[index].part = timeline->trace->part_count;
        timeline->lane_of_thread.items[id] = index + 1;
    }
    return &timeline->lanes.items[timeline->lane_of_thread.items[id] - 1];
}

static void end_gap(struct timeline *timeline, uint64_t time)
{
    struct lane *lane = numbered_lane(timeline, LANE_GAPS, NONE);
    const uint64_t start = max_u64(timeline->gap_start, lane->until);

    add_box(timeline, lane, as_unknown(box_of(start, max_u64(start, time), NONE)));
    timeline->is_in_gap = false;
}

/* Notes activity at this time, which ends the current gap unless a gap is still open. */
static void observe(struct timeline *timeline, uint64_t time)
{
    if (UNLIKELY(timeline->is_in_gap) && timeline->trace->part.gaps.all.open == 0)
        end_gap(timeline, time);
    timeline->latest = time;
}

static void take_record(void *context, const struct record *record)
{
    struct timeline *timeline = context;

    schedule_record(&timeline->schedule, record);
    total_bound_add_record(&timeline->total, timeline->trace, record);
    if (record->type != RECORD_GAP || record->gap.of_one_task)
        return;
    if (!timeline->is_in_gap)
        timeline->gap_start = timeline->latest;
    timeline->is_in_gap = true;
}

void timeline_set_palette(struct timeline *timeline, uint32_t label,
                          enum picture_palette_index palette)
{
    if (label == NONE)
        return;
    array_extend(&timeline->palettes, (size_t)label + 1);
    timeline->palettes.items[label] = (uint8_t)palette;
}

const struct picture_palette *timeline_palette(const struct timeline *timeline, uint32_t label)
{
    return picture_palette(label < timeline->palettes.count ? timeline->palettes.items[label]
                                                            : PALETTE_HOT);
}

/* A hand-off of unknown length may have no width at all, so a milestone shows where it is. */
static void add_unknown_handoff(struct timeline *timeline, uint32_t thread, struct lane_box box)
{
    struct lane *lane = numbered_lane(timeline, LANE_MILESTONES, 0);
    const uint64_t time = max_u64(box.start, lane->until);

    add_box(timeline, lane, as_unknown(box_of(time, time, box.label)));
    add_box(timeline, thread_lane(timeline, thread), as_unknown(box));
}

static void take_call(struct timeline *timeline, uint32_t thread, const struct call *call)
{
    const struct trace *trace = timeline->trace;
    struct lane *lane = thread_lane(timeline, thread);

    if (call->kind == CALL_ENTER) {
        array_extend(&lane->made_up, (size_t)call->level + 1);
        lane->made_up.items[call->level] = call->repair != REPAIR_NONE;
        if (call->level == 0 && trace->part.sites.items[call->site].is_main)
            timeline->main_thread = thread;
        return;
    }

    struct lane_box box =
        box_of(trace_elapsed(trace, call->time - call->duration), trace_elapsed(trace, call->time),
               trace_site_label(trace, call->site));

    box.depth = call->level;
    box.flags = (uint8_t)((lane->made_up.items[call->level] ? BOX_START_MADE_UP : 0) |
                          (call->repair != REPAIR_NONE ? BOX_END_MADE_UP : 0) |
                          (call->failed ? BOX_FAILED : 0));
    timeline->failed_calls += call->failed;
    if (call->bound == BOUND_HANDOFF && call->repair == REPAIR_LOST) {
        add_unknown_handoff(timeline, thread, box);
        return;
    }
    box.flags |= call->bound != BOUND_NONE ? BOX_LOWER_BOUND : 0;
    add_box(timeline, lane, box);
}

static void take_calls(void *context, struct call_run *run)
{
    struct timeline *timeline = context;

    total_bound_add_calls(&timeline->total, timeline->trace, run);
    for (size_t i = 0; i < run->count; i++) {
        observe(timeline, trace_elapsed(timeline->trace, run->calls[i].time));
        take_call(timeline, run->thread, &run->calls[i]);
    }
}

static void take_event(void *context, const struct event *event)
{
    struct timeline *timeline = context;
    const uint64_t time = trace_elapsed(timeline->trace, event->time);
    enum lane_kind kind = LANE_LOG;
    const uint32_t label = timeline_boot_event(timeline->trace, event, &kind);

    observe(timeline, time);
    schedule_event(&timeline->schedule, event);
    if (label == NONE)
        return;
    add_box(timeline, numbered_lane(timeline, kind, NONE), box_of(time, time, label));
    /* A boot's events are on its main thread, which is no task. */
    if (timeline->main_thread == NONE && trace_thread(timeline->trace, event->thread)->tid == NONE)
        timeline->main_thread = event->thread;
}

/* Time that no run covers, not even the idle task's, is unknown. */
static void add_unknown_until(struct timeline *timeline, struct lane *lane, uint64_t time)
{
    if (time > lane->until)
        add_box(timeline, lane, as_unknown(box_of(lane->until, time, NONE)));
}

static void take_run(void *context, const struct schedule_interval *run)
{
    struct timeline *timeline = context;
    const struct schedule_task *task = &timeline->schedule.tasks.items[run->task];

    if (run->cpu == NONE)
        return;

    struct lane *lane =
        numbered_lane(timeline, LANE_CPU, timeline->schedule.cpus.items[run->cpu].number);
    const uint64_t start = max_u64(trace_elapsed(timeline->trace, run->start), lane->until);
    struct lane_box box =
        box_of(start, max_u64(start, trace_elapsed(timeline->trace, run->end)), task->comm);

    box.tid = task->tid;
    timeline_set_palette(timeline, task->comm,
                         PALETTE_RED + task->comm % (PALETTE_ORANGE + 1 - PALETTE_RED));
    add_unknown_until(timeline, lane, start);
    if (run->task != SCHEDULE_IDLE)
        add_box(timeline, lane, box);
    lane->until = box.end;
}

static void begin_part(void *context)
{
    struct timeline *timeline = context;

    schedule_begin_part(&timeline->schedule);
    timeline->main_thread = NONE;
    total_bound_clear(&timeline->total);
    timeline->lane_of_thread.count = 0;
    timeline->latest = timeline->trace->earlier_parts;
}

static void end_part(void *context)
{
    struct timeline *timeline = context;
    const struct schedule *schedule = &timeline->schedule;
    const uint64_t end = trace_elapsed(timeline->trace, timeline->trace->part.end);

    schedule_end_part(&timeline->schedule);
    if (timeline->is_in_gap)
        end_gap(timeline, end);
    observe(timeline, end);
    for (size_t i = 0; i < schedule->cpus.count; i++)
        if (schedule->cpus.items[i].switches > 0)
            add_unknown_until(
                timeline, numbered_lane(timeline, LANE_CPU, schedule->cpus.items[i].number), end);
    for (uint32_t id = 0; id < timeline->lane_of_thread.count; id++)
        if (timeline->lane_of_thread.items[id] > 0)
            thread_lane(timeline, id)->comm = trace_thread(timeline->trace, id)->comm;
    timeline->is_lower_bound |= total_bound_marks(&timeline->total).bound != BOUND_NONE;
    timeline_find_boot(timeline);
}

const struct stream_handlers TIMELINE_HANDLERS = {
    .begin_part = begin_part,
    .record = take_record,
    .calls = take_calls,
    .event = take_event,
    .end_part = end_part,
};

void timeline_init(struct timeline *timeline, struct trace *trace)
{
    static const struct schedule_handlers handlers = {.run = take_run};

    *timeline =
        (struct timeline){.trace = trace,
                          .box_limit = TIMELINE_BOXES,
                          .schedule = {.trace = trace, .handlers = &handlers, .context = timeline}};
}

void timeline_free(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->lanes.count; i++) {
        array_free(&timeline->lanes.items[i].boxes);
        array_free(&timeline->lanes.items[i].made_up);
    }
    total_bound_clear(&timeline->total);
    array_free(&timeline->lanes);
    array_free(&timeline->palettes);
    array_free(&timeline->lane_of_thread);
    map_free(&timeline->by_thread);
    map_free(&timeline->by_number);
    schedule_free(&timeline->schedule);
}
