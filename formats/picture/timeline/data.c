/*
 * The lanes as the page's data, which lanes.js reads. The numbers are the counts of lanes and of
 * boxes, and then each lane, followed by its boxes with outer ones first:
 *
 *     kind; role; section; title; first row; count of boxes;
 *         [for a task: name; tid; indent; whether it is on a path]
 *     name; row in the lane; flags; start, less the one before; duration;
 *         [count; busy; and for a task, running; runnable]  [inner]  [state]  [tid]  [detail]
 *
 * A title, name or detail is 0 if there is none, and otherwise one more than its number.
 */
#include "formats/picture/page/data.h"
#include "formats/picture/timeline/parts.h"

/* Beside those of enum box_flag. */
enum {
    HAS_COUNT = 128,
    HAS_STATE = 256,
    HAS_TID = 512,
    HAS_INNER = 1024,
    HAS_DETAIL = 2048,
};

static void put_name(struct picture_data *data, uint32_t label)
{
    picture_put_number(data, label == NONE ? 0 : data->name_of[label] + 1);
}

/* What follows a box's duration. */
static void put_extras(struct picture_data *data, const struct lane *lane,
                       const struct lane_box *box)
{
    if (box->count > 1) {
        picture_put_number(data, box->count);
        picture_put_number(data, box->busy);
    }
    if (box->count > 1 && lane->kind == LANE_TASK) {
        picture_put_number(data, box->running);
        picture_put_number(data, box->runnable);
    }
    if (box->inner > 0)
        picture_put_number(data, box->inner);
    if (box->state != BOX_STATELESS)
        picture_put_number(data, box->state);
    if (box->tid != NONE)
        picture_put_number(data, box->tid);
    if (box->detail != NONE)
        put_name(data, box->detail);
}

static unsigned flags_of(const struct lane_box *box)
{
    return box->flags | (box->count > 1 ? HAS_COUNT : 0U) | (box->inner > 0 ? HAS_INNER : 0U) |
           (box->state != BOX_STATELESS ? HAS_STATE : 0U) | (box->tid != NONE ? HAS_TID : 0U) |
           (box->detail != NONE ? HAS_DETAIL : 0U);
}

static void put_lane(struct picture_data *data, const struct shown_lane *shown, uint64_t origin)
{
    const struct lane *lane = shown->lane;
    uint64_t previous = origin;

    picture_put_number(data, lane->kind);
    picture_put_number(data, lane->role);
    picture_put_number(data, lane->section);
    put_name(data, shown->title);
    picture_put_number(data, shown->first_row);
    picture_put_number(data, lane->boxes.count);
    if (lane->kind == LANE_TASK) {
        put_name(data, lane->comm);
        picture_put_number(data, lane->number);
        picture_put_number(data, min_u64(lane->indent, MOST_INDENT));
        picture_put_number(data, lane->is_on_path);
    }
    for (size_t i = 0; i < lane->boxes.count; i++) {
        const struct lane_box *box = &lane->boxes.items[shown->order[i]];

        put_name(data, box->label);
        picture_put_number(data, timeline_row(shown, box, i) - shown->first_row);
        picture_put_number(data, flags_of(box));
        picture_put_number(data, box->start - previous);
        picture_put_number(data, box->end - box->start);
        put_extras(data, lane, box);
        previous = box->start;
    }
}

static void use_label(struct picture_data *data, const struct timeline *timeline, uint32_t label)
{
    if (label != NONE)
        picture_use_label(data, label, timeline_palette(timeline, label));
}

void timeline_put_data(const struct picture_page *page, const struct timeline_layout *layout)
{
    struct picture_data data = picture_begin_data(page, &layout->trace->labels);
    const struct shown_lane *lanes = layout->lanes.items;
    size_t boxes = 0;

    picture_set_number(&data, "origin", layout->origin);
    picture_set_number(&data, "extent", layout->extent);
    picture_set_number(&data, "waits-left-out", layout->timeline->waits.left_out);
    picture_set_number(&data, "rows", layout->rows);
    for (size_t i = 0; i < layout->lanes.count; i++) {
        const struct lane *lane = lanes[i].lane;

        boxes += lane->boxes.count;
        use_label(&data, layout->timeline, lanes[i].title);
        use_label(&data, layout->timeline, lane->kind == LANE_TASK ? lane->comm : NONE);
        for (size_t j = 0; j < lane->boxes.count; j++) {
            use_label(&data, layout->timeline, lane->boxes.items[j].label);
            use_label(&data, layout->timeline, lane->boxes.items[j].detail);
        }
    }
    picture_put_names(&data);
    picture_put_number(&data, layout->lanes.count);
    picture_put_number(&data, boxes);
    for (size_t i = 0; i < layout->lanes.count; i++)
        put_lane(&data, &lanes[i], layout->origin);
    picture_end_data(&data);
}
