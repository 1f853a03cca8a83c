/*
 * Rearranges the lanes of a boot so that its long steps can be read without a zoom. The threads
 * beside the main one only keep overlapping steps apart, so their steps may change lanes.
 */
#include "common/base/units.h"
#include "formats/picture/page/shapes.h"
#include "formats/picture/page/text.h"
#include "formats/picture/timeline/boot.h"
#include "formats/picture/timeline/path.h"

enum {
    REPEATED_STEPS = 12, /* at most, under one title */
    STEP_DEPTH = 2,      /* in the main thread: below the boot and its phases */
    /* a step that takes 1/LABELLED_SHARE of the time gets room for its label */
    LABELLED_SHARE = 250,
    GROUP_LANES = 200, /* beyond this many lanes, labels get no more room */
};

/* An outermost box of a lane, which follows the `inside` boxes that it holds. */
struct drawn_step {
    const struct lane_box *box;
    size_t inside;
    size_t serial;
    uint32_t comm, section;
};

struct arranging {
    struct timeline *timeline;
    const struct picture_style *style;
    uint64_t end; /* of the last call */
    ARRAY(struct drawn_step) steps;
};

static int compare_starts(const void *first, const void *second)
{
    const struct drawn_step *a = first, *b = second;

    if (a->section != b->section)
        return compare_u64(a->section, b->section);
    if (a->comm != b->comm)
        return compare_u64(a->comm, b->comm);
    return a->box->start != b->box->start ? compare_u64(a->box->start, b->box->start)
                                          : compare_u64(a->serial, b->serial);
}

static int compare_longest_first(const void *first, const void *second)
{
    const struct lane_box *a = first, *b = second;

    if (a->busy != b->busy)
        return compare_u64(b->busy, a->busy);
    return a->start != b->start ? compare_u64(a->start, b->start) : compare_u64(a->label, b->label);
}

static void gather_steps(struct arranging *arranging, const struct lane *lane)
{
    for (size_t i = 0, first = 0; i < lane->boxes.count; i++) {
        if (lane->boxes.items[i].depth > 0)
            continue;
        array_push(&arranging->steps,
                   (struct drawn_step){&lane->boxes.items[i], i - first, arranging->steps.count,
                                       lane->comm, lane->section});
        first = i + 1;
    }
}

static bool is_long(const struct arranging *arranging, const struct lane_box *box)
{
    return box->label != NONE && box->count == 1 && box->busy > arranging->end / LABELLED_SHARE;
}

/* The time that the label of a step covers on the page, or 0 if it needs no room beside it. */
static uint64_t label_time(const struct arranging *arranging, const struct lane_box *box)
{
    const struct picture_style *style = arranging->style;
    const uint64_t full = (uint64_t)(style->width - 2 * PICTURE_MARGIN) * PIXEL;

    if (!is_long(arranging, box))
        return 0;

    const uint64_t name =
        picture_text_width(style, trace_label(arranging->timeline->trace, box->label)) +
        3 * LABEL_PADDING;
    const uint64_t note = picture_text_width(style, span_of(format_duration(box->busy).text));

    return scale_u64(name + note + LABEL_PADDING + NOTE_GAP, arranging->end, full) <= box->busy
               ? 0
               : scale_u64(name + note + LABEL_PADDING, arranging->end, full);
}

/* Puts the step in the first lane from `first` on that has room for it and its label. */
static void place_step(struct arranging *arranging, const struct drawn_step *step, size_t first)
{
    struct timeline *timeline = arranging->timeline;
    const uint64_t label =
        timeline->lanes.count - first < GROUP_LANES ? label_time(arranging, step->box) : 0;
    const bool is_label_after = label <= arranging->end - step->box->end;
    const uint64_t from =
        step->box->start - (is_label_after ? 0 : min_u64(label, step->box->start));
    size_t index = first;

    while (index < timeline->lanes.count && timeline->lanes.items[index].until > from)
        index++;
    if (index == timeline->lanes.count)
        array_push(&timeline->lanes, (struct lane){LANE_THREAD, NONE, step->comm, LANE_BOOT_OTHER,
                                                   .section = step->section});

    struct lane *lane = &timeline->lanes.items[index];

    for (const struct lane_box *box = step->box - step->inside; box <= step->box; box++)
        array_push(&lane->boxes, *box);
    lane->until = step->box->end + (is_label_after ? label : 0);
}

static void spread_other_threads(struct arranging *arranging)
{
    struct timeline *timeline = arranging->timeline;
    const size_t old_count = timeline->lanes.count;

    for (size_t i = 0; i < old_count; i++)
        if (timeline->lanes.items[i].role == LANE_BOOT_OTHER)
            gather_steps(arranging, &timeline->lanes.items[i]);
    array_sort(&arranging->steps, compare_starts);
    for (size_t i = 0, first = old_count; i < arranging->steps.count; i++) {
        const struct drawn_step *step = &arranging->steps.items[i];

        if (i > 0 && (step->comm != step[-1].comm || step->section != step[-1].section))
            first = timeline->lanes.count;
        place_step(arranging, step, first);
    }
    for (size_t i = 0; i < old_count; i++)
        if (timeline->lanes.items[i].role == LANE_BOOT_OTHER)
            array_free(&timeline->lanes.items[i].boxes);
}

/* Leaves the longest, in that order. */
static void keep_longest(struct lane *steps)
{
    array_sort(&steps->boxes, compare_longest_first);
    steps->boxes.count = (size_t)min_u64(steps->boxes.count, REPEATED_STEPS);
}

static void keep_long(const struct arranging *arranging, struct lane *steps)
{
    size_t kept = 0;

    for (size_t i = 0; i < steps->boxes.count; i++)
        if (is_long(arranging, &steps->boxes.items[i]))
            steps->boxes.items[kept++] = steps->boxes.items[i];
    steps->boxes.count = kept;
    keep_longest(steps);
}

/* Gives each box of `steps` a lane like it, and frees them and the title. */
static void repeat(struct timeline *timeline, struct lane *steps, char *title)
{
    for (size_t i = 0; i < steps->boxes.count; i++) {
        struct lane_box box = steps->boxes.items[i];
        struct lane lane = {
            LANE_THREAD, NONE,           names_intern(&timeline->trace->labels, span_of(title)),
            steps->role, steps->section, .until = box.end};

        box.depth = 0;
        box.flags |= BOX_REPEATED;
        array_push(&lane.boxes, box);
        array_push(&timeline->lanes, lane);
    }
    array_free(&steps->boxes);
    free(title);
}

/* How many steps of other threads are longer than this. */
static size_t count_longer_beside(const struct arranging *arranging, uint32_t section,
                                  uint64_t time)
{
    size_t count = 0;

    for (size_t i = 0; i < arranging->timeline->lanes.count; i++) {
        const struct lane *lane = &arranging->timeline->lanes.items[i];

        for (size_t j = 0;
             lane->role == LANE_BOOT_OTHER && lane->section == section && j < lane->boxes.count;
             j++)
            count += lane->boxes.items[j].depth == 0 && lane->boxes.items[j].busy > time;
    }
    return count;
}

/* The main thread's steps are too close for labels, so the longest are repeated in other lanes. */
static void repeat_longest_steps(const struct arranging *arranging, struct lane main)
{
    struct lane steps = {.role = LANE_BOOT_REPEATED, .section = main.section};

    for (size_t i = 0; i < main.boxes.count; i++)
        if (main.boxes.items[i].depth == STEP_DEPTH)
            array_push(&steps.boxes, main.boxes.items[i]);
    keep_long(arranging, &steps);

    const size_t longer =
        steps.boxes.count == 0
            ? 0
            : count_longer_beside(arranging, main.section, array_last(&steps.boxes)->busy);

    repeat(arranging->timeline, &steps,
           longer == 0 ? format_string("longest steps")
                       : format_string("longest steps of the main thread (other threads, below, "
                                       "have %s that would rank here)",
                                       format_count(longer).text));
}

/* A step that fails is often too short to see. A boot or a phase has failed with its step. */
static void repeat_failed_steps(struct timeline *timeline, uint32_t section)
{
    struct lane steps = {.role = LANE_BOOT_FAILED, .section = section};

    for (size_t i = 0; i < timeline->lanes.count; i++) {
        const struct lane *lane = &timeline->lanes.items[i];

        if (lane->section != section ||
            (lane->role != LANE_BOOT_MAIN && lane->role != LANE_BOOT_OTHER))
            continue;
        for (size_t j = 0; j < lane->boxes.count; j++)
            if (lane->boxes.items[j].flags & BOX_FAILED &&
                (lane->role == LANE_BOOT_OTHER || lane->boxes.items[j].depth >= STEP_DEPTH))
                array_push(&steps.boxes, lane->boxes.items[j]);
    }

    const size_t count = steps.boxes.count;

    keep_longest(&steps);
    repeat(timeline, &steps,
           count == steps.boxes.count
               ? format_string("failed steps")
               : format_string("the longest of %s failed steps", format_count(count).text));
}

static void repeat_path_steps(const struct arranging *arranging, struct lane path)
{
    struct lane steps = {.role = LANE_PATH_REPEATED, .section = path.section};

    timeline_find_path_steps(arranging->timeline->trace, &path, &steps);
    keep_long(arranging, &steps);
    repeat(arranging->timeline, &steps, format_string("longest steps of the path"));
}

void timeline_arrange(struct timeline *timeline, const struct picture_style *style)
{
    struct arranging arranging = {.timeline = timeline, .style = style};

    for (size_t i = 0; i < timeline->lanes.count; i++)
        if (timeline->lanes.items[i].kind != LANE_LOG)
            arranging.end = max_u64(arranging.end, timeline->lanes.items[i].until);
    /* A log may go on for days after the boot. */
    for (size_t i = 0; i < timeline->lanes.count; i++) {
        struct lane *lane = &timeline->lanes.items[i];

        while (lane->kind == LANE_LOG && arranging.end > 0 && lane->boxes.count > 0 &&
               array_last(&lane->boxes)->end > arranging.end) {
            lane->boxes.count--;
            lane->until = arranging.end;
        }
    }
    timeline_colour_boots(timeline);
    spread_other_threads(&arranging);
    /* These add lanes, and so take theirs by value. */
    for (size_t i = 0, count = timeline->lanes.count; i < count; i++) {
        const struct lane lane = timeline->lanes.items[i];

        if (lane.role == LANE_PATH) {
            timeline_mark_path(timeline, &lane);
            repeat_path_steps(&arranging, lane);
        } else if (lane.role == LANE_BOOT_MAIN) {
            repeat_failed_steps(timeline, lane.section);
            repeat_longest_steps(&arranging, lane);
        }
    }
    timeline_waits_place(timeline);
    array_free(&arranging.steps);
}
