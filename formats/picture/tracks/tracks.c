#include "formats/picture/tracks/tracks.h"

static const struct thread *thread_of(const struct tracks *tracks, uint32_t thread)
{
    return trace_thread(tracks->trace, thread);
}

uint32_t tracks_spare(struct tracks *tracks)
{
    return TRACKS_FIRST_SPARE + tracks->spares++;
}

static bool can_keep(const struct tracks *tracks, uint32_t id)
{
    return id > 0 && id < TRACKS_FIRST_SPARE && tracks->trace->part_count == 1;
}

uint32_t tracks_process(struct tracks *tracks, uint32_t pid, uint32_t thread)
{
    const uint32_t index = map_find_or_add(&tracks->by_pid, pid, tracks->groups.count);

    if (index == tracks->groups.count) {
        const uint32_t id = can_keep(tracks, pid) ? pid : tracks_spare(tracks);

        array_push(&tracks->groups, (struct track_group){pid, id, thread});
    }

    struct track_group *group = &tracks->groups.items[index];

    /* A process is named after its main thread. */
    if (group->thread == NONE || (pid != NONE && thread_of(tracks, thread)->tid == pid))
        group->thread = thread;
    return group->id;
}

uint32_t tracks_task(struct tracks *tracks, uint32_t tid)
{
    if (can_keep(tracks, tid))
        return tid;
    if (map_get(&tracks->task_ids, tid) == NONE)
        map_put(&tracks->task_ids, tid, tracks_spare(tracks));
    return map_get(&tracks->task_ids, tid);
}

static uint32_t take_tid(struct tracks *tracks, uint32_t tid)
{
    if (map_get(&tracks->taken_tids, tid) != NONE)
        return tracks_spare(tracks);
    map_put(&tracks->taken_tids, tid, 0);
    return tracks_task(tracks, tid);
}

uint32_t tracks_find(struct tracks *tracks, uint32_t thread, uint32_t cpu, uint32_t type)
{
    struct map *map = thread == NONE ? &tracks->by_cpu : &tracks->by_thread;
    const uint64_t key = pair_key(thread == NONE ? cpu : thread, type);
    const uint32_t index = map_find_or_add(map, key, tracks->list.count);

    if (index < tracks->list.count)
        return index;

    const uint32_t pid = tracks_process(tracks, thread_of(tracks, thread)->pid, thread);
    const uint32_t tid = take_tid(tracks, thread_of(tracks, thread)->tid);

    array_push(&tracks->list, (struct viewer_track){thread, type, cpu, pid, tid});
    return index;
}

void tracks_add_part(struct output *name, const struct trace *trace)
{
    if (trace->part_count > 1)
        output_format(name, " (part %" PRIu64 ")", trace->part_count);
}

void tracks_describe_process(struct output *name, const struct tracks *tracks,
                             const struct track_group *group)
{
    const struct trace *trace = tracks->trace;
    const uint32_t comm = thread_of(tracks, group->thread)->comm;

    if (group->pid == NONE)
        output_text(name, "trace");
    else if (group->pid == 0)
        output_text(name, "idle");
    else
        output_span(name, comm == NONE ? span_of("process") : trace_label(trace, comm));
    if (group->pid != NONE && group->pid != 0 && group->id != group->pid)
        output_format(name, " %" PRIu32, group->pid);
    tracks_add_part(name, trace);
}

void tracks_describe(struct output *name, const struct tracks *tracks,
                     const struct viewer_track *track)
{
    const struct trace *trace = tracks->trace;
    const struct thread *thread = thread_of(tracks, track->thread);

    if (thread->comm != NONE)
        output_span(name, trace_label(trace, thread->comm));
    else if (track->thread == NONE)
        output_text(name, "events");
    else
        output_text(name, thread->tid == 0 ? "idle" : "thread");
    if (thread->tid != NONE && thread->tid != 0 && thread->tid != track->tid)
        output_format(name, " %" PRIu32, thread->tid);
    if ((thread->tid == 0 || track->thread == NONE) && track->cpu != NONE)
        output_format(name, " (CPU %" PRIu32 ")", track->cpu);
    if (track->type != NONE) {
        output_text(name, ": ");
        output_span(name, trace->part.types.items[track->type].name);
    }
}

void tracks_end_part(struct tracks *tracks)
{
    array_free(&tracks->list);
    array_free(&tracks->groups);
    map_free(&tracks->by_thread);
    map_free(&tracks->by_cpu);
    map_free(&tracks->by_pid);
    map_free(&tracks->task_ids);
    map_free(&tracks->taken_tids);
}
