#include "common/base/sorted.h"
#include "formats/picture/timeline/timeline.h"

static struct timeline_task *task_at(struct timeline *timeline, uint32_t index)
{
    array_extend(&timeline->tasks.list, (size_t)index + 1);
    return &timeline->tasks.list.items[index];
}

/* The lane of a task that is older than the trace starts with it, and is unknown at first. */
static struct lane *task_lane(struct timeline *timeline, uint32_t index, uint64_t first_time)
{
    struct timeline_task *task = task_at(timeline, index);

    if (task->lane == 0) {
        task->lane =
            timeline_add_lane(timeline, LANE_TASK, timeline->schedule.tasks.items[index].tid) + 1;
        array_last(&timeline->lanes)->until =
            timeline_time(timeline, task->was_forked ? first_time : 0);
    }
    return &timeline->lanes.items[task->lane - 1];
}

/* Completes a box that has its state. Time between two states is unknown. */
static void add_state(struct timeline *timeline, const struct schedule_interval *interval,
                      struct lane_box box)
{
    struct lane *lane = task_lane(timeline, interval->task, interval->start);

    box.start = max_u64(timeline_time(timeline, interval->start), lane->until);
    box.end = timeline_time(timeline, interval->end);
    if (box.end <= box.start)
        return;
    box.busy = box.end - box.start;
    box.running = box.state == BOX_RUNNING ? box.busy : 0;
    box.runnable = box.state == BOX_RUNNABLE ? box.busy : 0;
    timeline_add_unknown_until(timeline, lane, box.start);
    timeline_add_box(timeline, lane, box);
}

static struct lane_box box_in_state(enum box_state state)
{
    struct lane_box box = lane_box_of(0, 0, NONE);

    box.state = (uint8_t)state;
    return box;
}

/* For a task that is off the CPU and not runnable, with what woke it if that was seen. */
static struct lane_box sleep_box(struct timeline *timeline, const struct schedule_task *task)
{
    const bool sleeps = task->left_as == LEAVES_SLEEPING || task->left_as == LEAVES_IDLE;
    struct lane_box box =
        box_in_state(sleeps                                    ? BOX_SLEEPING
                     : task->left_as == LEAVES_UNINTERRUPTIBLE ? BOX_UNINTERRUPTIBLE
                                                               : BOX_BLOCKED);

    if (!schedule_is_waiting(&timeline->schedule, task))
        return box;
    if (task->waker.thread != NONE) {
        box.tid = trace_thread(timeline->trace, task->waker.thread)->tid;
        box.detail = schedule_waker_name(&timeline->schedule, task->waker.thread);
    } else if (task->waker.context >= CONTEXT_SOFTIRQ) {
        box.detail = names_intern(
            &timeline->trace->labels,
            span_of(task->waker.context == CONTEXT_SOFTIRQ ? "a softirq" : "an interrupt"));
    }
    return box;
}

void timeline_tasks_take_run(struct timeline *timeline, const struct schedule_interval *run)
{
    if (run->task != SCHEDULE_IDLE)
        add_state(timeline, run, box_in_state(BOX_RUNNING));
}

void timeline_tasks_take_wait(struct timeline *timeline, const struct schedule_interval *wait)
{
    add_state(timeline, wait, box_in_state(BOX_RUNNABLE));
}

void timeline_tasks_take_sleep(struct timeline *timeline, const struct schedule_interval *sleep)
{
    add_state(timeline, sleep, sleep_box(timeline, &timeline->schedule.tasks.items[sleep->task]));
}

/* A parent is older than its child, so the tree has no cycle. */
static void take_fork(struct timeline *timeline, uint32_t parent, uint32_t child)
{
    if (child == NONE || child == SCHEDULE_IDLE || task_at(timeline, child)->was_forked)
        return;
    task_at(timeline, child)->was_forked = true;
    if (parent != SCHEDULE_IDLE && parent < child)
        task_at(timeline, child)->parent = parent + 1;
}

static void take_exec(struct timeline *timeline, uint32_t index, const struct event *event)
{
    const struct event_type *type = &timeline->trace->part.types.items[event->type];
    const uint32_t field = event_type_field(type, "filename");

    if (index == NONE || field == NONE || type->fields[field].kind != FIELD_TEXT)
        return;

    const struct span name = span_basename(value_span(event->values[field]));

    task_at(timeline, index)->program = names_intern(&timeline->trace->labels, name) + 1;
}

void timeline_tasks_take_event(struct timeline *timeline, const struct event *event)
{
    const struct schedule *schedule = &timeline->schedule;
    const struct schedule_type *type = &schedule->types.items[event->type];

    if (type->role != ROLE_FORK && type->role != ROLE_WAKEUP_NEW && type->role != ROLE_EXEC)
        return;

    const uint32_t own =
        map_get(&schedule->by_tid, trace_thread(timeline->trace, event->thread)->tid);

    if (type->role == ROLE_EXEC)
        take_exec(timeline, own, event);
    else
        take_fork(timeline, own, map_get(&schedule->by_tid, schedule_id(event, type->tid)));
}

/* A state that has not ended lasts at least until the scheduler's last event. */
static void add_last_states(struct timeline *timeline, uint32_t index)
{
    const struct schedule *schedule = &timeline->schedule;
    const struct schedule_task *task = &schedule->tasks.items[index];
    const bool waits = schedule_is_waiting(schedule, task) && !task->woken_early;
    const uint64_t ready = waits ? task->ready.time : schedule->now.time;

    if (task->has_exited || task->left_as == LEAVES_DEAD)
        return;
    if (schedule_is_off_cpu(schedule, task) && !task->lost_wakeup && !task->woken_early) {
        struct lane_box asleep = sleep_box(timeline, task), runnable = box_in_state(BOX_RUNNABLE);

        (waits ? &runnable : &asleep)->flags = BOX_LOWER_BOUND | BOX_END_MADE_UP;
        add_state(timeline, &(struct schedule_interval){task->since.time, ready, index, NONE},
                  asleep);
        add_state(timeline, &(struct schedule_interval){ready, schedule->now.time, index, NONE},
                  runnable);
    }
    if (task_at(timeline, index)->lane > 0)
        timeline_add_unknown_until(timeline, task_lane(timeline, index, 0),
                                   timeline_time(timeline, timeline->trace->part.end));
}

/* The kernel cuts a name to 15 bytes, and the program's file has the rest. */
static uint32_t name_of_task(struct timeline *timeline, uint32_t index)
{
    const uint32_t comm = timeline->schedule.tasks.items[index].comm;
    const uint32_t program = task_at(timeline, index)->program - 1;

    if (comm == NONE || program == NONE)
        return comm == NONE ? program : comm;

    const struct span cut = trace_label(timeline->trace, comm),
                      whole = trace_label(timeline->trace, program);

    return cut.length == 15 && whole.length > cut.length &&
                   span_equal(cut, (struct span){whole.data, cut.length})
               ? program
               : comm;
}

/* A thread whose fork was not seen goes under its process's main thread, if that is a root. */
static uint32_t parent_of(struct timeline *timeline, uint32_t index)
{
    const struct schedule *schedule = &timeline->schedule;
    const struct schedule_task *task = &schedule->tasks.items[index];
    const uint32_t leader = task->pid == task->tid ? NONE : map_get(&schedule->by_tid, task->pid);

    if (task_at(timeline, index)->parent > 0)
        return task_at(timeline, index)->parent - 1;
    return leader != NONE && schedule->tasks.items[leader].pid == task->pid &&
                   task_at(timeline, leader)->parent == 0
               ? leader
               : SCHEDULE_IDLE;
}

struct fork_node {
    uint32_t parent, first_child, next_sibling; /* the idle task is the root, and stands for none */
};

/* Siblings that are older than the trace come by tid, and then the others as they were forked. */
static struct fork_node *make_tree(struct timeline *timeline)
{
    const struct schedule *schedule = &timeline->schedule;
    struct fork_node *nodes = allocate(schedule->tasks.count, sizeof *nodes);
    ARRAY(uint64_t) order = {0};

    for (uint32_t i = 1; i < schedule->tasks.count; i++)
        array_push(
            &order,
            pair_key(task_at(timeline, i)->was_forked ? NONE : schedule->tasks.items[i].tid, i));
    array_sort(&order, compare_u64_items);
    for (size_t i = order.count; i-- > 0;) {
        const uint32_t index = (uint32_t)order.items[i], parent = parent_of(timeline, index);

        nodes[index].parent = parent;
        nodes[index].next_sibling = nodes[parent].first_child;
        nodes[parent].first_child = index;
    }
    array_free(&order);
    return nodes;
}

static void place_lanes(struct timeline *timeline)
{
    struct fork_node *nodes = make_tree(timeline);
    uint32_t depth = 0;

    for (uint32_t index = nodes[SCHEDULE_IDLE].first_child; index != SCHEDULE_IDLE;) {
        if (task_at(timeline, index)->lane > 0) {
            struct lane *lane = task_lane(timeline, index, 0);

            lane->comm = name_of_task(timeline, index);
            lane->place = timeline->tasks.placed++;
            lane->indent = depth;
        }
        if (nodes[index].first_child != SCHEDULE_IDLE) {
            index = nodes[index].first_child;
            depth++;
            continue;
        }
        for (; depth > 0 && nodes[index].next_sibling == SCHEDULE_IDLE; depth--)
            index = nodes[index].parent;
        index = nodes[index].next_sibling;
    }
    free(nodes);
}

void timeline_tasks_end_part(struct timeline *timeline)
{
    for (uint32_t i = 1; i < timeline->schedule.tasks.count; i++)
        add_last_states(timeline, i);
    place_lanes(timeline);
    timeline->tasks.list.count = 0;
}
