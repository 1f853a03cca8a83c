/* The walk while it is in PID 1, going back from a unit's fork to what made systemd start it. */
#include "tools/ubt-path/walker.h"

uint32_t walker_find_systemd(const struct history *history, const struct units *units)
{
    const uint32_t init = map_get(&history->tasks.by_tid, INIT_TID);

    return init != NONE &&
                   (units->list.count > 0 ||
                    span_is(program_name(tasks_program(&history->tasks, init), history->trace),
                            "systemd"))
               ? init
               : NONE;
}

void walker_begin_handover(struct walker *walker, struct handover handover)
{
    if (walker->handover_level > 0)
        return;
    walker->handover = handover;
    walker->handover_level = walker->stack.count;
    walker->handover_is_due = false;
}

void walker_hand_over(struct walker *walker, uint32_t task)
{
    walker_end_step(walker);
    walker_pop_to(walker, walker->handover_level);
    walker_move_to(walker, task);
}

/* The task of the handover that is on a CPU, or NONE. */
static uint32_t find_running(const struct walker *walker)
{
    uint32_t found = NONE;

    for (size_t cpu = 0; cpu < walker->history->cpus.count; cpu++) {
        const uint32_t task = walker->running[cpu];

        if (task != NONE && handover_admits(&walker->handover, walker->tasks, task) &&
            (found == NONE || task == walker->handover.likely))
            found = task;
    }
    return found;
}

static bool is_main_thread_of_unit(const struct walker *walker, uint32_t task)
{
    return task != NONE && handover_admits(&walker->handover, walker->tasks, task) &&
           tasks_program(&walker->history->tasks, task)->file != NONE;
}

/*
 * The task that said that the unit was ready is the one that ended PID 1's last sleep. If another
 * unit's did, it is the last main thread to run since: other threads may run all the time. Or NONE.
 */
static uint32_t find_notifier(struct walker *walker)
{
    const uint64_t first = walker->tasks[walker->handover.likely].fork_position;
    const uint32_t running = find_running(walker);
    uint32_t last = is_main_thread_of_unit(walker, running) ? running : NONE;

    for (uint64_t position = walker->position; position > first; position--) {
        const struct spool_entry *entry =
            spool_at(&walker->lookahead, &walker->history->entries, position);

        if (entry->kind == ENTRY_GAP)
            return NONE;
        if (entry->subject == walker->systemd && entry->kind == STATE_SLEEP)
            return entry->other != NONE &&
                           handover_admits(&walker->handover, walker->tasks, entry->other)
                       ? entry->other
                       : last;
        if (last == NONE && entry->kind == STATE_RUNNING &&
            is_main_thread_of_unit(walker, entry->subject))
            last = entry->subject;
    }
    return last;
}

void walker_reach_handover(struct walker *walker)
{
    struct handover *handover = &walker->handover;

    walker->time = min_u64(walker->time, max_u64(handover->time, walker->path.start));
    walker->handover_is_due = true;
    if (handover->unit == NONE) {
        walker->trusts_waker = handover->is_unexplained;
        walker->handover_level = 0;
        return;
    }
    if (handover->process == NONE)
        handover->task = find_notifier(walker);

    const uint32_t running = find_running(walker);

    if (running != NONE)
        walker_hand_over(walker, running);
}

/*
 * systemd does not sleep while it has a job that can run. So if it slept after the cause was ready,
 * its last wake-up made it start the unit: a timer, a path, a command, or a unit that was not
 * saved.
 */
bool walker_take_idle_wait(struct walker *walker, const struct spool_entry *entry)
{
    struct handover *handover = &walker->handover;
    const uint32_t waker = entry->other, own_unit = walker->tasks[entry->subject].unit;
    /* A unit's stamp may be early on the trace's clock. */
    const bool is_after_cause = entry->time > handover->time + STAMP_DELAY_MAX;

    if (walker->handover_is_due || walker_state(walker, entry->subject) != STATE_SLEEP)
        return false;
    if (waker == NONE) {
        handover->waits_for_timer |= is_after_cause;
        return false;
    }
    if (!is_after_cause && handover_admits(handover, walker->tasks, waker)) {
        walker_hand_over(walker, waker);
        return true;
    }
    if (!tasks_is_descendant(&walker->history->tasks, waker, entry->subject) ||
        (own_unit != NONE && walker->tasks[waker].unit == own_unit))
        return false;
    if (handover->waits_for_timer) {
        walker->walked[entry->subject].flags = DOUBT_NO_ORDERING;
        return true;
    }
    if (is_after_cause) {
        walker->handover_level = 0;
        walker->trusts_waker = true;
    }
    return false;
}
