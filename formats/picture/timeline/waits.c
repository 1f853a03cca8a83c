#include "common/base/sorted.h"
#include "formats/picture/timeline/timeline.h"

enum {
    KEPT_WAITS = 1 << 14,
    WAIT_ROWS = 3, /* of each CPU */
};

/* A wait that has a place in a row. */
struct placed_wait {
    uint64_t start;
    const struct timeline_wait *wait;
};

struct wait_row {
    ARRAY(struct placed_wait) waits; /* in time order */
};

static int compare_longest_wait_first(const void *first, const void *second)
{
    const struct timeline_wait *a = first, *b = second;

    if (a->length != b->length)
        return compare_u64(b->length, a->length);
    if (a->start != b->start)
        return compare_u64(a->start, b->start);
    return compare_u64(pair_key(a->section, a->tid), pair_key(b->section, b->tid));
}

static void leave_out(struct timeline_waits *waits, uint64_t length)
{
    waits->left_out++;
    waits->longest_left_out = max_u64(waits->longest_left_out, length);
}

static void keep_longest(struct timeline_waits *waits)
{
    array_sort(&waits->list, compare_longest_wait_first);
    for (; waits->list.count > KEPT_WAITS; waits->list.count--) {
        waits->least = array_last(&waits->list)->length;
        leave_out(waits, waits->least);
    }
}

void timeline_waits_add(struct timeline *timeline, const struct schedule_interval *wait)
{
    const struct schedule *schedule = &timeline->schedule;
    const struct schedule_task *task = &schedule->tasks.items[wait->task];
    struct timeline_waits *waits = &timeline->waits;
    const uint64_t start = timeline_time(timeline, wait->start);
    const uint64_t length = timeline_time(timeline, wait->end) - start;

    if (length == 0)
        return;
    if (length <= waits->least) {
        leave_out(waits, length);
        return;
    }
    array_push(&waits->list, (struct timeline_wait){
                                 start, length, task->comm, task->tid,
                                 wait->cpu == NONE ? NONE : schedule->cpus.items[wait->cpu].number,
                                 timeline_section(timeline), task->cause == WAIT_WAKING});
    if (waits->list.count == (size_t)2 * KEPT_WAITS)
        keep_longest(waits);
}

void timeline_waits_end_part(struct timeline *timeline)
{
    struct timeline_waits *waits = &timeline->waits;
    size_t kept = 0;

    for (size_t i = 0; i < waits->list.count; i++) {
        if (!waits->list.items[i].is_waking || !timeline->schedule.has_wakeups) {
            waits->list.items[kept] = waits->list.items[i];
            waits->list.items[kept++].is_waking = false;
        }
    }
    waits->list.count = kept;
}

/* False if another wait is in the way. */
static bool put_in_row(struct wait_row *row, const struct timeline_wait *wait)
{
    const size_t index = sorted_count_up_to(row->waits.items, row->waits.count, start, wait->start);
    const struct timeline_wait *before = index > 0 ? row->waits.items[index - 1].wait : NULL;

    if ((before && before->start + before->length > wait->start) ||
        (index < row->waits.count && row->waits.items[index].start < wait->start + wait->length))
        return false;
    array_extend(&row->waits, row->waits.count + 1);
    memmove(&row->waits.items[index + 1], &row->waits.items[index],
            (row->waits.count - 1 - index) * sizeof *row->waits.items);
    row->waits.items[index] = (struct placed_wait){wait->start, wait};
    return true;
}

static void add_wait_lane(struct timeline *timeline, const struct wait_row *row)
{
    const struct timeline_wait *first = row->waits.items[0].wait;
    struct lane lane = {LANE_WAITS, first->cpu, .comm = NONE, .section = first->section};

    for (size_t i = 0; i < row->waits.count; i++) {
        const struct timeline_wait *wait = row->waits.items[i].wait;
        struct lane_box box = lane_box_of(wait->start, wait->start + wait->length, wait->comm);

        box.tid = wait->tid;
        box.state = BOX_RUNNABLE;
        array_push(&lane.boxes, box);
        lane.until = box.end;
    }
    array_push(&timeline->lanes, lane);
}

void timeline_waits_place(struct timeline *timeline)
{
    struct timeline_waits *waits = &timeline->waits;
    ARRAY(struct wait_row) rows = {0};
    struct map first_rows = {0}; /* by section and CPU */

    keep_longest(waits);
    for (size_t i = 0; i < waits->list.count && !timeline->options.shows_tasks; i++) {
        const struct timeline_wait *wait = &waits->list.items[i];
        size_t row = map_find_or_add(&first_rows, pair_key(wait->section, wait->cpu), rows.count);
        const size_t end = row + WAIT_ROWS;

        array_extend(&rows, end);
        while (row < end && !put_in_row(&rows.items[row], wait))
            row++;
        if (row == end)
            leave_out(waits, wait->length);
    }
    for (size_t i = 0; i < rows.count; i++) {
        if (rows.items[i].waits.count > 0)
            add_wait_lane(timeline, &rows.items[i]);
        array_free(&rows.items[i].waits);
    }
    array_free(&rows);
    map_free(&first_rows);
}
