#include "formats/perfetto/read/timeline.h"

#include "formats/tracks/marks.h"

enum {
    THREAD_PID = 1,
    THREAD_TID,
    THREAD_NAME = 5,
    THREAD_REFERENCE_TIME,
    ANCESTORS_MAX = 64,
    MICROSECOND = 1000,
};

struct perfetto_timeline perfetto_timeline_new(void)
{
    return (struct perfetto_timeline){.log = track_log_new()};
}

struct sequence_state *sequence_state_new(const struct perfetto_timeline *timeline,
                                          struct findings *findings)
{
    struct sequence_state *state = allocate(1, sizeof *state);

    state->interned = (struct interned){.log = timeline->log, .findings = findings};
    sequence_state_clear(state);
    return state;
}

void sequence_state_clear(struct sequence_state *state)
{
    interned_clear(&state->interned);
    counter_sequence_clear(&state->counters);
    state->perf_timebase = state->stack_timebase = (struct sample_timebase){NONE, NONE, 0};
    state->thread_track = NONE;
}

void sequence_state_free(struct sequence_state *state)
{
    if (!state)
        return;
    sequence_state_clear(state);
    map_free(&state->cpu_places);
    array_free(&state->counts);
    free(state);
}

uint32_t perfetto_timeline_track(struct perfetto_timeline *timeline, uint64_t uuid, bool is_async)
{
    const uint32_t track = map_find_or_add(is_async ? &timeline->async_by_uuid : &timeline->by_uuid,
                                           uuid, timeline->uuids.count);

    if (track == timeline->uuids.count) {
        array_push(&timeline->uuids, uuid);
        track_log_owner(timeline->log, track_log_add_track(timeline->log, NONE, NONE))->is_async =
            is_async;
    }
    return track;
}

uint32_t perfetto_timeline_task_track(struct perfetto_timeline *timeline, uint32_t pid,
                                      uint32_t tid)
{
    const uint32_t track =
        map_find_or_add(&timeline->by_task, pair_key(pid, tid), timeline->uuids.count);

    if (track == timeline->uuids.count) {
        array_push(&timeline->uuids, 0);
        track_log_add_track(timeline->log, pid, tid);
    }
    return track;
}

uint32_t perfetto_timeline_default_track(struct perfetto_timeline *timeline,
                                         const struct timeline_packet *packet)
{
    if (packet->setting.default_track == 0 && packet->state->thread_track != NONE)
        return packet->state->thread_track;
    return perfetto_timeline_track(timeline, packet->setting.default_track, false);
}

bool perfetto_timeline_describe_thread(struct perfetto_timeline *timeline,
                                       const struct timeline_packet *packet)
{
    struct protobuf_field fields[THREAD_REFERENCE_TIME + 1];
    struct sequence_state *state = packet->state;

    if (!protobuf_gather(packet->message, fields, COUNT_OF(fields)))
        return false;
    state->thread_track =
        perfetto_timeline_task_track(timeline, perfetto_task_id(fields[THREAD_PID].value),
                                     perfetto_task_id(fields[THREAD_TID].value));
    state->time = fields[THREAD_REFERENCE_TIME].value * MICROSECOND;
    if (fields[THREAD_NAME].bytes.length > 0)
        track_log_owner(timeline->log, state->thread_track)->name =
            track_log_name(timeline->log, fields[THREAD_NAME].bytes);
    return true;
}

/* A track that is no thread's has its own name, and the process of its nearest ancestor. */
static struct span describe_owner(struct track_owner *owner, const struct counters *counters,
                                  uint64_t uuid)
{
    const struct counter_track *track = counters_find(counters, uuid);
    struct span name = {0};

    if (track && track->is_thread && !owner->is_async)
        owner->tid = track->tid;
    for (size_t i = 0; track && i < ANCESTORS_MAX && owner->pid == NONE; i++) {
        if (name.length == 0)
            name = track->task_name.length > 0 ? track->task_name : track->name;
        owner->pid = track->pid;
        track = counters_find(counters, track->parent);
    }
    return owner->is_async ? span_of("async") : name;
}

void perfetto_timeline_name_tracks(struct perfetto_timeline *timeline,
                                   const struct counters *counters, struct threads *threads,
                                   bool shares_threads)
{
    struct map shared = {0};

    for (uint32_t track = 0; track < timeline->uuids.count; track++) {
        struct track_owner *owner = track_log_owner(timeline->log, track);
        struct span name = describe_owner(owner, counters, timeline->uuids.items[track]);

        if (name.length == 0 && owner->tid != NONE)
            name = threads_comm(threads, owner->tid, NONE);
        if (name.length > 0 && owner->name == NONE)
            owner->name = track_log_name(timeline->log, name);
        track_forget_made_up_owner(timeline->log, track);
        if (shares_threads && owner->tid != NONE && owner->tid != 0 &&
            map_find_or_add(&shared, owner->tid, track) == track)
            owner->thread = threads_id(threads, owner->pid, owner->tid, NONE);
    }
    map_free(&shared);
}

void perfetto_timeline_free(struct perfetto_timeline *timeline)
{
    track_log_finish(timeline->log);
    array_free(&timeline->uuids);
    map_free(&timeline->by_uuid);
    map_free(&timeline->async_by_uuid);
    map_free(&timeline->by_task);
    output_free(&timeline->annotations.list);
    output_free(&timeline->annotations.path);
    output_free(&timeline->kept);
}
