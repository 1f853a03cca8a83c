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
    /* A caller that wants only runs loses nothing when other CPUs are missing.
     */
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
}

static uint32_t open_gaps_of(const struct schedule *schedule, uint32_t number)
{
    const uint32_t count = map_get(&schedule->open_gaps_by_cpu, number);

    return count == NONE ? 0 : count;
}

void schedule_take_gap(struct schedule *schedule, const struct gap *gap)
{
    const uint32_t open = open_gaps_of(schedule, gap->cpu);

    if (gap->of_one_task) {
        forget_wakeup(schedule, gap);
        return;
    }
    if (gap->edge == GAP_BEGINS && open < NONE - 1) {
        map_put(&schedule->open_gaps_by_cpu, gap->cpu, open + 1);
        schedule->open_gaps++;
    } else if (gap->edge == GAP_ENDS && open > 0) {
        map_put(&schedule->open_gaps_by_cpu, gap->cpu, open - 1);
        schedule->open_gaps--;
    }
    /* A gap between two windows of time is normal, and must not hide one that is still open. */
    if (gap->cause != GAP_CLIPPED || schedule->open_gaps == 0)
        schedule->gap_anomaly = anomaly_of_cause(gap->cause);
    interrupt(schedule, gap->cpu);
    /* A filter marks each wake-up that it has made ambiguous. A recorder cannot. */
    if (gap->cause != GAP_FILTERED && gap->cause != GAP_CLIPPED)
        schedule->recorder_gap = schedule->gap;
    if (gap->cause == GAP_LOST)
        schedule->loss = schedule->gap;
}

void schedule_continue_gaps(struct schedule *schedule, uint32_t number)
{
    if (open_gaps_of(schedule, NONE) > 0)
        interrupt(schedule, NONE);
    else if (open_gaps_of(schedule, number) > 0)
        interrupt(schedule, number);
    else
        schedule->gap = ++schedule->now.serial;
}
