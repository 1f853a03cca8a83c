/*
 * The state machine. A gap or a mismatch does not update the tasks. Only its serial number is
 * recorded, and an interval that began before it is discarded when it ends.
 */
#include "common/schedule/schedule.h"

typedef void interval_handler(void *context, const struct schedule_interval *interval);

static ALWAYS_INLINE bool is_reported(const struct schedule *schedule, uint32_t cpu)
{
    return LIKELY(schedule->reported_cpus.list.count == 0) ||
           (cpu != NONE && schedule->cpus.items[cpu].is_reported);
}

static ALWAYS_INLINE void report_interval(const struct schedule *schedule,
                                          interval_handler *handler, uint64_t start, uint32_t task,
                                          uint32_t cpu)
{
    if (handler && is_reported(schedule, cpu))
        handler(schedule->context,
                &(struct schedule_interval){start, schedule->now.time, task, cpu});
}

/* Returns NONE if the tid is NONE. Adding a task invalidates pointers to the others. */
static ALWAYS_INLINE uint32_t find_task(struct schedule *schedule, uint32_t tid)
{
    const uint32_t index = map_get(&schedule->by_tid, tid);

    return LIKELY(index != NONE) || tid == NONE ? index : schedule_add_task(schedule, tid);
}

static ALWAYS_INLINE uint32_t find_cpu(struct schedule *schedule, uint32_t number)
{
    const uint32_t index = map_get(&schedule->by_number, number);

    return LIKELY(index != NONE) || number == NONE ? index : schedule_add_cpu(schedule, number);
}

static ALWAYS_INLINE bool is_task(uint32_t index)
{
    return index != NONE && index != SCHEDULE_IDLE;
}

static uint32_t tid_of_thread(const struct schedule *schedule, uint32_t thread)
{
    return trace_thread(schedule->trace, thread)->tid;
}

static void take_name(struct schedule *schedule, struct schedule_task *task,
                      const struct event *event, uint32_t field)
{
    if (field == NONE || event->values[field].number == 0)
        return;

    const struct span name = value_span(event->values[field]);

    if (task->comm == NONE || !span_equal(name, trace_label(schedule->trace, task->comm)))
        task->comm = names_intern(&schedule->trace->labels, name);
}

void schedule_abandon_run(struct schedule *schedule, uint32_t index)
{
    struct schedule_cpu *cpu = &schedule->cpus.items[index];

    if (cpu->moved_at)
        schedule_count_anomaly(schedule, ANOMALY_TWO_CPUS);
    else if (is_task(cpu->task))
        schedule->tasks.items[cpu->task].state = TASK_UNKNOWN;
    cpu->task = NONE;
    cpu->moved_at = 0;
}

/* Discards the CPU's run if a gap of all CPUs came after its start. */
static ALWAYS_INLINE void apply_global_gap(struct schedule *schedule, uint32_t index)
{
    const struct schedule_cpu *cpu = &schedule->cpus.items[index];

    if (UNLIKELY(cpu->since.serial < schedule->gap_everywhere) && cpu->task != NONE) {
        schedule_count_anomaly(schedule, schedule->gap_anomaly);
        schedule_abandon_run(schedule, index);
    }
}

static ALWAYS_INLINE bool is_running(struct schedule *schedule, const struct schedule_task *task)
{
    if (task->state != TASK_RUNNING)
        return false;
    if (task->cpu != NONE)
        apply_global_gap(schedule, task->cpu);
    else if (task->since.serial < schedule->gap)
        return false;
    return task->state == TASK_RUNNING;
}

static ALWAYS_INLINE bool mismatch_since(const struct schedule *schedule, uint32_t cpu,
                                         uint64_t serial)
{
    return cpu != NONE && schedule->cpus.items[cpu].last_mismatch > serial;
}

bool schedule_is_running(struct schedule *schedule, const struct schedule_task *task)
{
    return is_running(schedule, task);
}

bool schedule_is_off_cpu(const struct schedule *schedule, const struct schedule_task *task)
{
    return task->state == TASK_OFF && task->since.serial >= schedule->gap &&
           !mismatch_since(schedule, task->cpu, task->since.serial);
}

/* Why the task's wait cannot be trusted, or ANOMALY_COUNT. It may have run on any CPU in a gap. */
static enum schedule_anomaly anomaly_of_wait(const struct schedule *schedule,
                                             const struct schedule_task *task, uint32_t cpu)
{
    const uint64_t serial = task->ready.serial;

    if (schedule->gap > serial)
        return schedule->gap_anomaly;
    if (task->may_have_waited)
        return ANOMALY_CROSSES_LOSS;

    const bool is_known = task->since.serial > schedule->gap;

    if (LIKELY(schedule->anomalies[ANOMALY_MISMATCH].count == 0 && is_known))
        return ANOMALY_COUNT;

    const uint32_t queue = task->queue == NONE ? cpu : map_get(&schedule->by_number, task->queue);
    /*
     * The task may have been running when it was woken, if an unknown task was switched out since.
     */
    const bool may_have_run = !is_known && task->cause != WAIT_NEW && queue != NONE &&
                              schedule->cpus.items[queue].last_unknown_previous > serial;

    return may_have_run || mismatch_since(schedule, queue, serial) ||
                   mismatch_since(schedule, cpu, serial)
               ? ANOMALY_MEETS_MISMATCH
               : ANOMALY_COUNT;
}

static ALWAYS_INLINE void begin_wait(const struct schedule *schedule, struct schedule_task *task,
                                     enum wait_cause cause, uint32_t queue,
                                     struct schedule_waker waker)
{
    task->cause = (uint8_t)cause;
    task->ready = schedule->now;
    task->queue = queue;
    task->waker = waker;
    task->woken_early = task->may_have_waited = false;
}

static void end_off_cpu(struct schedule *schedule, uint32_t index, uint32_t cpu)
{
    const struct schedule_task *task = &schedule->tasks.items[index];
    const bool waits = schedule_is_waiting(schedule, task);
    const bool is_whole =
        schedule_is_off_cpu(schedule, task) && !mismatch_since(schedule, cpu, task->since.serial);

    if (schedule->handlers->sleep && is_whole && task->left_as != LEAVES_RUNNABLE &&
        !task->lost_wakeup && is_reported(schedule, cpu))
        schedule->handlers->sleep(
            schedule->context,
            &(struct schedule_interval){task->since.time,
                                        waits ? task->ready.time : schedule->now.time, index, cpu});
    if (waits) {
        const enum schedule_anomaly anomaly = anomaly_of_wait(schedule, task, cpu);

        if (LIKELY(anomaly == ANOMALY_COUNT))
            report_interval(schedule, schedule->handlers->wait, task->ready.time, index, cpu);
        else
            schedule_count_lost_wait(schedule, anomaly);
    } else {
        schedule_count_anomaly(schedule, ANOMALY_OUTSIDE);
    }
    if (!schedule->handlers->off_cpu || task->state != TASK_OFF)
        return;
    if (schedule->gap > task->since.serial)
        schedule_count_lost_wait(schedule, schedule->gap_anomaly);
    else if (is_whole)
        report_interval(schedule, schedule->handlers->off_cpu, task->since.time, index, cpu);
}

static void switch_in(struct schedule *schedule, uint32_t index, uint32_t cpu)
{
    if (is_task(index)) {
        struct schedule_task *task = &schedule->tasks.items[index];

        if (LIKELY(!is_running(schedule, task)))
            end_off_cpu(schedule, index, cpu);
        /* its switch out on that CPU may still follow, at the same time */
        else if (task->cpu != NONE)
            schedule->cpus.items[task->cpu].moved_at = schedule->now.time + 1;
        else
            schedule_count_anomaly(schedule, ANOMALY_TWO_CPUS);
        if (is_reported(schedule, cpu)) {
            task->is_reported = true;
            task->switches++;
            task->migrations += task->cpu != cpu && task->cpu != NONE && cpu != NONE;
        }
        task->has_arrived = true;
        task->waking_serial = 0;
        task->woken_early = task->has_leave_stack = false;
        task->state = TASK_RUNNING;
        task->cause = WAIT_NONE;
        task->since = schedule->now;
        task->cpu = cpu;
    }
    if (cpu != NONE) {
        schedule->cpus.items[cpu].task = index;
        schedule->cpus.items[cpu].since = schedule->now;
    }
}

/* False if the task has already arrived elsewhere at this same time, and so stays as it is. */
static bool end_run_on_cpu(struct schedule *schedule, uint32_t index, uint32_t place, bool runnable)
{
    struct schedule_cpu *cpu = &schedule->cpus.items[place];
    const bool has_moved = cpu->moved_at == schedule->now.time + 1;

    if (UNLIKELY(cpu->task == NONE)) {
        schedule_count_anomaly(schedule, index == NONE ? ANOMALY_NO_PREVIOUS : ANOMALY_OUTSIDE);
    } else if (UNLIKELY(cpu->task != index || (cpu->moved_at && !has_moved))) {
        if (cpu->task != index) {
            schedule_count_anomaly(schedule, ANOMALY_MISMATCH);
            cpu->last_mismatch = schedule->now.serial;
        }
        schedule_abandon_run(schedule, place);
    } else {
        report_interval(schedule, schedule->handlers->run, cpu->since.time, index, place);
        cpu->task = NONE;
        cpu->moved_at = 0;
        if (UNLIKELY(has_moved) && runnable) {
            struct schedule_task *task = &schedule->tasks.items[index];

            begin_wait(schedule, task, WAIT_PREEMPTED, NONE, NO_WAKER);
            report_interval(schedule, schedule->handlers->wait, schedule->now.time, index,
                            task->cpu);
            task->cause = WAIT_NONE;
        }
        return !has_moved;
    }
    return true;
}

static void end_run_without_cpu(struct schedule *schedule, uint32_t index)
{
    const struct schedule_task *task = &schedule->tasks.items[index];

    if (is_running(schedule, task) && task->cpu == NONE)
        report_interval(schedule, schedule->handlers->run, task->since.time, index, NONE);
    else if (task->state != TASK_UNSEEN && task->since.serial < schedule->gap)
        schedule_count_anomaly(schedule, schedule->gap_anomaly);
    else
        schedule_count_anomaly(schedule,
                               task->state == TASK_OFF ? ANOMALY_MISMATCH : ANOMALY_OUTSIDE);
}

void schedule_end_run(struct schedule *schedule, uint32_t index)
{
    struct schedule_task *task = &schedule->tasks.items[index];

    if (task->cpu == NONE)
        end_run_without_cpu(schedule, index);
    else
        end_run_on_cpu(schedule, index, task->cpu, false);
    task->state = TASK_UNKNOWN;
}

static void switch_out(struct schedule *schedule, uint32_t index, uint32_t cpu,
                       const struct schedule_type *type, const struct event *event)
{
    const enum leaving_state left_as =
        is_task(index) ? schedule_leaving_state(type, event) : LEAVES_UNKNOWN;
    const bool runnable = left_as == LEAVES_RUNNABLE;

    if (is_task(index) && is_reported(schedule, cpu)) {
        schedule->tasks.items[index].is_reported = true;
        schedule->tasks.items[index].preemptions += runnable;
    }
    if ((cpu != NONE && !end_run_on_cpu(schedule, index, cpu, runnable)) || !is_task(index))
        return;
    if (UNLIKELY(cpu == NONE))
        end_run_without_cpu(schedule, index);

    struct schedule_task *task = &schedule->tasks.items[index];

    if (UNLIKELY(task->cpu != cpu) && task->cpu != NONE && is_running(schedule, task)) {
        schedule_count_anomaly(schedule, ANOMALY_TWO_CPUS);
        schedule_abandon_run(schedule, task->cpu);
    }

    /* WAIT_WAKING here means that the task was not known to be running at its sched_waking. */
    const bool was_woken = task->woken_early || task->cause == WAIT_WAKING;

    task->left_as = (uint8_t)left_as;
    task->lost_wakeup = false;
    task->state = task->left_as == LEAVES_DEAD ? TASK_UNKNOWN : TASK_OFF;
    task->since = schedule->now;
    task->cpu = cpu;
    if (UNLIKELY(was_woken) && !runnable && task->state == TASK_OFF && !schedule->is_partial) {
        begin_wait(schedule, task, WAIT_WAKING, event->cpu, task->waker);
        task->woken_early = true;
    } else {
        begin_wait(schedule, task, runnable ? WAIT_PREEMPTED : WAIT_NONE, event->cpu, NO_WAKER);
    }
    /* A sample's stack comes just before a switch record, and just after a sched_switch. */
    if (schedule->handlers->leave && (type->role == ROLE_SWITCH || !task->has_leave_stack))
        schedule_report_leave(schedule, index, event);
}

/*
 * The task with that tid, which is usually the CPU's current task. Without a tid, the current task.
 */
static ALWAYS_INLINE uint32_t find_leaving(struct schedule *schedule, uint32_t tid, uint32_t cpu)
{
    if (cpu == NONE)
        return find_task(schedule, tid);
    apply_global_gap(schedule, cpu);

    const uint32_t running = schedule->cpus.items[cpu].task;

    return tid == NONE || (running != NONE && schedule->tasks.items[running].tid == tid)
               ? running
               : find_task(schedule, tid);
}

static void take_switch(struct schedule *schedule, const struct schedule_type *type,
                        const struct event *event, uint32_t cpu)
{
    const uint32_t previous = find_leaving(schedule, schedule_id(event, type->prev_tid), cpu);
    const uint32_t next =
        schedule->is_partial ? NONE : find_task(schedule, schedule_id(event, type->tid));

    schedule->has_switches = schedule->has_whole_switches = true;
    if (is_task(previous)) {
        struct schedule_task *task = &schedule->tasks.items[previous];

        take_name(schedule, task, event, type->prev_comm);
        if (type->prev_pid != NONE)
            task->pid = schedule_id(event, type->prev_pid);
        if (task->thread == NONE && tid_of_thread(schedule, event->thread) == task->tid)
            task->thread = event->thread;
    }
    if (is_task(next)) {
        struct schedule_task *task = &schedule->tasks.items[next];

        /* A task renames itself while it runs, so a new name first shows at its switch out. */
        if (!task->has_arrived || type->prev_comm == NONE)
            take_name(schedule, task, event, type->comm);
        if (type->pid != NONE)
            task->pid = schedule_id(event, type->pid);
    }
    switch_out(schedule, previous, cpu, type, event);
    switch_in(schedule, next, cpu);
    if (cpu != NONE) {
        schedule->cpus.items[cpu].switches++;
        if (UNLIKELY(previous == NONE))
            schedule->cpus.items[cpu].last_unknown_previous = schedule->now.serial;
    }
}

/*
 * Where there are also sched_switch events, perf's switch records matter only for a switch in that
 * those miss, as happens when a single command is recorded.
 */
static void take_half_switch(struct schedule *schedule, const struct schedule_type *type,
                             const struct event *event, uint32_t cpu)
{
    const uint32_t tid = tid_of_thread(schedule, event->thread);
    const bool leaves = event->values[type->out].number != 0;

    schedule->has_task_records = type->other_tid == NONE;
    if (leaves ? schedule->has_whole_switches : tid == NONE)
        return;

    const uint32_t index = find_leaving(schedule, tid, cpu);
    const uint32_t running = cpu == NONE ? NONE : schedule->cpus.items[cpu].task;

    schedule->has_switches = true;
    if (is_task(index) && tid != NONE && !schedule->has_whole_switches) {
        schedule->tasks.items[index].thread = event->thread;
        schedule->tasks.items[index].comm = schedule->trace->part.threads.items[event->thread].comm;
    }
    if (leaves) {
        if (cpu != NONE)
            schedule->cpus.items[cpu].switches++;
        switch_out(schedule, index, cpu, type, event);
        return;
    }
    if (schedule->has_whole_switches && running == index)
        return;
    schedule->is_partial |= schedule->has_whole_switches && running != NONE;
    /* PERF_RECORD_SWITCH has no record for an exiting task. */
    if (running != NONE) {
        schedule_count_anomaly(schedule, running == index ? ANOMALY_MISMATCH : ANOMALY_OUTSIDE);
        schedule_abandon_run(schedule, cpu);
    }
    switch_in(schedule, index, cpu);
}

/* Creates the task for a fork, distinct from any earlier task with the same tid. */
static uint32_t find_new_task(struct schedule *schedule, uint32_t tid)
{
    const uint32_t index = find_task(schedule, tid);

    if (!is_task(index) || schedule->tasks.items[index].state == TASK_UNSEEN)
        return index;
    schedule_count_anomaly(schedule, ANOMALY_REUSED_TID);
    return schedule_add_task(schedule, tid);
}

static void take_wakeup(struct schedule *schedule, const struct schedule_type *type,
                        const struct event *event, enum wait_cause cause)
{
    const uint32_t tid = schedule_id(event, type->tid);
    const uint32_t index =
        cause == WAIT_NEW ? find_new_task(schedule, tid) : find_task(schedule, tid);

    if (!is_task(index))
        return;

    struct schedule_task *task = &schedule->tasks.items[index];
    const struct schedule_waker waker = schedule_find_waker(schedule, task, type, event);

    if (cause == WAIT_WAKING && schedule->has_wakeups)
        return;

    const bool runs = is_running(schedule, task);
    const bool waits = schedule_is_waiting(schedule, task) && !task->woken_early;
    const enum schedule_anomaly anomaly =
        waits ? anomaly_of_wait(schedule, task, NONE) : ANOMALY_COUNT;

    if (task->comm == NONE)
        take_name(schedule, task, event, type->comm);
    if (runs && cause == WAIT_WAKING) {
        task->woken_early = true;
        task->waker = waker;
    }
    if (runs || (waits && anomaly == ANOMALY_COUNT && cause != WAIT_NEW)) {
        schedule_count_anomaly(schedule, ANOMALY_NEEDLESS_WAKEUP);
        return;
    }
    /* The task may still be in an earlier wait, which is discarded when it ends. */
    if (waits && cause != WAIT_NEW && task->ready.serial < schedule->recorder_gap)
        return;
    if (anomaly != ANOMALY_COUNT)
        schedule_count_lost_wait(schedule, anomaly);
    begin_wait(schedule, task, cause, schedule_id(event, type->target_cpu), waker);
    task->may_have_waited = cause != WAIT_NEW && task->since.serial < schedule->loss;
}

static void take_softirq(struct schedule *schedule, const struct schedule_type *type,
                         const struct event *event, uint32_t index)
{
    struct schedule_cpu *cpu = &schedule->cpus.items[index];
    const uint64_t vector = schedule_number(event, type->vector, 0);
    const bool enters = type->role == ROLE_SOFTIRQ_ENTRY;

    if (!cpu->in_softirq) {
        if (!enters)
            schedule_count_anomaly(schedule, ANOMALY_OUTSIDE);
    } else if (cpu->softirq.serial < schedule->gap_everywhere) {
        schedule_count_anomaly(schedule, schedule->gap_anomaly);
    } else if (enters || vector != cpu->vector) {
        schedule_count_anomaly(schedule, ANOMALY_UNPAIRED_SOFTIRQ);
    } else {
        report_interval(schedule, schedule->handlers->softirq, cpu->softirq.time, NONE, index);
    }
    cpu->in_softirq = enters;
    cpu->softirq = schedule->now;
    cpu->vector = vector;
}

void schedule_event(struct schedule *schedule, const struct event *event)
{
    const struct schedule_type *type = &schedule->types.items[event->type];

    if (type->role == ROLE_NONE)
        return;

    const uint32_t cpu = find_cpu(schedule, event->cpu);

    schedule->now = (struct schedule_mark){event->time, schedule->now.serial + 1};
    schedule->has_wakeups |= type->role == ROLE_WAKEUP;
    if (type->role == ROLE_SWITCH)
        take_switch(schedule, type, event, cpu);
    else if (type->role == ROLE_HALF_SWITCH)
        take_half_switch(schedule, type, event, cpu);
    else if (type->role == ROLE_WAKEUP || type->role == ROLE_WAKEUP_NEW)
        take_wakeup(schedule, type, event, type->role == ROLE_WAKEUP ? WAIT_WOKEN : WAIT_NEW);
    else if (type->role == ROLE_WAKING)
        take_wakeup(schedule, type, event, WAIT_WAKING);
    else if (type->role == ROLE_FORK)
        find_new_task(schedule, schedule_id(event, type->tid));
    else if (type->role == ROLE_EXEC || type->role == ROLE_EXIT || type->role == ROLE_SWITCH_STACK)
        schedule_take_own_event(schedule, type->role, event);
    else if (cpu != NONE)
        take_softirq(schedule, type, event, cpu);
    if (UNLIKELY(schedule->trace->part.gaps.all.open > 0))
        schedule_continue_gaps(schedule, event->cpu);
}

void schedule_record(struct schedule *schedule, const struct record *record)
{
    if (record->type == RECORD_EVENT_TYPE)
        array_push(&schedule->types,
                   schedule_type_of(&schedule->trace->part.types.items[record->id]));
    else if (record->type == RECORD_GAP)
        schedule_take_gap(schedule, &record->gap);
}
