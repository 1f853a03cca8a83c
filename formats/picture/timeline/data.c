/*
 * The lanes as the page's data, which lanes.js reads. The numbers are the counts of lanes and of
 * boxes, and then each lane, followed by its boxes with outer ones first:
 *
 *     kind; title; first row; count of boxes
 *     name; row in the lane; flags; start, less the one before; duration;
 *         [count; busy]  [inner]  [tid, which a run always has]
 *
 * A title, name or tid is 0 if there is none, and otherwise one more than its number.
 */
#include "formats/picture/page/data.h"
#include "formats/picture/timeline/parts.h"

/* Beside those of enum box_flag. */
enum {
    HAS_COUNT = 64,
    HAS_INNER = 128,
};

static void put_name(struct picture_data *data, uint32_t label)
{
    picture_put_number(data, label == NONE ? 0 : data->name_of[label] + 1);
}

static void put_lane(struct picture_data *data, const struct shown_lane *shown, uint64_t origin)
{
    const struct lane *lane = shown->lane;
    uint64_t previous = origin;

    picture_put_number(data, lane->kind);
    put_name(data, shown->title);
    picture_put_number(data, shown->first_row);
    picture_put_number(data, lane->boxes.count);
    for (size_t i = 0; i < lane->boxes.count; i++) {
        const struct lane_box *box = &lane->boxes.items[shown->order[i]];

        put_name(data, box->label);
        picture_put_number(data, timeline_row(shown, box, i) - shown->first_row);
        picture_put_number(data, box->flags | (box->count > 1 ? HAS_COUNT : 0U) |
                                     (box->inner > 0 ? HAS_INNER : 0U));
        picture_put_number(data, box->start - previous);
        picture_put_number(data, box->end - box->start);
        if (box->count > 1) {
            picture_put_number(data, box->count);
            picture_put_number(data, box->busy);
        }
        if (box->inner > 0)
            picture_put_number(data, box->inner);
        if (lane->kind == LANE_CPU)
            picture_put_number(data, (uint32_t)(box->tid + 1));
        previous = box->start;
    }
}

void timeline_put_data(const struct picture_page *page, const struct timeline_layout *layout)
{
    struct picture_data data = picture_begin_data(page, &layout->trace->labels);
    const struct shown_lane *lanes = layout->lanes.items;
    size_t boxes = 0;

    picture_set_number(&data, "origin", layout->origin);
    picture_set_number(&data, "extent", layout->extent);
    picture_set_number(&data, "rows", layout->rows);
    for (size_t i = 0; i < layout->lanes.count; i++) {
        const struct lane *lane = lanes[i].lane;

        boxes += lane->boxes.count;
        if (lanes[i].title != NONE)
            picture_use_label(&data, lanes[i].title,
                              timeline_palette(layout->timeline, lanes[i].title));
        for (size_t j = 0; j < lane->boxes.count; j++)
            if (lane->boxes.items[j].label != NONE)
                picture_use_label(&data, lane->boxes.items[j].label,
                                  timeline_palette(layout->timeline, lane->boxes.items[j].label));
    }
    picture_put_names(&data);
    picture_put_number(&data, layout->lanes.count);
    picture_put_number(&data, boxes);
    for (size_t i = 0; i < layout->lanes.count; i++)
        put_lane(&data, &lanes[i], layout->origin);
    picture_end_data(&data);
}
