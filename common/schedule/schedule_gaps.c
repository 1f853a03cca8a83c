/* What a gap in the events does to the schedule. */
#include "common/schedule/schedule.h"

static enum schedule_anomaly anomaly_of_cause(uint32_t cause)
{
    switch (cause) {
    case GAP_LOST:
        return ANOMALY_CROSSES_LOSS;
    case GAP_FILTERED:
        return ANOMALY_CROSSES_FILTERED;
    case GAP_CLIPPED:
        return ANOMALY_CROSSES_CLIPPED;
    default:
        return ANOMALY_CROSSES_UNRECORDED;
    }
}

void schedule_count_lost_wait(struct schedule *schedule, enum schedule_anomaly anomaly)
{
    /* A caller that wants only runs loses nothing when other CPUs are missing. */
    if (schedule->handlers->wait || schedule->handlers->off_cpu ||
        (anomaly != ANOMALY_CROSSES_FILTERED && anomaly != ANOMALY_CROSSES_UNRECORDED))
        schedule_count_anomaly(schedule, anomaly);
}

/* Discards every open wait, and the run and the softirq of the CPU with this number, or of all. */
static void interrupt(struct schedule *schedule, uint32_t number)
{
    const uint32_t index = map_get(&schedule->by_number, number);

    schedule->gap = ++schedule->now.serial;
    if (number == NONE)
        schedule->gap_everywhere = schedule->gap;
    if (index == NONE)
        return;

    struct schedule_cpu *cpu = &schedule->cpus.items[index];

    if (cpu->task != NONE)
        schedule_count_anomaly(schedule, schedule->gap_anomaly);
    if (cpu->in_softirq)
        schedule_count_anomaly(schedule, schedule->gap_anomaly);
    cpu->in_softirq = false;
    /* The gap explains why its task was seen elsewhere. */
    if (cpu->moved_at)
        cpu->task = NONE;
    cpu->moved_at = 0;
    schedule_abandon_run(schedule, index);
}

static void forget_wakeup(struct schedule *schedule, const struct gap *gap)
{
    const uint32_t index = map_get(&schedule->by_tid, gap->tid);

    if (index == NONE)
        return;

    struct schedule_task *task = &schedule->tasks.items[index];

    if (schedule_is_waiting(schedule, task))
        schedule_count_lost_wait(schedule, anomaly_of_cause(gap->cause));
    task->cause = WAIT_NONE;
    task->woken_early = false;
    task->lost_wakeup = true;
}

void schedule_take_gap(struct schedule *schedule, const struct gap *gap)
{
    if (gap->of_one_task) {
        if (!gap->lacks_own_events)
            forget_wakeup(schedule, gap);
        return;
    }
    /*
     * A gap made by clipping to time ranges must not replace the cause of a gap that is still open.
     */
    if (gap->cause != GAP_CLIPPED || schedule->trace->part.gaps.all.open == 0)
        schedule->gap_anomaly = anomaly_of_cause(gap->cause);
    interrupt(schedule, gap->cpu);
    /*
     * A filter marks each wake-up that it makes ambiguous; a recorder's losses have no such marks.
     */
    if (gap->cause != GAP_FILTERED && gap->cause != GAP_CLIPPED)
        schedule->recorder_gap = schedule->gap;
    if (gap->cause == GAP_LOST)
        schedule->loss = schedule->gap;
}

void schedule_continue_gaps(struct schedule *schedule, uint32_t number)
{
    const struct open_gaps *gaps = &schedule->trace->part.gaps;

    if (open_gaps_of(gaps, NONE).open > 0)
        interrupt(schedule, NONE);
    else if (open_gaps_of(gaps, number).open > 0)
        interrupt(schedule, number);
    else
        schedule->gap = ++schedule->now.serial;
}
