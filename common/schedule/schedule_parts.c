/* The schedule's tables, from the beginning of a part to its end, and what it left out. */
#include "common/schedule/schedule.h"

static const struct finding_kind ANOMALIES[ANOMALY_COUNT] = {
    [ANOMALY_MISMATCH] = {"mismatched_switches", SEVERITY_DAMAGE,
                          "switches whose previous task is not the one that was running",
                          "events are missing, so the runs and waits that meet them are left out; "
                          "record every switch of every CPU, and do not filter by task"},
    [ANOMALY_TWO_CPUS] = {"tasks_on_two_cpus", SEVERITY_DAMAGE,
                          "times a task was on two CPUs at once",
                          "events are missing or the CPUs' clocks differ, so those runs are left "
                          "out; record with a clock that all CPUs share"},
    [ANOMALY_CROSSES_LOSS] =
        {"intervals_across_losses", SEVERITY_DAMAGE, "intervals that cross lost events",
         "they are left out, so totals are too low; record with a larger buffer"},
    [ANOMALY_CROSSES_UNRECORDED] = {"intervals_across_unrecorded", SEVERITY_NOTICE,
                                    "intervals in a time when some CPU was not being recorded",
                                    "they are left out, since a task may have run there; record "
                                    "every CPU, with a buffer that holds the whole trace"},
    [ANOMALY_CROSSES_FILTERED] =
        {"intervals_across_filtered", SEVERITY_DAMAGE,
         "intervals that cross events that ubt-filter dropped",
         "they are left out, so totals are too low; give ubt-sched every "
         "CPU and task, and pick CPUs with ubt-sched --cpu, or threads with ubt-wall --comm"},
    [ANOMALY_CROSSES_CLIPPED] = {"intervals_across_windows", SEVERITY_NOTE,
                                 "intervals that reach outside the times that ubt-filter kept",
                                 "they are left out"},
    [ANOMALY_MEETS_MISMATCH] = {"waits_across_gaps", SEVERITY_NOTE,
                                "waits that meet a switch with a wrong or unknown previous task",
                                "they are left out"},
    [ANOMALY_UNPAIRED_SOFTIRQ] = {"unpaired_softirqs", SEVERITY_DAMAGE,
                                  "softirqs whose exit is missing",
                                  "they are left out; record both softirq_entry and softirq_exit"},
    [ANOMALY_OUTSIDE] = {"intervals_outside", SEVERITY_NOTE,
                         "intervals whose start or end is not in the trace", "they are left out"},
    [ANOMALY_NEEDLESS_WAKEUP] = {"needless_wakeups", SEVERITY_NOTE,
                                 "wake-ups of a task that was running or already waiting",
                                 "they start no wait"},
    [ANOMALY_REUSED_TID] = {"reused_tids", SEVERITY_NOTE, "tids that went to a new task",
                            "no interval runs from the old task to the new"},
    [ANOMALY_NO_PREVIOUS] = {"switches_without_previous", SEVERITY_NOTE,
                             "switches whose previous task is unknown",
                             "only the next task counts"},
};

void schedule_count_anomaly(struct schedule *schedule, enum schedule_anomaly anomaly)
{
    if (schedule->anomalies[anomaly].count++ == 0)
        schedule->anomalies[anomaly].time = schedule->now.time;
}

void schedule_add_findings(const struct schedule *schedule, struct findings *findings)
{
    for (size_t i = 0; i < ANOMALY_COUNT; i++)
        findings_add(findings, &ANOMALIES[i], schedule->anomalies[i].count,
                     "first at time %" PRIu64 " ns", schedule->anomalies[i].time);
}

void schedule_announce(const struct schedule *schedule)
{
    struct findings findings = {0};

    schedule_add_findings(schedule, &findings);
    for (size_t i = 0; i < findings.list.count; i++)
        finding_announce(&findings.list.items[i], NULL);
    findings_clear(&findings);
}

uint32_t schedule_add_task(struct schedule *schedule, uint32_t tid)
{
    const uint32_t index = (uint32_t)schedule->tasks.count;

    array_push(&schedule->tasks,
               (struct schedule_task){tid, NONE, NONE, NONE, .cpu = NONE, .queue = NONE});
    map_put(&schedule->by_tid, tid, index);
    return index;
}

uint32_t schedule_add_cpu(struct schedule *schedule, uint32_t number)
{
    const uint32_t index = (uint32_t)schedule->cpus.count;

    array_push(&schedule->cpus, (struct schedule_cpu){number, .task = NONE,
                                                      .is_reported = intervals_admit(
                                                          &schedule->reported_cpus, number)});
    map_put(&schedule->by_number, number, index);
    return index;
}

void schedule_begin_part(struct schedule *schedule)
{
    schedule_free(schedule);
    schedule->has_wakeups = schedule->has_whole_switches = schedule->is_partial = false;
    schedule->has_task_records = false;
    schedule->loss = 0;
    schedule_add_task(schedule, 0);
}

static void describe_task(struct schedule_task *task, const struct thread *thread)
{
    if (task->pid == NONE)
        task->pid = thread->pid;
    if (task->comm == NONE)
        task->comm = thread->comm;
}

void schedule_end_part(struct schedule *schedule)
{
    const struct trace_part *part = &schedule->trace->part;

    for (size_t i = 0; i < schedule->cpus.count; i++) {
        const struct schedule_cpu *cpu = &schedule->cpus.items[i];

        /* Even if the task was since seen on another CPU: recorders stop the CPUs one at a time. */
        if (cpu->task != NONE)
            schedule_count_anomaly(schedule, ANOMALY_OUTSIDE);
        if (cpu->in_softirq)
            schedule_count_anomaly(schedule, ANOMALY_OUTSIDE);
    }
    for (size_t i = 0; i < schedule->tasks.count; i++) {
        struct schedule_task *task = &schedule->tasks.items[i];

        if (schedule_is_waiting(schedule, task) && !task->woken_early)
            schedule_count_anomaly(schedule, ANOMALY_OUTSIDE);
        if (task->thread != NONE)
            describe_task(task, &part->threads.items[task->thread]);
    }
    /* A task that was never switched out takes its details from the latest thread with its tid. */
    for (size_t i = part->threads.count; i-- > 0;) {
        const uint32_t task = map_get(&schedule->by_tid, part->threads.items[i].tid);

        if (task != NONE && schedule->tasks.items[task].thread == NONE)
            describe_task(&schedule->tasks.items[task], &part->threads.items[i]);
    }
}

void schedule_free(struct schedule *schedule)
{
    array_free(&schedule->tasks);
    array_free(&schedule->cpus);
    array_free(&schedule->types);
    map_free(&schedule->by_tid);
    map_free(&schedule->by_number);
}
