#include "tools/ubt-path/handover.h"

#include "common/base/diag.h"
#include "common/base/units.h"

enum {
    /* A fork this long before a unit's start belongs to an earlier activation. */
    FORK_TO_START_MAX = 1000 * MILLISECOND
};

static bool is_of_activation(const struct task *task, const struct unit *unit)
{
    return task->fork_time + FORK_TO_START_MAX >= unit->start;
}

/*
 * Looks among `child` and the children of PID 1 before it for the unit's latest process. If that
 * had exited, it is what systemd waited for. Otherwise any of the unit's tasks may have told it.
 */
static bool find_process(const struct history *history, const struct unit *unit, uint32_t child,
                         struct handover *handover)
{
    const struct task *tasks = history->tasks.list.items;
    const uint32_t label = names_find(&history->trace->labels, unit->name);

    for (; label != NONE && child != NONE; child = tasks[child].previous_sibling) {
        if (tasks[child].unit != label || tasks[child].fork_time > handover->time)
            continue;
        handover->unit = label;
        handover->likely = child;
        if (tasks[child].has_exited && tasks[child].exit_time <= handover->time)
            handover->process = child;
        return true;
    }
    return false;
}

/* Targets and sockets have no processes, so the search goes on through their own ordering. */
struct handover handover_of_unit(const struct history *history, const struct units *units,
                                 uint32_t init, uint32_t unit)
{
    const struct task *tasks = history->tasks.list.items;
    struct handover handover = {0, NONE, NONE, NONE, NONE, false, false};

    for (size_t left = units->list.count; unit != NONE && left > 0; left--) {
        const struct unit *cause = &units->list.items[unit];

        handover.time = cause->ready;

        struct handover own = handover;

        if (find_process(history, cause, tasks[init].last_child, &own) &&
            is_of_activation(&tasks[own.likely], cause))
            return own;
        /* udev tells systemd of a device. */
        handover.is_unexplained = !cause->has_ordering || span_ends_with(cause->name, ".device");
        if (handover.is_unexplained)
            return handover;
        unit = units_cause(units, unit);
    }
    if (unit != NONE)
        fail("the ordering of the units has a cycle through %.*s; systemd-analyze verify shows it; "
             "break it, and save systemctl show again",
             SPAN_ARGS(units->list.items[unit].name));
    return handover;
}

struct handover handover_of_fork(const struct history *history, const struct units *units,
                                 uint32_t child)
{
    const struct task *task = &history->tasks.list.items[child];
    const uint32_t index = units_find(units, trace_label(history->trace, task->unit));
    const struct unit *unit = index == NONE ? NULL : &units->list.items[index];
    struct handover handover = {task->fork_time, NONE, NONE, NONE, NONE, false, false};

    handover.is_unexplained = !unit || !unit->has_ordering || !is_of_activation(task, unit);
    if (handover.is_unexplained)
        return handover;

    struct handover ordered =
        handover_of_unit(history, units, task->parent, units_cause(units, index));

    /* systemd runs a timer that is due at any wake-up, so the last waker would be a coincidence. */
    for (size_t i = 0; i < unit->after_count; i++)
        ordered.waits_for_timer |= span_ends_with(units->list.items[unit->after[i]].name, ".timer");
    /* An earlier command of the unit, or the run before a restart. */
    if (!find_process(history, unit, task->previous_sibling, &handover))
        return ordered;
    if (handover.process != NONE)
        handover.time = history->tasks.list.items[handover.process].exit_time;
    handover.waits_for_timer = task->fork_time > handover.time + STAMP_DELAY_MAX;
    return handover.time >= ordered.time ? handover : ordered;
}
