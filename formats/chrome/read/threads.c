#include "formats/chrome/read/threads.h"

static uint32_t place_of(struct chrome_tasks *tasks, struct chrome_task process)
{
    const uint32_t place = map_find_or_add(
        &tasks->process_places, pair_key(process.text, process.number), tasks->processes.count);

    if (UNLIKELY(place == tasks->processes.count))
        array_push(&tasks->processes, (struct chrome_process){process, process.text, NONE});
    return place;
}

struct chrome_process *chrome_process_of(struct chrome_tasks *tasks, struct chrome_task process)
{
    const uint32_t place = place_of(tasks, process);

    return &tasks->processes.items[place];
}

static uint64_t thread_key(uint32_t process, struct chrome_task thread)
{
    const bool is_text = thread.text != NONE;

    return pair_key(process << 1 | is_text, is_text ? thread.text : thread.number);
}

static uint32_t add_track(struct chrome_tasks *tasks, struct track_log *log, uint32_t process,
                          struct chrome_task thread)
{
    const uint32_t track =
        track_log_add_track(log, tasks->processes.items[process].id.number, thread.number);

    track_log_owner(log, track)->name = thread.text;
    array_push(&tasks->track_processes, process);
    return track;
}

static uint32_t find_thread_track(struct chrome_tasks *tasks, struct track_log *log,
                                  struct chrome_task process, struct chrome_task thread)
{
    if (thread.number == NONE && thread.text == NONE)
        thread = process;

    const uint32_t place = place_of(tasks, process);
    const size_t next = tasks->track_processes.count;
    const uint32_t track = map_find_or_add(&tasks->tracks, thread_key(place, thread), next);

    return LIKELY(track != next) ? track : add_track(tasks, log, place, thread);
}

static bool is_same(struct chrome_task a, struct chrome_task b)
{
    return pair_key(a.text, a.number) == pair_key(b.text, b.number);
}

uint32_t chrome_thread_track(struct chrome_tasks *tasks, struct track_log *log,
                             struct chrome_task process, struct chrome_task thread)
{
    struct chrome_thread *last = &tasks->last;

    if (tasks->tracks.count == 0 || !is_same(thread, last->id) || !is_same(process, last->process))
        *last =
            (struct chrome_thread){process, thread, find_thread_track(tasks, log, process, thread)};
    return last->track;
}

uint32_t chrome_async_track(struct chrome_tasks *tasks, struct track_log *log,
                            struct chrome_task process)
{
    const uint32_t place = place_of(tasks, process);
    uint32_t *track = &tasks->processes.items[place].async_track;

    if (*track == NONE) {
        *track = add_track(tasks, log, place,
                           (struct chrome_task){NONE, track_log_name(log, span_of("async"))});
        track_log_owner(log, *track)->is_async = true;
    }
    return *track;
}

void chrome_tasks_finish(struct chrome_tasks *tasks, struct track_log *log)
{
    for (uint32_t track = 0; track < tasks->track_processes.count; track++) {
        struct track_owner *owner = track_log_owner(log, track);

        if (owner->name == NONE)
            owner->name = tasks->processes.items[tasks->track_processes.items[track]].name;
    }
    array_free(&tasks->processes);
    map_free(&tasks->process_places);
    map_free(&tasks->tracks);
    array_free(&tasks->track_processes);
}
