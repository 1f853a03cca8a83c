/*
 * Rearranges the lanes of a boot so that its long steps can be read without a zoom. The threads
 * beside the main one only keep overlapping steps apart, so their steps may change lanes.
 */
#include "common/base/units.h"
#include "formats/picture/page/shapes.h"
#include "formats/picture/page/text.h"
#include "formats/picture/timeline/boot.h"

enum {
    LONGEST_STEPS = 12,
    STEP_DEPTH = 2, /* in the main thread: below the boot and its phases */
    /* a step that takes 1/LABELLED_SHARE of the time gets room for its label */
    LABELLED_SHARE = 250,
    GROUP_LANES = 200, /* beyond this many lanes, labels get no more room */
};

/* An outermost box of a lane, which follows the `inside` boxes that it holds. */
struct drawn_step {
    const struct lane_box *box;
    size_t inside;
    size_t serial;
    uint32_t comm;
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

    if (a->comm != b->comm)
        return compare_u64(a->comm, b->comm);
    return a->box->start != b->box->start ? compare_u64(a->box->start, b->box->start)
                                          : compare_u64(a->serial, b->serial);
}

static int compare_longest_first(const void *first, const void *second)
{
    const struct drawn_step *a = first, *b = second;

    return a->box->busy != b->box->busy ? compare_u64(b->box->busy, a->box->busy)
                                        : compare_u64(a->serial, b->serial);
}

static void gather_steps(struct arranging *arranging, const struct lane *lane, uint16_t depth,
                         uint32_t comm)
{
    for (size_t i = 0, first = 0; i < lane->boxes.count; i++) {
        if (lane->boxes.items[i].depth == depth)
            array_push(&arranging->steps, (struct drawn_step){&lane->boxes.items[i], i - first,
                                                              arranging->steps.count, comm});
        if (lane->boxes.items[i].depth <= depth)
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
        array_push(&timeline->lanes,
                   (struct lane){LANE_THREAD, NONE, step->comm, LANE_BOOT_OTHER, .part = 0});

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
            gather_steps(arranging, &timeline->lanes.items[i], 0, timeline->lanes.items[i].comm);
    array_sort(&arranging->steps, compare_starts);
    for (size_t i = 0, first = old_count; i < arranging->steps.count; i++) {
        if (i > 0 && arranging->steps.items[i].comm != arranging->steps.items[i - 1].comm)
            first = timeline->lanes.count;
        place_step(arranging, &arranging->steps.items[i], first);
    }
    for (size_t i = 0; i < old_count; i++)
        if (timeline->lanes.items[i].role == LANE_BOOT_OTHER)
            array_free(&timeline->lanes.items[i].boxes);
    arranging->steps.count = 0;
}

/* The main thread's steps are too close for labels, so the longest are repeated in other lanes. */
static void repeat_longest_steps(struct arranging *arranging)
{
    struct timeline *timeline = arranging->timeline;
    const uint32_t title = names_intern(&timeline->trace->labels, span_of("longest steps"));

    for (size_t i = 0; i < timeline->lanes.count; i++)
        if (timeline->lanes.items[i].role == LANE_BOOT_MAIN)
            gather_steps(arranging, &timeline->lanes.items[i], STEP_DEPTH, title);
    array_sort(&arranging->steps, compare_longest_first);
    for (size_t i = 0; i < arranging->steps.count && i < LONGEST_STEPS; i++) {
        struct lane_box box = *arranging->steps.items[i].box;
        struct lane lane = {LANE_THREAD, NONE, title, LANE_BOOT_REPEATED, .until = box.end};

        if (!is_long(arranging, &box))
            continue;
        box.depth = 0;
        box.flags |= BOX_REPEATED;
        array_push(&lane.boxes, box);
        array_push(&timeline->lanes, lane);
    }
}

void timeline_arrange_boots(struct timeline *timeline, const struct picture_style *style)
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
    repeat_longest_steps(&arranging);
    array_free(&arranging.steps);
}
