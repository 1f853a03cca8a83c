#include "formats/perfetto/write/cpus.h"

#include "formats/perfetto/kinds.h"

enum {
    WAKEUPS_HELD_MAX = 16384,
    USUAL_PRIORITY = 120,

    TREE_THREAD = 2,
    TREE_THREAD_TID = 1,
    TREE_THREAD_PID = 3,
};

static void note_run(void *context, const struct schedule_interval *run)
{
    ((struct perfetto_cpus *)context)->ended = run->task;
}

void perfetto_cpus_init(struct perfetto_cpus *cpus, struct packet_writer *packets,
                        struct tracks *tracks)
{
    static const struct schedule_handlers handlers = {.run = note_run};

    *cpus = (struct perfetto_cpus){packets, tracks,
                                   .schedule = {packets->trace, &handlers, .context = cpus}};
}

static struct perfetto_cpu *find_cpu(struct perfetto_cpus *cpus, uint32_t number)
{
    const uint32_t index = map_find_or_add(&cpus->by_number, number, cpus->list.count);

    if (index == cpus->list.count)
        array_push(&cpus->list, (struct perfetto_cpu){.bundles = {cpus->packets, .cpu = number}});
    return &cpus->list.items[index];
}

static uint32_t label_of(const struct perfetto_cpus *cpus, struct span text)
{
    return names_intern(&cpus->packets->trace->labels, text);
}

static uint32_t file_tid(const struct perfetto_cpus *cpus, uint32_t tid)
{
    return tid == 0 || tid == NONE ? 0 : tracks_task(cpus->tracks, tid);
}

static struct bundle_task unknown_task(struct perfetto_cpus *cpus, struct perfetto_cpu *cpu)
{
    if (cpu->unknown_tid == 0)
        cpu->unknown_tid = tracks_spare(cpus->tracks);
    return (struct bundle_task){cpu->unknown_tid, label_of(cpus, span_of("[unknown]")),
                                USUAL_PRIORITY};
}

static int32_t priority_of(const struct event *event, uint32_t field)
{
    return (int32_t)schedule_number(event, field, USUAL_PRIORITY);
}

static struct bundle_task known_task(const struct perfetto_cpus *cpus, uint32_t index,
                                     int32_t priority)
{
    const struct schedule_task *task = &cpus->schedule.tasks.items[index];

    if (index == SCHEDULE_IDLE)
        return (struct bundle_task){0, cpus->idle_name, priority};
    return (struct bundle_task){file_tid(cpus, task->tid), task->comm, priority};
}

static void put_switch(struct bundle_writer *bundles, uint64_t time, struct bundle_task previous,
                       uint32_t state, struct bundle_task next)
{
    bundle_put(bundles,
               &(struct bundle_event){time, KIND_SWITCH, state, previous, next, CONTEXT_UNKNOWN});
}

static void write_wakeups(struct perfetto_cpu *cpu)
{
    for (size_t i = 0; i < cpu->wakeups.count; i++)
        bundle_put(&cpu->bundles, &cpu->wakeups.items[i]);
    cpu->wakeups.count = 0;
}

/* Ends the run that was begun, since its real end is not known. False if there is none. */
static bool abandon_run(struct perfetto_cpus *cpus, struct perfetto_cpu *cpu)
{
    struct bundle_writer *bundles = &cpu->bundles;
    const bool has_run = bundles->has_switched &&
                         (cpu->unknown_tid == 0 || bundles->running.tid != cpu->unknown_tid);

    if (has_run)
        put_switch(bundles, bundles->last.time, bundles->running, STATE_SLEEPING,
                   unknown_task(cpus, cpu));
    write_wakeups(cpu);
    return has_run;
}

static void lose_events(struct perfetto_cpus *cpus, struct perfetto_cpu *cpu)
{
    abandon_run(cpus, cpu);
    bundle_put_loss(&cpu->bundles);
}

/* Only states that mean the same in every kernel, since the file names none. */
static uint32_t state_of(const struct schedule_type *type, const struct event *event)
{
    const uint32_t state = (uint32_t)schedule_number(event, type->prev_state, 0);

    switch (schedule_leaving_state(type, event)) {
    case LEAVES_RUNNABLE:
        return 0;
    case LEAVES_DEAD:
        return state & STATE_EXITED_BITS ? state & STATE_EXITED_BITS : STATE_DEAD;
    case LEAVES_UNINTERRUPTIBLE:
    case LEAVES_STOPPED:
        return state & (STATE_UNINTERRUPTIBLE | STATE_STOPPED_BITS);
    default:
        return STATE_SLEEPING;
    }
}

/* `serial` is the schedule's serial number before this event. */
static void write_switch(struct perfetto_cpus *cpus, const struct schedule_type *type,
                         const struct event *event, uint64_t serial)
{
    const struct schedule *schedule = &cpus->schedule;
    const struct schedule_cpu *now =
        &schedule->cpus.items[map_get(&schedule->by_number, event->cpu)];
    const uint32_t arrived = now->since.serial > serial ? now->task : NONE;
    const uint32_t named = map_get(&schedule->by_tid, schedule_id(event, type->prev_tid));
    const uint32_t left = cpus->ended != NONE ? cpus->ended : named;
    const struct priority_fields fields = cpus->priorities.items[event->type];
    const uint64_t time = packet_time(cpus->packets, event->time);
    struct perfetto_cpu *cpu = find_cpu(cpus, event->cpu);
    struct bundle_writer *bundles = &cpu->bundles;

    if (cpus->ended == NONE && arrived == NONE && type->role == ROLE_HALF_SWITCH)
        return;
    /* PERF_RECORD_SWITCH has no record for an exiting task. */
    if (cpus->ended == NONE && abandon_run(cpus, cpu) && type->role == ROLE_SWITCH)
        bundle_put_loss(bundles);
    write_wakeups(cpu);

    const struct bundle_task previous =
        left == NONE ? unknown_task(cpus, cpu)
                     : known_task(cpus, left, priority_of(event, fields.previous));

    if (bundles->has_switched && bundles->running.tid != previous.tid)
        put_switch(bundles, time, bundles->running, STATE_SLEEPING, previous);
    put_switch(bundles, time, previous, left == NONE ? STATE_SLEEPING : state_of(type, event),
               arrived == NONE ? unknown_task(cpus, cpu)
                               : known_task(cpus, arrived, priority_of(event, fields.next)));
}

static void hold_wakeup(struct perfetto_cpus *cpus, const struct schedule_type *type,
                        const struct event *event)
{
    struct perfetto_cpu *cpu = find_cpu(cpus, event->cpu);
    const uint32_t target = schedule_id(event, type->target_cpu);
    struct bundle_event wakeup = {
        packet_time(cpus->packets, event->time),
        KIND_WAKING,
        target < PERFETTO_CPUS_MAX ? target : event->cpu,
        {.tid = file_tid(cpus, trace_thread(cpus->packets->trace, event->thread)->tid)},
        {file_tid(cpus, schedule_id(event, type->tid)),
         type->comm == NONE ? NONE : label_of(cpus, value_span(event->values[type->comm])),
         priority_of(event, cpus->priorities.items[event->type].next)},
        event->context};

    if (cpu->wakeups.count >= WAKEUPS_HELD_MAX)
        write_wakeups(cpu);
    /*
     * Perfetto begins a wait only at a sched_waking. The kernel emits none for a new task, so one
     * is added, as it is for every wake-up in a trace without sched_waking.
     */
    cpus->has_wakings |= type->role == ROLE_WAKING;
    if (type->role != ROLE_WAKEUP || !cpus->has_wakings)
        array_push(&cpu->wakeups, wakeup);
    wakeup.kind = type->role == ROLE_WAKEUP ? KIND_WAKEUP : KIND_WAKEUP_NEW;
    if (type->role != ROLE_WAKING)
        array_push(&cpu->wakeups, wakeup);
}

bool perfetto_cpus_event(struct perfetto_cpus *cpus, const struct event *event)
{
    const struct schedule_type *type = &cpus->schedule.types.items[event->type];
    const uint64_t serial = cpus->schedule.now.serial;
    const bool wakes =
        type->role == ROLE_WAKING || type->role == ROLE_WAKEUP || type->role == ROLE_WAKEUP_NEW;

    cpus->ended = NONE;
    schedule_event(&cpus->schedule, event);
    if (event->cpu >= PERFETTO_CPUS_MAX)
        return false;
    if (schedule_is_switch(&cpus->schedule, event))
        write_switch(cpus, type, event, serial);
    else if (wakes && schedule_id(event, type->tid) != NONE)
        hold_wakeup(cpus, type, event);
    else
        return false;
    return true;
}

void perfetto_cpus_begin_part(struct perfetto_cpus *cpus)
{
    schedule_begin_part(&cpus->schedule);
    cpus->priorities.count = 0;
    cpus->has_wakings = false;
    cpus->idle_name = label_of(cpus, span_of("swapper"));
    for (size_t i = 0; i < cpus->list.count; i++)
        abandon_run(cpus, &cpus->list.items[i]);
}

static void take_gap(struct perfetto_cpus *cpus, const struct gap *gap)
{
    if (gap->of_one_task)
        return;
    if (gap->cpu < PERFETTO_CPUS_MAX) {
        lose_events(cpus, find_cpu(cpus, gap->cpu));
    } else if (gap->cpu == NONE) {
        if (cpus->list.count == 0)
            find_cpu(cpus, 0); /* the format has losses only of a CPU */
        for (size_t i = 0; i < cpus->list.count; i++)
            lose_events(cpus, &cpus->list.items[i]);
    }
}

void perfetto_cpus_record(struct perfetto_cpus *cpus, const struct record *record)
{
    schedule_record(&cpus->schedule, record);
    if (record->type == RECORD_GAP) {
        take_gap(cpus, &record->gap);
    } else if (record->type == RECORD_EVENT_TYPE) {
        const struct event_type *type = &cpus->packets->trace->part.types.items[record->id];
        const uint32_t next = schedule_number_field(type, "next_prio");

        array_push(
            &cpus->priorities,
            (struct priority_fields){schedule_number_field(type, "prev_prio"),
                                     next != NONE ? next : schedule_number_field(type, "prio")});
    }
}

void perfetto_cpus_end_part(struct perfetto_cpus *cpus)
{
    struct output tree = {0}, thread = {0};

    schedule_end_part(&cpus->schedule);
    for (size_t i = SCHEDULE_IDLE + 1; i < cpus->schedule.tasks.count; i++) {
        const struct schedule_task *task = &cpus->schedule.tasks.items[i];

        if (task->pid == NONE || task->pid == 0)
            continue;
        protobuf_put_number(&thread, TREE_THREAD_TID, file_tid(cpus, task->tid));
        protobuf_put_number(&thread, TREE_THREAD_PID,
                            tracks_process(cpus->tracks, task->pid, task->thread));
        protobuf_put_message(&tree, TREE_THREAD, &thread);
    }
    if (tree.used > 0)
        packet_put_plain(cpus->packets, packet_start_time(cpus->packets), PACKET_PROCESS_TREE,
                         &tree);
    output_free(&tree);
    output_free(&thread);
}

void perfetto_cpus_finish(struct perfetto_cpus *cpus)
{
    for (size_t i = 0; i < cpus->list.count; i++) {
        struct perfetto_cpu *cpu = &cpus->list.items[i];

        write_wakeups(cpu);
        bundle_finish(&cpu->bundles);
        array_free(&cpu->wakeups);
    }
    schedule_announce(&cpus->schedule);
    schedule_free(&cpus->schedule);
    array_free(&cpus->list);
    array_free(&cpus->priorities);
    map_free(&cpus->by_number);
}
