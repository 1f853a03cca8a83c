#include "tools/ubt-wall/lives.h"

#include "common/stream/command_facts.h"
#include "tools/ubt-wall/life.h"

struct lives {
    struct schedule *schedule;
    struct wall_selection *selection;
    struct wall_samples *samples;
    ARRAY(struct life) list;  /* by the schedule's task */
    struct frame_list frames; /* of a CPU sample */
    uint32_t command_pid;     /* until its first exec; else NONE */
    uint32_t followed_pid;    /* or NONE */
    uint32_t cpu_type;        /* of the samples that give running time its stacks, or NONE */
    uint64_t period;          /* the weight of the last of those, if that is a time; else 0 */
};

/* Valid until the schedule adds a task. */
static struct life *life_of(struct lives *lives, uint32_t task)
{
    array_extend(&lives->list, lives->schedule->tasks.count);
    return &lives->list.items[task];
}

static const struct schedule_task *task_at(const struct lives *lives, uint32_t task)
{
    return &lives->schedule->tasks.items[task];
}

/* NONE for the idle task too. */
static uint32_t task_with_tid(const struct lives *lives, uint32_t tid)
{
    return tid == 0 ? NONE : map_get(&lives->schedule->by_tid, tid);
}

static bool is_selected(struct lives *lives, struct life *life, const struct thread *name)
{
    struct wall_selection *selection = lives->selection;
    const struct trace *trace = lives->schedule->trace;

    life->is_followed |= lives->command_pid == NONE && name->pid == lives->followed_pid;
    if (!patterns_given(&selection->comms) && selection->pids.list.count == 0)
        return lives->followed_pid == NONE || life->is_followed;
    if (patterns_given(&selection->comms) &&
        (name->comm == NONE ||
         !patterns_match(&selection->comms, trace_label(trace, name->comm).data)))
        return false;
    return intervals_admit(&selection->pids, name->pid != NONE ? name->pid : name->tid);
}

/* From the stream's thread, which may be NONE, and for what that lacks from the schedule. */
static void name_task(struct lives *lives, uint32_t index, uint32_t thread)
{
    const struct schedule_task *task = task_at(lives, index);
    const struct thread *own = trace_thread(lives->schedule->trace, thread);
    const struct thread name = {own->pid != NONE ? own->pid : task->pid, task->tid,
                                .comm = own->comm != NONE ? own->comm : task->comm};
    struct life *life = life_of(lives, index);

    if (life->is_named && life->pid == name.pid && life->comm == name.comm)
        return;
    life_name(life, lives->samples, &name, is_selected(lives, life, &name));
    lives->selection->has_matched |= life->is_selected;
}

/* A new thread is runnable from its fork to `time`, where its first wait or run starts. */
static void end_fork(struct lives *lives, uint32_t task, uint64_t time)
{
    struct life *life = life_of(lives, task);

    if (life->fork_serial > lives->schedule->gap && task_at(lives, task)->switches <= 1)
        life_write_state(life, lives->samples, STATE_RUNNABLE,
                         life_advance(life, lives->samples, life->accounted, time));
    life->fork_serial = 0;
}

static struct life *add_running(struct lives *lives, uint32_t task, uint64_t start, uint64_t end)
{
    struct life *life = life_of(lives, task);

    end_fork(lives, task, start);
    life->running += life_advance(life, lives->samples, start, end);
    return life;
}

/* How much running time may wait for a sample. Clocks' samples are not evenly spaced. */
static uint64_t running_kept(const struct lives *lives, uint32_t task)
{
    if (lives->cpu_type == NONE || task_at(lives, task)->has_exited)
        return 0;
    return lives->period > 0 ? add_saturating(lives->period, lives->period) : UINT64_MAX;
}

static void take_run(void *context, const struct schedule_interval *run)
{
    struct lives *lives = context;

    if (run->task == SCHEDULE_IDLE)
        return;
    name_task(lives, run->task, task_at(lives, run->task)->thread);
    life_write_running(add_running(lives, run->task, run->start, run->end), lives->samples,
                       running_kept(lives, run->task));
}

static void take_leave(void *context, uint32_t task, const struct event *event)
{
    struct lives *lives = context;
    const struct trace *trace = lives->schedule->trace;
    struct life *life = life_of(lives, task);

    name_task(lives, task, task_at(lives, task)->thread);
    /* A sample may bring the stack before the run has ended. */
    if (task_at(lives, task)->state != TASK_RUNNING) {
        life_see(life, event->time);
        life->fork_serial = 0;
    }
    life_write_woken(life, lives->samples);
    stack_frames(trace,
                 life->is_selected && schedule_has_call_chain(trace, event) ? event->stack : NONE,
                 &life->stack);
}

static enum time_state state_of_sleep(enum leaving_state left_as, struct schedule_waker waker)
{
    if (left_as == LEAVES_UNINTERRUPTIBLE)
        return STATE_IO;
    return (left_as == LEAVES_SLEEPING && waker.thread == NONE) || left_as == LEAVES_IDLE
               ? STATE_SLEEP
               : STATE_BLOCKED;
}

static void take_sleep(void *context, const struct schedule_interval *sleep)
{
    struct lives *lives = context;
    const struct schedule_task *task = task_at(lives, sleep->task);
    const struct schedule_waker waker =
        schedule_is_waiting(lives->schedule, task) ? task->waker : NO_WAKER;
    const uint32_t by =
        task_with_tid(lives, trace_thread(lives->schedule->trace, waker.thread)->tid);
    const bool is_by_new_thread = by != NONE && task_at(lives, by)->state == TASK_RUNNING &&
                                  task_at(lives, by)->switches == 1;
    struct life *life = life_of(lives, sleep->task);
    const struct wall_sample sample = {NONE,
                                       NONE,
                                       state_of_sleep(task->left_as, waker),
                                       life_advance(life, lives->samples, sleep->start, sleep->end),
                                       &life->stack,
                                       waker};

    if (is_by_new_thread)
        life_write_after_waker(life, lives->samples, sample, life_of(lives, by));
    else
        life_write(life, lives->samples, sample);
}

static void take_wait(void *context, const struct schedule_interval *wait)
{
    struct lives *lives = context;
    const struct schedule_task *task = task_at(lives, wait->task);
    struct life *life = life_of(lives, wait->task);

    if (task->cause == WAIT_NEW)
        end_fork(lives, wait->task, wait->start);

    const uint64_t weight = life_advance(life, lives->samples, wait->start, wait->end);
    /* After a gap, the task may have run and left somewhere else. */
    const bool has_stack = schedule_is_off_cpu(lives->schedule, task);

    life_write(life, lives->samples,
               (struct wall_sample){NONE, wait->cpu, STATE_RUNNABLE, weight,
                                    has_stack ? &life->stack : NULL, NO_WAKER});
}

/* For an event in the task itself. Returns whether its run so far is known, and so accounted for.
 */
static bool see_running(struct lives *lives, uint32_t index, uint64_t time)
{
    const struct schedule_task *task = task_at(lives, index);
    const bool is_known = schedule_is_running(lives->schedule, task);

    if (is_known)
        add_running(lives, index, task->since.time, time);
    if (life_of(lives, index)->has_begun)
        life_see(life_of(lives, index), time);
    return is_known;
}

static void take_cpu_sample(struct lives *lives, uint32_t task, const struct event *event)
{
    const struct trace *trace = lives->schedule->trace;

    if (span_is(trace->part.types.items[event->type].unit, "ns"))
        lives->period = event->weight;
    name_task(lives, task, event->thread);
    if (!see_running(lives, task, event->time))
        return;

    struct life *life = life_of(lives, task);
    /* A sample of a clock stands for no more than its period; the rest was not sampled. */
    const uint64_t weight = min_u64(life->running, lives->period > 0 ? lives->period : UINT64_MAX);

    life->running -= weight;
    stack_frames(trace, life->is_selected ? event->stack : NONE, &lives->frames);
    life_write(
        life, lives->samples,
        (struct wall_sample){NONE, event->cpu, STATE_RUNNING, weight, &lives->frames, NO_WAKER});
}

static void take_exec(struct lives *lives, uint32_t task, const struct event *event)
{
    struct life *life = life_of(lives, task);

    see_running(lives, task, event->time);
    life_write_running(life, lives->samples, 0);
    /* The command's life begins here: before this, the process ran the recorder's code. */
    if (task_at(lives, task)->tid == lives->command_pid) {
        lives->command_pid = NONE;
        if (!life->is_selected) {
            life_finish(life, lives->samples);
            *life = (struct life){0};
        }
    }
    life_see(life, event->time);
    name_task(lives, task, event->thread);
}

static void take_exit(struct lives *lives, uint32_t task, const struct event *event)
{
    see_running(lives, task, event->time);
    array_free(&life_of(lives, task)->stack.ids);
}

static void take_fork(struct lives *lives, uint32_t parent, const struct event *event)
{
    const struct schedule_type *type = &lives->schedule->types.items[event->type];
    const uint32_t child = task_with_tid(lives, schedule_id(event, type->tid));
    const bool is_followed =
        (parent != NONE && life_of(lives, parent)->is_followed) ||
        (lives->command_pid == NONE &&
         trace_thread(lives->schedule->trace, event->thread)->pid == lives->followed_pid);

    if (child == NONE)
        return;

    struct life *life = life_of(lives, child);

    life_see(life, event->time);
    life->fork_serial = lives->schedule->now.serial;
    life->is_followed = is_followed;
}

void lives_event(struct lives *lives, const struct event *event)
{
    const enum schedule_role role = lives->schedule->types.items[event->type].role;

    schedule_event(lives->schedule, event);
    if (event->type == lives->cpu_type)
        schedule_see_running(lives->schedule, event);
    if (event->type != lives->cpu_type && role != ROLE_FORK && role != ROLE_EXEC &&
        role != ROLE_EXIT)
        return;

    const uint32_t task =
        task_with_tid(lives, trace_thread(lives->schedule->trace, event->thread)->tid);

    if (role == ROLE_FORK)
        take_fork(lives, task, event);
    else if (task != NONE && role == ROLE_EXEC)
        take_exec(lives, task, event);
    else if (task != NONE && role == ROLE_EXIT)
        take_exit(lives, task, event);
    else if (task != NONE)
        take_cpu_sample(lives, task, event);
}

/* Accounts for the state that a task is in, up to the last event, where the recording stops. */
static void close_state(struct lives *lives, uint32_t index)
{
    struct schedule *schedule = lives->schedule;
    const struct schedule_task *task = task_at(lives, index);
    const uint64_t now = schedule->trace->part.event_time;
    const bool waits = schedule_is_waiting(schedule, task) && !task->woken_early;

    if (task->has_exited)
        return;
    /* Switch records have no switch out for a task that exits. */
    if (schedule->has_whole_switches && !schedule->is_partial &&
        schedule_is_running(schedule, task))
        add_running(lives, index, task->since.time, now);
    if (!schedule_is_off_cpu(schedule, task) || task->lost_wakeup)
        return;
    if (task->left_as != LEAVES_RUNNABLE)
        take_sleep(lives, &(struct schedule_interval){task->since.time,
                                                      waits ? task->ready.time : now, index, NONE});
    if (waits)
        take_wait(lives, &(struct schedule_interval){task->ready.time, now, index, NONE});
}

static void close_states(struct lives *lives)
{
    for (uint32_t task = SCHEDULE_IDLE + 1; task < lives->schedule->tasks.count; task++)
        close_state(lives, task);
}

static bool samples_the_cpu(const struct event_type *type)
{
    return schedule_is_perf_event(type, "cpu-clock") ||
           schedule_is_perf_event(type, "task-clock") ||
           (type->class == EVENT_SAMPLE && span_is(type->unit, "cycles"));
}

void lives_record(struct lives *lives, const struct record *record)
{
    const struct trace *trace = lives->schedule->trace;

    if (record->type == RECORD_START) {
        lives->followed_pid = trace_pid_fact(trace, FACT_FOLLOWED_PID);
        lives->command_pid = trace_pid_fact(trace, FACT_COMMAND_PID);
    }
    if (record->type == RECORD_EVENT_TYPE && lives->cpu_type == NONE &&
        samples_the_cpu(&trace->part.types.items[record->id]))
        lives->cpu_type = record->id;
    /* Recorders stop one CPU at a time. A loss is different: it may have begun before its mark. */
    if (record->type == RECORD_GAP && record->gap.edge == GAP_BEGINS &&
        (record->gap.cause == GAP_NOT_RECORDED || record->gap.cause == GAP_CLIPPED))
        close_states(lives);
    schedule_record(lives->schedule, record);
}

struct lives *lives_new(struct schedule *schedule, struct rewriter *rewriter,
                        struct wall_selection *selection)
{
    static const struct schedule_handlers handlers = {
        .run = take_run, .wait = take_wait, .leave = take_leave, .sleep = take_sleep};
    struct lives *lives = allocate(1, sizeof *lives);

    *lives = (struct lives){schedule,
                            selection,
                            wall_samples_new(rewriter),
                            .command_pid = NONE,
                            .followed_pid = NONE,
                            .cpu_type = NONE};
    schedule->handlers = &handlers;
    schedule->context = lives;
    schedule_begin_part(schedule);
    return lives;
}

void lives_finish(struct lives *lives)
{
    schedule_end_part(lives->schedule);
    close_states(lives);
    for (uint32_t task = SCHEDULE_IDLE + 1; task < lives->schedule->tasks.count; task++) {
        struct life *life = life_of(lives, task);

        if (life->has_begun && !life->is_named)
            name_task(lives, task, NONE);
        life_finish(life, lives->samples);
    }
    wall_samples_free(lives->samples);
    array_free(&lives->list);
    array_free(&lives->frames.ids);
    free(lives);
}
