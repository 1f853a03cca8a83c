#include "common/base/diag.h"
#include "common/base/units.h"
#include "tools/ubt-path/walker.h"

enum {
    /* The threads of a process that is ended exit within this time of each other. */
    PROCESS_EXIT_MAX = 50 * MILLISECOND
};

static bool is_unknown(const struct walker *walker)
{
    return walker->position > walker->unknown_until;
}

/* The exit of a unit's process wakes systemd whether or not anything waits for that unit. */
static bool is_other_unit(const struct walker *walker, uint32_t task, uint32_t child)
{
    return task == walker->systemd && walker->units->has_ordering &&
           walker->tasks[child].unit != walker->tasks[task].unit;
}

/* The path may be in this task, back to its fork, or it may not. */
static void doubt_since_fork(struct walker *walker, uint32_t task)
{
    walker->unknown_until = min_u64(walker->unknown_until, walker->tasks[task].fork_position);
}

/* The top task has been through a stretch that is unknown, in which a child's exit may have woken
 * it. */
static void doubt_children(struct walker *walker, uint32_t task)
{
    const uint64_t end = walker->walked[task].position;

    for (uint32_t index = walker->tasks[task].last_child; index != NONE;
         index = walker->tasks[index].previous_sibling) {
        const struct task *child = &walker->tasks[index];
        const bool was_gone =
            walker->history->now.items[index].is_dead && child->last_position < walker->position;

        if (child->last_position <= end && !was_gone && !is_other_unit(walker, task, index))
            doubt_since_fork(walker, index);
    }
}

static bool never_sleeps_again(const struct walker *walker, uint32_t task)
{
    return walker->tasks[task].has_exited && walker->tasks[task].sleep_position <= walker->position;
}

static bool is_woken_to_die(const struct walker *walker, uint32_t task, uint32_t waker)
{
    const uint32_t leader = walker->tasks[task].leader;

    return walker->tasks[waker].leader == leader && never_sleeps_again(walker, task) &&
           never_sleeps_again(walker, waker) &&
           (waker == leader || walker->tasks[task].exit_time < walker->time + PROCESS_EXIT_MAX);
}

/* The top task's wait ends here, by a wake-up of another task. */
static void follow_waker(struct walker *walker, uint32_t task, uint32_t waker, uint8_t doubt)
{
    const struct tasks *tasks = &walker->history->tasks;
    const bool exits = walker->position >= walker->tasks[waker].exit_position;
    const bool guesses_cause =
        task == walker->systemd && (walker->trusts_waker || !walker->units->has_ordering);
    const bool is_descendant = (exits || guesses_cause) && tasks_is_descendant(tasks, waker, task);
    const bool ends_child = is_descendant && exits && !is_other_unit(walker, task, waker);

    if (is_unknown(walker)) {
        if (ends_child || (exits && walker->tasks[waker].has_lost_fork))
            doubt_since_fork(walker, waker);
    } else if (guesses_cause && is_descendant) {
        const bool is_own = exits && walker->tasks[waker].unit == walker->tasks[task].unit &&
                            walker->tasks[task].unit != NONE;
        const uint8_t guess = walker->units->has_ordering ? DOUBT_NO_ORDERING : DOUBT_NO_UNITS;

        walker->trusts_waker = false;
        walker_push(walker, (struct level){waker, is_own ? doubt : guess, false});
    } else if (ends_child || (exits && walker->tasks[waker].has_lost_fork)) {
        walker_push(walker, (struct level){waker, doubt, false});
    } else if (is_woken_to_die(walker, task, waker)) {
        walker_move_to(walker, waker);
    } else {
        walker_push(walker, (struct level){waker, doubt, true});
    }
}

/* The top task begins here. False if the path does too. */
static bool go_to_parent(struct walker *walker, uint32_t task)
{
    const uint32_t parent = walker->tasks[task].parent;

    if (parent == NONE) {
        if (walker->stack.count == 1)
            return false;
        walker_pop_to(walker, walker->stack.count - 1);
        return true;
    }
    walker_move_to(walker, parent);
    if (walker->tasks[task].unit != NONE && is_other_unit(walker, parent, task))
        walker_begin_handover(walker, handover_of_fork(walker->history, walker->units, task));
    return true;
}

static void take_gap(struct walker *walker)
{
    walker_end_step(walker);
    walker->gap_position = walker->position;
    walker->awaited_child = NONE;
    if (walker->handover_level > 0 && walker->handover_is_due)
        walker_hand_over(walker, walker->handover.likely);
    /* A wait that began before the gap may have ended in it. */
    for (size_t level = 1; level < walker->stack.count; level++)
        if (walker->stack.items[level].is_awaited)
            walker_pop_to(walker, level);
}

/* Makes the entry the stretch that its task is in. */
static void enter_stretch(struct walker *walker, const struct spool_entry *entry)
{
    struct walked_task *walked = &walker->walked[entry->subject];

    if (walked->state == STATE_RUNNING && walked->detail != NONE &&
        walker->running[walked->detail] == entry->subject) {
        walker_count_rival(walker, walked->detail);
        walker->running[walked->detail] = NONE;
    }
    if (entry->kind == STATE_RUNNING && entry->detail != NONE) {
        walker_count_rival(walker, entry->detail);
        walker->running[entry->detail] = entry->subject;
    }
    walked->position = walker->position;
    walked->state = entry->kind;
    walked->flags = entry->flags;
    walked->detail = entry->detail;
}

/* For a thread whose last wake-up was not seen, or that was busy and needed none. */
static bool dies_with_leader(const struct walker *walker, uint32_t leader)
{
    const uint32_t task = walker_top(walker)->task;

    return walker->tasks[task].leader == leader && walker->tasks[task].has_exited &&
           walker->tasks[task].exit_time < walker->time + PROCESS_EXIT_MAX && !is_unknown(walker);
}

/* For an entry of another task than the top one, which may bring that task to the top. */
static void consider_other_task(struct walker *walker, const struct spool_entry *entry)
{
    const uint32_t task = entry->subject;
    const uint32_t level = walker->walked[task].waiting_level;

    if (walker->handover_level > 0 && walker->handover_is_due &&
        (entry->kind == STATE_RUNNING || entry->kind == ENTRY_FORK) &&
        handover_admits(&walker->handover, walker->tasks, task)) {
        walker_hand_over(walker, task);
    } else if (level > 0) {
        walker_end_step(walker);
        walker_pop_to(walker, level);
    } else if (entry->flags & STRETCH_ENDS_AT_EXIT) {
        if (task == walker->awaited_child) {
            walker_end_step(walker);
            walker_push(walker, (struct level){task, DOUBT_NO_WAKER, false});
        } else if (task != walker_top(walker)->task && dies_with_leader(walker, task)) {
            walker_end_step(walker);
            walker_move_to(walker, task);
        }
    }
}

/* False if the path begins here. */
static bool take_entry(struct walker *walker, const struct spool_entry *entry)
{
    const uint32_t task = entry->subject;
    const bool was_on_path = task == walker_top(walker)->task || walker->walked[task].waiting_level;

    consider_other_task(walker, entry);
    if (task != walker_top(walker)->task) {
        enter_stretch(walker, entry);
        return true;
    }

    const bool was_known = walker_state(walker, task) != STATE_UNKNOWN;

    walker_end_step(walker);
    if (!was_known && was_on_path && walker->gap_position != UINT64_MAX)
        doubt_children(walker, task);
    enter_stretch(walker, entry);
    walker->awaited_child = NONE;
    if (entry->kind == ENTRY_FORK)
        return go_to_parent(walker, task);
    if (walker->handover_level == walker->stack.count && walker_take_idle_wait(walker, entry))
        return true;
    /* A task whose state a gap hid may have been running when it was woken. */
    if (entry->other == NONE || (!was_known && (entry->flags & STRETCH_SINCE_GAP)))
        return true;
    if (!(entry->flags & STRETCH_AFTER_EXIT))
        follow_waker(walker, task, entry->other, entry->flags & STRETCH_DOUBT);
    else if (is_unknown(walker))
        doubt_since_fork(walker, entry->other);
    else
        walker->awaited_child = entry->other;
    return true;
}

/* A moment of no task, such as a line of a log, is taken to be PID 1's unless only others ran. */
static struct level first_level(const struct walker *walker, struct goal goal)
{
    uint32_t task = map_get(&walker->history->tasks.by_tid, INIT_TID);

    if (goal.task != NONE)
        return (struct level){goal.task, DOUBT_NONE, false};
    if (goal.unit != NONE && task != NONE)
        return (struct level){task, DOUBT_NONE, false};
    for (size_t cpu = 0; cpu < walker->history->cpus.count; cpu++)
        if (walker->running[cpu] != NONE &&
            (task == NONE || walker->walked[task].state != STATE_RUNNING))
            task = walker->running[cpu];
    if (task == NONE)
        fail("no task was running at the path's end; choose another with --to or --process");
    return (struct level){task, DOUBT_NO_TASK, false};
}

/* Learns what every task is doing at the goal, and starts the path there. */
static void seek_goal(struct walker *walker, struct entry_spool_reader *reader, struct goal goal)
{
    const struct entry_spool *entries = &walker->history->entries;
    uint64_t left = entries->count;

    /* No rival is counted until the time moves. */
    array_push(&walker->stack, (struct level){0});
    for (; left > 0 && spool_at(reader, entries, left - 1)->time > goal.end; left--) {
        walker->position = left - 1;
        if (spool_at(reader, entries, left - 1)->kind == ENTRY_GAP)
            walker->gap_position = walker->position;
        else
            enter_stretch(walker, spool_at(reader, entries, left - 1));
    }
    walker->stack.count = 0;
    walker->position = left;
    walker_push(walker, first_level(walker, goal));
    if (goal.unit != NONE && walker_top(walker)->task == walker->systemd)
        walker_begin_handover(
            walker, handover_of_unit(walker->history, walker->units, walker->systemd, goal.unit));
}

/* False if the history or the goal's start came before the path's own beginning. */
static bool sweep(struct walker *walker, struct entry_spool_reader *reader)
{
    while (walker->position > 0) {
        const struct spool_entry *entry =
            spool_at(reader, &walker->history->entries, --walker->position);

        if (walker->handover_level > 0 && !walker->handover_is_due &&
            entry->time <= walker->handover.time)
            walker_reach_handover(walker);
        if (entry->time < walker->path.start)
            return false;
        walker->time = entry->time;
        if (walker->position == walker->unknown_until)
            walker_end_step(walker);
        if (entry->kind == ENTRY_GAP)
            take_gap(walker);
        else if (!take_entry(walker, entry))
            return true;
    }
    return false;
}

struct path walk_back(const struct history *history, const struct units *units, struct goal goal,
                      struct output *scratch)
{
    struct walker walker = {
        .history = history,
        .tasks = history->tasks.list.items,
        .units = units,
        .path = {goal.start, goal.end, goal.is_open ? BOUND_OPEN : BOUND_NONE, spool_in(scratch)},
        .walked = allocate(history->tasks.list.count, sizeof *walker.walked),
        .running = allocate(history->cpus.count, sizeof *walker.running),
        .time = goal.end,
        .step_end = goal.end,
        .counted_to = goal.end,
        .gap_position = UINT64_MAX,
        .systemd = walker_find_systemd(history, units),
    };
    struct entry_spool_reader reader = {0};

    for (size_t cpu = 0; cpu < history->cpus.count; cpu++)
        walker.running[cpu] = NONE;
    seek_goal(&walker, &reader, goal);
    if (!sweep(&walker, &reader)) {
        /* What a task did before its first event is not part of the trace. */
        if (goal.has_start || history->gap_position > 0 ||
            walker_state(&walker, walker_top(&walker)->task) != STATE_UNKNOWN) {
            walker.time = goal.start;
            walker_end_step(&walker);
        }
        if (!goal.has_start && !goal.is_open)
            walker.path.bound = BOUND_NO_ENTRY;
    }
    walker.path.start = walker.step_end;
    walker_pop_to(&walker, 0);
    array_free(&reader.entries);
    array_free(&walker.lookahead.entries);
    array_free(&walker.stack);
    array_free(&walker.rivals);
    free(walker.running);
    free(walker.walked);
    return walker.path;
}
