#include "formats/picture/timeline/lane.h"

#include "common/base/sorted.h"

static bool is_short(const struct lane_box *box, uint64_t resolution)
{
    return box->count > 1 || box->end - box->start < resolution;
}

static void merge(struct lane_box *into, const struct lane_box *box)
{
    into->end = box->end;
    into->count += box->count;
    into->inner += box->inner;
    into->busy += box->busy;
    into->unknown += box->unknown;
    into->label = into->label == box->label ? box->label : NONE;
    into->tid = into->tid == box->tid ? box->tid : NONE;
    into->flags = (uint8_t)((into->unknown > into->busy ? BOX_UNKNOWN : 0) |
                            ((into->flags | box->flags) & (BOX_LOWER_BOUND | BOX_FAILED)));
}

ptrdiff_t lane_add(struct lane *lane, struct lane_box box, uint64_t resolution)
{
    const size_t before = lane->boxes.count;

    if (is_short(&box, resolution)) {
        for (; lane->boxes.count > 0 && array_last(&lane->boxes)->depth > box.depth;
             lane->boxes.count--)
            box.inner += array_last(&lane->boxes)->count + array_last(&lane->boxes)->inner;

        struct lane_box *last = lane->boxes.count > 0 ? array_last(&lane->boxes) : NULL;

        if (last && last->depth == box.depth && is_short(last, resolution) &&
            box.start - last->end < resolution) {
            merge(last, &box);
            return (ptrdiff_t)lane->boxes.count - (ptrdiff_t)before;
        }
    }
    array_push(&lane->boxes, box);
    return (ptrdiff_t)lane->boxes.count - (ptrdiff_t)before;
}

struct lane lane_coarsened(const struct lane *lane, uint64_t resolution)
{
    struct lane copy = *lane;

    copy.boxes.items = NULL;
    copy.boxes.count = copy.boxes.capacity = 0;
    for (size_t i = 0; i < lane->boxes.count; i++)
        lane_add(&copy, lane->boxes.items[i], resolution);
    return copy;
}

uint32_t *lane_outer_first(const struct lane *lane)
{
    const struct lane_box *boxes = lane->boxes.items;
    uint32_t *order = allocate(lane->boxes.count, sizeof *order);
    ARRAY(uint64_t) keys = {0}; /* the first box inside each, and then its own index backwards */

    for (uint32_t i = 0; i < lane->boxes.count; i++) {
        uint32_t first = i;

        while (first > 0 && boxes[first - 1].depth > boxes[i].depth)
            first = (uint32_t)(keys.items[first - 1] >> 32);
        array_push(&keys, pair_key(first, ~i));
    }
    array_sort(&keys, compare_u64_items);
    for (size_t i = 0; i < keys.count; i++)
        order[i] = ~(uint32_t)keys.items[i];
    array_free(&keys);
    return order;
}
