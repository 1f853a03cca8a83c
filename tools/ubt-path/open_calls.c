#include "tools/ubt-path/open_calls.h"

static struct call_track *find_track(struct open_calls *calls, struct map *map, uint32_t key,
                                     uint32_t tid)
{
    const uint32_t index = map_find_or_add(map, key, calls->tracks.count);

    if (index == calls->tracks.count) {
        uint32_t last = open_calls_first_track(calls, tid);

        array_push(&calls->tracks, (struct call_track){spool_in(calls->scratch), .next = NONE});
        if (last == NONE) {
            map_put(&calls->by_tid, tid, index);
        } else {
            while (calls->tracks.items[last].next != NONE)
                last = calls->tracks.items[last].next;
            calls->tracks.items[last].next = index;
        }
    }
    return &calls->tracks.items[index];
}

void open_calls_take(struct open_calls *calls, const struct trace *trace,
                     const struct call_run *run)
{
    const uint32_t tid = trace_thread(trace, run->thread)->tid;

    if (tid == NONE || tid == 0)
        return;

    struct call_track *track = find_track(calls, &calls->by_thread, run->thread, tid);

    for (size_t i = 0; i < run->count; i++)
        spool_append(&track->calls, (struct spool_entry){run->calls[i].time, run->calls[i].site,
                                                         NONE, NONE, run->calls[i].kind, 0});
}

static void end_initcall(struct call_track *track, uint64_t time)
{
    if (track->is_in_initcall)
        spool_append(&track->calls, (struct spool_entry){time, NONE, NONE, NONE, CALL_EXIT, 0});
    track->is_in_initcall = false;
}

void open_calls_set_initcall(struct open_calls *calls, uint32_t tid, uint64_t time, uint32_t label)
{
    struct call_track *track = find_track(calls, &calls->initcalls_by_tid, tid, tid);

    end_initcall(track, time);
    if (label != NONE)
        spool_append(&track->calls, (struct spool_entry){time, NONE, label, NONE, CALL_ENTER, 0});
    track->is_in_initcall = label != NONE;
}

void open_calls_end_initcalls(struct open_calls *calls, uint64_t time)
{
    for (size_t i = 0; calls->initcalls_by_tid.count > 0 && i < calls->tracks.count; i++)
        end_initcall(&calls->tracks.items[i], time);
}

uint64_t call_track_advance(struct call_track *track, uint64_t time)
{
    for (; track->position < track->calls.count; track->position++) {
        const struct spool_entry *entry = spool_at(&track->reader, &track->calls, track->position);

        if (entry->time > time)
            return entry->time;
        if (entry->kind == CALL_ENTER)
            array_push(&track->open, (struct task_call){entry->time, entry->subject, entry->other});
        else
            track->open.count--;
    }
    array_free(&track->reader.entries);
    return UINT64_MAX;
}

void open_calls_free(struct open_calls *calls)
{
    for (size_t i = 0; i < calls->tracks.count; i++) {
        spool_free(&calls->tracks.items[i].calls);
        array_free(&calls->tracks.items[i].reader.entries);
        array_free(&calls->tracks.items[i].open);
    }
    array_free(&calls->tracks);
    map_free(&calls->by_thread);
    map_free(&calls->by_tid);
    map_free(&calls->initcalls_by_tid);
}
