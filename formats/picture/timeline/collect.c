/* Turns a stream into the boxes of lanes. */
#include "formats/picture/timeline/boot.h"
#include "formats/picture/timeline/path.h"

static size_t most_boxes(const struct timeline *timeline)
{
    return timeline->options.shows_tasks ? TIMELINE_TASK_BOXES : TIMELINE_BOXES;
}

static void coarsen(struct timeline *timeline)
{
    while (timeline->box_count > most_boxes(timeline) * 3 / 4 && timeline->resolution < TIME_MAX) {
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
    timeline->box_limit = (size_t)max_u64(most_boxes(timeline), timeline->box_count * 4 / 3);
}

/* A lane's first box is not counted, since merging could never remove it. */
void timeline_add_box(struct timeline *timeline, struct lane *lane, struct lane_box box)
{
    timeline->box_count -= lane->boxes.count == 0;
    timeline->box_count += (size_t)lane_add(lane, box, timeline->resolution);
    lane->until = box.end;
    if (timeline->box_count > timeline->box_limit)
        coarsen(timeline);
}

uint32_t timeline_add_lane(struct timeline *timeline, enum lane_kind kind, uint32_t number)
{
    array_push(&timeline->lanes,
               (struct lane){kind, number, .comm = NONE, .section = timeline_section(timeline)});
    return (uint32_t)timeline->lanes.count - 1;
}

static struct lane *numbered_lane(struct timeline *timeline, enum lane_kind kind, uint32_t number)
{
    const uint32_t index =
        map_find_or_add(&timeline->by_number, pair_key(kind, number), timeline->lanes.count);

    if (index == timeline->lanes.count)
        timeline_add_lane(timeline, kind, number);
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
            index = timeline_add_lane(timeline, LANE_THREAD, thread->tid);
            map_put(&timeline->by_thread, key, index);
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

    timeline_add_box(timeline, lane,
                     lane_box_as_unknown(lane_box_of(start, max_u64(start, time), NONE)));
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

    timeline_add_box(timeline, lane, lane_box_as_unknown(lane_box_of(time, time, box.label)));
    timeline_add_box(timeline, thread_lane(timeline, thread), lane_box_as_unknown(box));
}

static void take_call(struct timeline *timeline, uint32_t thread, const struct call *call)
{
    const struct trace *trace = timeline->trace;
    struct lane *lane = thread_lane(timeline, thread);

    if (call->kind == CALL_ENTER) {
        array_extend(&lane->made_up, (size_t)call->level + 1);
        lane->made_up.items[call->level] = call->repair != REPAIR_NONE;
        return;
    }

    struct lane_box box =
        lane_box_of(timeline_time(timeline, call->time - call->duration),
                    timeline_time(timeline, call->time), trace_site_label(trace, call->site));

    box.depth = call->level;
    box.flags = (uint8_t)((lane->made_up.items[call->level] ? BOX_START_MADE_UP : 0) |
                          (call->repair != REPAIR_NONE ? BOX_END_MADE_UP : 0) |
                          (call->failed ? BOX_FAILED : 0));
    timeline->failed_calls += call->failed;
    if (thread == timeline->path_thread)
        timeline_describe_path_step(timeline->trace, call, &box);
    if (call->bound == BOUND_HANDOFF && call->repair == REPAIR_LOST) {
        add_unknown_handoff(timeline, thread, box);
        return;
    }
    box.flags |= call->bound != BOUND_NONE ? BOX_LOWER_BOUND : 0;
    timeline_add_box(timeline, lane, box);
}

static void take_calls(void *context, struct call_run *run)
{
    struct timeline *timeline = context;

    total_bound_add_calls(&timeline->total, timeline->trace, run);
    for (size_t i = 0; i < run->count; i++) {
        const struct call *call = &run->calls[i];

        observe(timeline, timeline_time(timeline, call->time));
        if (call->level == 0 && timeline_is_path_site(timeline->trace, call->site))
            timeline->path_thread = run->thread;
        else if (call->level == 0 && timeline->trace->part.sites.items[call->site].is_main)
            timeline->main_thread = run->thread;
        if (!timeline->options.shows_tasks || run->thread == timeline->path_thread ||
            run->thread == timeline->main_thread)
            take_call(timeline, run->thread, call);
    }
}

static void take_event(void *context, const struct event *event)
{
    struct timeline *timeline = context;
    const uint64_t time = timeline_time(timeline, event->time);
    enum lane_kind kind = LANE_LOG;
    const uint32_t label = timeline_boot_event(timeline->trace, event, &kind);

    observe(timeline, time);
    schedule_event(&timeline->schedule, event);
    if (timeline->options.shows_tasks)
        timeline_tasks_take_event(timeline, event);
    if (label == NONE)
        return;
    timeline_add_box(timeline, numbered_lane(timeline, kind, NONE), lane_box_of(time, time, label));
    /* A boot's events are on its main thread, which is no task. */
    if (timeline->main_thread == NONE && trace_thread(timeline->trace, event->thread)->tid == NONE)
        timeline->main_thread = event->thread;
}

void timeline_add_unknown_until(struct timeline *timeline, struct lane *lane, uint64_t time)
{
    if (time > lane->until)
        timeline_add_box(timeline, lane, lane_box_as_unknown(lane_box_of(lane->until, time, NONE)));
}

/* Time that no run covers, not even the idle task's, is unknown. */
static void take_run(void *context, const struct schedule_interval *run)
{
    struct timeline *timeline = context;
    const struct schedule_task *task = &timeline->schedule.tasks.items[run->task];

    if (timeline->options.shows_tasks)
        timeline_tasks_take_run(timeline, run);
    if (run->cpu == NONE)
        return;

    struct lane *lane =
        numbered_lane(timeline, LANE_CPU, timeline->schedule.cpus.items[run->cpu].number);
    const uint64_t start = max_u64(timeline_time(timeline, run->start), lane->until);
    struct lane_box box =
        lane_box_of(start, max_u64(start, timeline_time(timeline, run->end)), task->comm);

    box.tid = task->tid;
    timeline_set_palette(timeline, task->comm,
                         PALETTE_GREEN + task->comm % (PALETTE_ORANGE + 1 - PALETTE_GREEN));
    timeline_add_unknown_until(timeline, lane, start);
    if (run->task != SCHEDULE_IDLE)
        timeline_add_box(timeline, lane, box);
    lane->until = box.end;
}

static void take_wait(void *context, const struct schedule_interval *wait)
{
    struct timeline *timeline = context;

    timeline_waits_add(timeline, wait);
    if (timeline->options.shows_tasks)
        timeline_tasks_take_wait(timeline, wait);
}

static void take_sleep(void *context, const struct schedule_interval *sleep)
{
    struct timeline *timeline = context;

    if (timeline->options.shows_tasks)
        timeline_tasks_take_sleep(timeline, sleep);
}

static void begin_part(void *context)
{
    struct timeline *timeline = context;

    schedule_begin_part(&timeline->schedule);
    timeline->main_thread = timeline->path_thread = NONE;
    total_bound_clear(&timeline->total);
    timeline->lane_of_thread.count = 0;
    timeline->latest = timeline_time(timeline, 0);
    if (timeline->options.stacks_parts) {
        map_free(&timeline->by_thread);
        map_free(&timeline->by_number);
    }
}

static void end_part(void *context)
{
    struct timeline *timeline = context;
    const struct schedule *schedule = &timeline->schedule;
    const uint64_t end = timeline_time(timeline, timeline->trace->part.end);

    schedule_end_part(&timeline->schedule);
    timeline_waits_end_part(timeline);
    if (timeline->options.shows_tasks)
        timeline_tasks_end_part(timeline);
    if (timeline->is_in_gap)
        end_gap(timeline, end);
    observe(timeline, end);
    for (size_t i = 0; i < schedule->cpus.count; i++)
        if (schedule->cpus.items[i].switches > 0)
            timeline_add_unknown_until(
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

void timeline_init(struct timeline *timeline, struct trace *trace, struct timeline_options options)
{
    static const struct schedule_handlers handlers = {
        .run = take_run, .wait = take_wait, .sleep = take_sleep};

    *timeline =
        (struct timeline){.trace = trace,
                          .options = options,
                          .schedule = {.trace = trace, .handlers = &handlers, .context = timeline}};
    timeline->box_limit = most_boxes(timeline);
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
    array_free(&timeline->waits.list);
    array_free(&timeline->tasks.list);
    array_free(&timeline->lane_of_thread);
    map_free(&timeline->by_thread);
    map_free(&timeline->by_number);
    schedule_free(&timeline->schedule);
}
