/* The tasks' states: switches, gaps, and the entries that they make. */
#include "tools/ubt-path/history.h"

#include "common/base/units.h"
#include "common/stream/command_facts.h"

enum {
    /* Without wake-ups, a wait that ends this soon after a child's exit is taken to be for it. */
    EXIT_TO_SWITCH_MAX = 50 * MILLISECOND,
    /*
     * A thread may wake the one that joins it just ahead of its sched_process_exit. This is the
     * most that it runs between the two, on an emulated machine too.
     */
    JOIN_TO_EXIT_MAX = MILLISECOND,
};

struct history *history_new(struct trace *trace, struct output *scratch)
{
    struct history *history = allocate(1, sizeof *history);

    history->trace = trace;
    history->entries = spool_in(scratch);
    return history;
}

void history_free(struct history *history)
{
    if (!history)
        return;
    spool_free(&history->entries);
    tasks_free(&history->tasks);
    array_free(&history->now);
    array_free(&history->cpus);
    map_free(&history->cpu_indexes);
    array_free(&history->frames.states);
    free(history);
}

uint32_t history_task(struct history *history, uint32_t tid)
{
    if (tid == 0 || tid == NONE)
        return NONE;

    uint32_t index = map_get(&history->tasks.by_tid, tid);

    if (LIKELY(index != NONE && !history->now.items[index].is_dead))
        return index;
    array_push(&history->now,
               (struct task_now){.cpu = NONE, .exited_child = NONE, .reuses_tid = index != NONE});
    index = tasks_add(&history->tasks, tid);
    if (history->gap_position == 0) {
        history->highest_tid = (uint32_t)max_u64(history->highest_tid, tid);
    } else if (tid > history->highest_tid) {
        history->tasks.list.items[index].has_lost_fork = true;
        history->tasks.list.items[index].fork_position = history->first_gap;
    }
    return index;
}

uint32_t history_cpu(struct history *history, uint32_t number)
{
    if (number == NONE)
        return NONE;

    const uint32_t index = map_find_or_add(&history->cpu_indexes, number, history->cpus.count);

    if (index == history->cpus.count)
        array_push(&history->cpus, (struct history_cpu){number, .task = NONE});
    return index;
}

void history_end_stretch(struct history *history, uint32_t task, struct spool_entry entry,
                         enum time_state next)
{
    struct task_now *now = &history->now.items[task];

    entry.time = history->time;
    entry.subject = task;
    history->tasks.list.items[task].last_position = history->entries.count;
    spool_append(&history->entries, entry);
    if (entry.kind == STATE_RUNNING)
        now->run_time += history->time - now->run_start;
    now->run_start = history->time;
    now->since = history->entries.count;
    now->state = (uint8_t)next;
}

/* A task that is not running may have run on any CPU during a gap. */
bool history_is_unbroken(const struct history *history, uint32_t task)
{
    const struct task_now *now = &history->now.items[task];

    return (now->state == STATE_RUNNING && now->cpu != NONE) ||
           (now->since >= history->gap_position && history->trace->part.gaps.all.open == 0);
}

static void end_as(struct history *history, uint32_t task, enum time_state state,
                   enum time_state next)
{
    history_end_stretch(history, task,
                        (struct spool_entry){.other = NONE, .detail = NONE, .kind = (uint8_t)state},
                        next);
}

void history_change(struct history *history, uint32_t task, enum time_state next, uint8_t flags)
{
    const struct task_now *now = &history->now.items[task];
    const uint8_t state = history_is_unbroken(history, task) ? now->state : STATE_UNKNOWN;

    history_end_stretch(history, task,
                        (struct spool_entry){.other = NONE,
                                             .detail = path_state_is_wait(state) ? NONE : now->cpu,
                                             .kind = state,
                                             .flags = flags},
                        next);
}

static bool sees_every_task(const struct history *history)
{
    return history->has_switches && !history->is_partial;
}

static void add_gap(struct history *history)
{
    if (history->gap_position == 0)
        history->first_gap = history->entries.count;
    spool_append(&history->entries,
                 (struct spool_entry){history->time, NONE, NONE, NONE, ENTRY_GAP, 0});
    history->gap_position = history->entries.count;
}

/* The CPU's task has left it unseen. */
static void vacate(struct history *history, uint32_t index)
{
    struct history_cpu *cpu = &history->cpus.items[index];

    if (cpu->task != NONE)
        history->now.items[cpu->task].state = STATE_UNKNOWN;
    cpu->task = NONE;
    cpu->is_known = false;
}

static bool is_in_gap(const struct history *history, uint32_t cpu)
{
    const struct open_gaps *gaps = &history->trace->part.gaps;

    return UNLIKELY(gaps->all.open > 0) &&
           (cpu == NONE || open_gaps_of(gaps, NONE).open > 0 ||
            open_gaps_of(gaps, history->cpus.items[cpu].number).open > 0);
}

static void occupy(struct history *history, uint32_t task, uint32_t cpu)
{
    const bool is_lost = is_in_gap(history, cpu);

    if (cpu != NONE && !is_lost) {
        history->cpus.items[cpu].task = task;
        history->cpus.items[cpu].is_known = true;
    }
    if (task == NONE)
        return;

    struct task_now *now = &history->now.items[task];

    history->unforked_tids +=
        now->reuses_tid && !now->has_run && !history->tasks.list.items[task].has_fork;
    now->state = is_lost ? STATE_UNKNOWN : STATE_RUNNING;
    now->cpu = cpu;
    now->has_run = true;
    now->woken_early = false;
    now->stack_state = STATE_UNKNOWN;
    now->exited_child = NONE;
}

static void leave_cpu(struct history *history, uint32_t task)
{
    const uint32_t cpu = history->now.items[task].cpu;

    if (cpu != NONE && history->cpus.items[cpu].task == task) {
        history->cpus.items[cpu].task = NONE;
        history->cpus.items[cpu].is_known = false;
    }
}

/* An event shows that this task, or with NONE the idle task, is on the CPU. */
static void confirm_running(struct history *history, uint32_t task, uint32_t cpu)
{
    if (cpu == NONE ? task == NONE || history->now.items[task].state == STATE_RUNNING
                    : history->cpus.items[cpu].is_known && history->cpus.items[cpu].task == task)
        return;
    if (cpu != NONE) {
        /*
         * Events are missing, though no gap says so. A recorder that started a command reports what
         * it loses, so there the kernel has hidden one task's events, as some virtual machines' do.
         */
        if (history->cpus.items[cpu].is_known && sees_every_task(history) &&
            trace_pid_fact(history->trace, FACT_COMMAND_PID) == NONE)
            add_gap(history);
        vacate(history, cpu);
    }
    if (task != NONE) {
        leave_cpu(history, task);
        end_as(history, task, STATE_UNKNOWN, STATE_RUNNING);
    }
    occupy(history, task, cpu);
}

uint32_t history_current(struct history *history, const struct event *event, uint32_t cpu)
{
    const struct thread *thread = trace_thread(history->trace, event->thread);

    /* perf gives no tid for a task that has been released. */
    if (thread->tid == NONE)
        return cpu == NONE ? NONE : history->cpus.items[cpu].task;

    const uint32_t task = history_task(history, thread->tid);

    confirm_running(history, task, cpu);
    if (task != NONE && thread->pid != NONE)
        history->tasks.list.items[task].pid = thread->pid;
    return task;
}

/* In a recording of only some tasks, most waits end without a wake-up. */
static void end_wait_without_wakeup(struct history *history, uint32_t task)
{
    const struct task_now *now = &history->now.items[task];
    struct spool_entry entry = {.other = NONE, .detail = NONE, .flags = DOUBT_NO_WAKER};

    entry.kind = now->stack_state != STATE_UNKNOWN ? now->stack_state : now->state;
    if (now->exited_child != NONE &&
        history->time - history->tasks.list.items[now->exited_child].exit_time <
            EXIT_TO_SWITCH_MAX) {
        entry.other = now->exited_child;
        entry.flags |= STRETCH_AFTER_EXIT;
    }
    history->tasks.list.items[task].sleep_position = history->entries.count;
    history_end_stretch(history, task, entry, STATE_RUNNING);
}

void history_switch_in(struct history *history, uint32_t task, uint32_t cpu)
{
    if (cpu != NONE)
        vacate(history, cpu);
    if (task != NONE) {
        struct task_now *now = &history->now.items[task];
        const bool waits = path_state_is_wait(now->state) && history_is_unbroken(history, task);

        if (waits && now->woken_early && sees_every_task(history))
            now->state = STATE_RUNNABLE;
        if (now->state == STATE_RUNNABLE) {
            now->cpu = now->cpu == NONE ? cpu : now->cpu;
            history_change(history, task, STATE_RUNNING, 0);
        } else if (waits && !sees_every_task(history)) {
            end_wait_without_wakeup(history, task);
        } else {
            leave_cpu(history, task);
            end_as(history, task, STATE_UNKNOWN, STATE_RUNNING);
        }
    }
    occupy(history, task, cpu);
}

/* Whether a thread that exits was still asleep when another of its process did, just before. */
static bool dies_with_sibling(const struct history *history, const struct task *task,
                              uint32_t index)
{
    const struct task *sibling = index == NONE ? NULL : &history->tasks.list.items[index];

    return sibling && task->pid != NONE && task->pid == sibling->pid &&
           task->sleep_position > sibling->last_position &&
           history->time - sibling->exit_time < EXIT_TO_SWITCH_MAX;
}

void history_note_exit(struct history *history, uint32_t index)
{
    struct task *task = &history->tasks.list.items[index];
    const struct task_now *now = &history->now.items[index];
    const uint64_t run_start = now->since;

    history_change(history, index, now->state, STRETCH_ENDS_AT_EXIT);
    task->has_exited = true;
    task->exit_time = history->time;
    task->exit_position = history->has_exits ? history->entries.count : run_start;
    if (now->wake_position > 0 && now->run_time < JOIN_TO_EXIT_MAX &&
        task->sleep_position < now->wake_position)
        task->exit_position = min_u64(task->exit_position, now->wake_position - 1);
    if (task->parent != NONE && path_state_is_wait(history->now.items[task->parent].state) &&
        !dies_with_sibling(history, task, history->now.items[task->parent].exited_child))
        history->now.items[task->parent].exited_child = index;
}

void history_switch_out(struct history *history, uint32_t task, uint32_t cpu,
                        const struct schedule_type *type, const struct event *event)
{
    confirm_running(history, task, cpu);
    if (task == NONE)
        return;

    const enum leaving_state state = schedule_leaving_state(type, event);
    struct task_now *now = &history->now.items[task];

    if (state == LEAVES_DEAD) {
        if (!history->tasks.list.items[task].has_exited)
            history_note_exit(history, task);
        history->tasks.list.items[task].was_reaped =
            (schedule_number(event, type->prev_state, 0) & STATE_EXITED_BITS) == STATE_DEAD;
        history_change(history, task, STATE_UNKNOWN, 0);
        now->is_dead = true;
    } else if (state == LEAVES_RUNNABLE) {
        history_change(history, task, STATE_RUNNABLE, 0);
    } else {
        history_change(history, task, wait_of_leaving_state(state), 0);
        if (event->stack != NONE)
            now->stack_state =
                (uint8_t)wait_of_stack(&history->frames, history->trace, event->stack);
    }
    leave_cpu(history, task);
}

void history_take_gap(struct history *history, const struct gap *gap)
{
    if (gap->of_one_task) {
        const uint32_t task = map_get(&history->tasks.by_tid, gap->tid);

        if (task != NONE && !gap->lacks_own_events &&
            history->now.items[task].state != STATE_RUNNING)
            history->now.items[task].state = STATE_UNKNOWN;
        return;
    }
    for (uint32_t i = 0; i < history->cpus.count; i++) {
        struct history_cpu *cpu = &history->cpus.items[i];

        if (gap->cpu != NONE && gap->cpu != cpu->number)
            continue;
        if (cpu->task != NONE)
            history_change(history, cpu->task, STATE_UNKNOWN, 0);
        *cpu = (struct history_cpu){cpu->number, .task = NONE};
    }
    add_gap(history);
    history->is_after_gap = true;
}

void history_resume(struct history *history)
{
    history->is_after_gap = false;
    add_gap(history);
}

void history_finish(struct history *history)
{
    for (uint32_t i = 0; i < history->now.count; i++)
        if (!history->now.items[i].is_dead &&
            (sees_every_task(history) || !history->tasks.list.items[i].has_exited)) {
            const uint64_t last_seen = history->tasks.list.items[i].last_position;

            history_change(history, i, STATE_UNKNOWN, 0);
            history->tasks.list.items[i].last_position = last_seen;
        }
}
