#include "formats/picture/timeline/lane.h"

#include "common/base/sorted.h"

/* A task's merged box stops growing, so that its lane still shows when it was in which state. */
static bool is_short(const struct lane *lane, const struct lane_box *box, uint64_t resolution)
{
    return (box->count > 1 && lane->kind != LANE_TASK) || box->end - box->start < resolution;
}

/* Of two merged states. The ways of being off the CPU count as one, named after the longer box. */
static uint8_t longest_state(const struct lane_box *merged, const struct lane_box *last)
{
    const uint64_t off = merged->busy - merged->running - merged->runnable;

    if (off <= max_u64(merged->running, merged->runnable))
        return merged->running >= merged->runnable ? BOX_RUNNING : BOX_RUNNABLE;
    if (last->state >= BOX_SLEEPING &&
        (merged->state < BOX_SLEEPING || 2 * (last->busy - last->running - last->runnable) > off))
        return last->state;
    return merged->state >= BOX_SLEEPING ? merged->state : BOX_BLOCKED;
}

static void merge(const struct lane *lane, struct lane_box *into, const struct lane_box *box)
{
    into->end = box->end;
    into->count += box->count;
    into->inner += box->inner;
    into->busy += box->busy;
    into->unknown += box->unknown;
    into->running += box->running;
    into->runnable += box->runnable;
    into->label = into->label == box->label ? box->label : NONE;
    into->tid = into->tid == box->tid && lane->kind != LANE_TASK ? box->tid : NONE;
    into->detail = NONE;
    into->flags = (uint8_t)((into->unknown > into->busy ? BOX_UNKNOWN : 0) |
                            ((into->flags | box->flags) & (BOX_LOWER_BOUND | BOX_FAILED)) |
                            (into->flags & box->flags & BOX_ON_PATH));
    if (lane->kind == LANE_TASK)
        into->state = longest_state(into, box);
    else if (into->state != box->state)
        into->state = BOX_STATELESS;
}

ptrdiff_t lane_add(struct lane *lane, struct lane_box box, uint64_t resolution)
{
    const size_t before = lane->boxes.count;

    if (is_short(lane, &box, resolution)) {
        for (; lane->boxes.count > 0 && array_last(&lane->boxes)->depth > box.depth;
             lane->boxes.count--)
            box.inner += array_last(&lane->boxes)->count + array_last(&lane->boxes)->inner;

        struct lane_box *last = lane->boxes.count > 0 ? array_last(&lane->boxes) : NULL;

        if (last && last->depth == box.depth && is_short(lane, last, resolution) &&
            box.start - last->end < resolution) {
            merge(lane, last, &box);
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
