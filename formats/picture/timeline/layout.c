#include "formats/picture/timeline/layout.h"

#include "common/base/diag.h"

static struct shown_lane measure_lane(const struct lane *lane)
{
    struct shown_lane shown = {.lane = lane, .title = NONE, .start = UINT64_MAX};

    for (size_t i = 0; i < lane->boxes.count; i++) {
        const struct lane_box *box = &lane->boxes.items[i];

        shown.start = min_u64(shown.start, box->start);
        shown.busy += lane->kind == LANE_TASK ? box->running + box->runnable
                      : box->depth == 0       ? box->busy
                                              : 0;
        shown.rows = (uint32_t)max_u64(shown.rows, box->depth + 1U);
    }
    if (lane->kind == LANE_MILESTONES)
        shown.rows = (uint32_t)min_u64(lane->boxes.count, MILESTONE_ROWS);
    return shown;
}

/* A key shared by the lanes that are grouped under one title; NONE for other lanes. */
static uint32_t group_of(const struct lane *lane)
{
    return lane->role != LANE_PLAIN ? lane->comm : NONE;
}

static bool share_title(const struct lane *a, const struct lane *b)
{
    if (a->section != b->section || a->kind != b->kind)
        return false;
    if (a->kind == LANE_WAITS)
        return a->number == b->number;
    return a->kind == LANE_TASK || (group_of(a) != NONE && group_of(a) == group_of(b));
}

static void find_group_starts(struct timeline_layout *layout)
{
    for (size_t i = 0; i < layout->lanes.count; i++) {
        struct shown_lane *shown = &layout->lanes.items[i];

        shown->group_start = shown->start;
        for (size_t j = 0; group_of(shown->lane) != NONE && j < layout->lanes.count; j++)
            if (share_title(layout->lanes.items[j].lane, shown->lane))
                shown->group_start = min_u64(shown->group_start, layout->lanes.items[j].start);
    }
}

/* By the first keys that differ, and then as first seen. */
static int compare_keys(const struct lane *a, const struct lane *b, const uint64_t keys[][2],
                        size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (keys[i][0] != keys[i][1])
            return compare_u64(keys[i][0], keys[i][1]);
    return (a > b) - (a < b);
}

static int compare_busiest_first(const void *first, const void *second)
{
    const struct shown_lane *a = first, *b = second;
    const uint64_t keys[][2] = {{a->lane->kind, b->lane->kind}, {b->busy, a->busy}};

    return compare_keys(a->lane, b->lane, keys, COUNT_OF(keys));
}

/* Of stacked parts, the lanes that give the whole of each come first, to be close together. */
static bool is_deferred(const struct lane *lane)
{
    return lane->section > 0 && lane->kind != LANE_MILESTONES && lane->role != LANE_PATH &&
           lane->role != LANE_BOOT_MAIN;
}

/* A path follows the milestones, and waits follow their CPU. */
static unsigned rank_of(const struct lane *lane)
{
    if (lane->role == LANE_PATH || lane->role == LANE_PATH_REPEATED)
        return LANE_MILESTONES;
    return lane->kind == LANE_WAITS ? LANE_CPU : lane->kind;
}

static uint64_t place_in_rank(const struct lane *lane)
{
    if (rank_of(lane) == LANE_CPU)
        return pair_key(lane->number, lane->kind);
    return lane->kind == LANE_TASK ? lane->place : lane->role;
}

static int compare_for_page(const void *first, const void *second)
{
    const struct shown_lane *a = first, *b = second;
    const uint64_t keys[][2] = {{is_deferred(a->lane), is_deferred(b->lane)},
                                {a->lane->section, b->lane->section},
                                {rank_of(a->lane), rank_of(b->lane)},
                                {place_in_rank(a->lane), place_in_rank(b->lane)},
                                {a->group_start, b->group_start},
                                {group_of(a->lane), group_of(b->lane)},
                                {a->start, b->start}};

    /* A CPU's rows of waits stay as they were filled, with the longest in the first. */
    return compare_keys(a->lane, b->lane, keys, a->lane->kind == LANE_WAITS ? 4 : COUNT_OF(keys));
}

/* A thread whose outermost calls all have its name needs no title. */
static bool is_named_by_calls(const struct lane *lane)
{
    for (size_t i = 0; i < lane->boxes.count; i++)
        if (lane->boxes.items[i].depth == 0 && lane->boxes.items[i].label != lane->comm)
            return false;
    return lane->comm != NONE;
}

static uint32_t title_of(struct trace *trace, const struct lane *lane)
{
    static const char *const kinds[] = {[LANE_LOG] = "log",
                                        [LANE_GAPS] = "events are missing",
                                        [LANE_CPU] = "CPU",
                                        [LANE_WAITS] = "waiting for CPU",
                                        [LANE_THREAD] = "thread"};
    struct output title = {0};

    if (lane->kind == LANE_MILESTONES ||
        (lane->role != LANE_BOOT_MAIN && lane->role != LANE_PATH && lane->section == 0 &&
         lane->kind == LANE_THREAD && is_named_by_calls(lane)))
        return NONE;
    if (lane->section > 0)
        output_format(&title, "part %" PRIu32 ": ", lane->section);
    if (lane->role == LANE_BOOT_MAIN || lane->role == LANE_PATH)
        output_text(&title, lane->role == LANE_PATH ? "critical path" : "phases and steps");
    else if (lane->kind == LANE_TASK)
        output_text(&title, "tasks");
    else
        output_span(&title, lane->comm != NONE ? trace_label(trace, lane->comm)
                                               : span_of(kinds[lane->kind]));
    if (lane->number != NONE && lane->role == LANE_PLAIN && lane->kind != LANE_TASK)
        output_format(&title, lane->comm != NONE ? " (%" PRIu32 ")" : " %" PRIu32, lane->number);

    const uint32_t label = names_intern(&trace->labels, output_contents(&title));

    output_free(&title);
    return label;
}

static void choose_lanes(struct timeline_layout *layout, const struct timeline *timeline)
{
    bool has_threads = false;

    for (size_t i = 0; i < timeline->lanes.count; i++)
        has_threads |= timeline->lanes.items[i].kind == LANE_THREAD;
    for (size_t i = 0; i < timeline->lanes.count; i++) {
        const struct lane *lane = &timeline->lanes.items[i];

        /* The lane of a CPU shows its own gaps. */
        if (lane->boxes.count > 0 && (lane->kind != LANE_GAPS || has_threads))
            array_push(&layout->lanes, measure_lane(lane));
    }
    if (layout->lanes.count > TIMELINE_LANES) {
        array_sort(&layout->lanes, compare_busiest_first);
        layout->lanes_left_out = layout->lanes.count - TIMELINE_LANES;
        layout->lanes.count = TIMELINE_LANES;
        diag_warn("only the busiest %d lanes are drawn; choose threads with ubt-filter",
                  TIMELINE_LANES);
    }
    find_group_starts(layout);
    array_sort(&layout->lanes, compare_for_page);
}

struct timeline_layout timeline_lay_out(const struct timeline *timeline)
{
    struct timeline_layout layout = {
        .timeline = timeline, .trace = timeline->trace, .origin = UINT64_MAX};
    uint64_t end = 0;

    choose_lanes(&layout, timeline);
    for (size_t i = 0; i < layout.lanes.count; i++) {
        struct shown_lane *shown = &layout.lanes.items[i];

        shown->order = lane_outer_first(shown->lane);
        if (i == 0 || !share_title(shown->lane, shown[-1].lane))
            shown->title = title_of(layout.trace, shown->lane);
        shown->first_row = layout.rows + (shown->title != NONE);
        layout.rows = shown->first_row + shown->rows;
        layout.origin = min_u64(layout.origin, shown->start);
        end = max_u64(end, shown->lane->until);
    }
    layout.extent = end > layout.origin ? end - layout.origin : 1;
    return layout;
}

void timeline_free_layout(struct timeline_layout *layout)
{
    for (size_t i = 0; i < layout->lanes.count; i++)
        free(layout->lanes.items[i].order);
    array_free(&layout->lanes);
}
