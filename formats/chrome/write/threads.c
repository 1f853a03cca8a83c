#include "formats/chrome/write/threads.h"

struct chrome_track *chrome_threads_find(struct chrome_threads *threads, uint32_t thread,
                                         uint32_t cpu, uint32_t type)
{
    const uint32_t index = tracks_find(&threads->tracks, thread, cpu, type);
    const struct viewer_track *track = &threads->tracks.list.items[index];

    if (index == threads->list.count)
        array_push(&threads->list,
                   (struct chrome_track){.slices = {threads->file,
                                                    {track->pid, track->tid},
                                                    .category = type == NONE ? "call" : "sample"}});
    return &threads->list.items[index];
}

void chrome_put_name(struct chrome_file *file, const char *what, struct chrome_place place,
                     struct output *name)
{
    chrome_begin_event(
        file, &(struct chrome_head){CHROME_METADATA, "__metadata", span_of(what), .place = place});
    chrome_begin_argument(file, "", span_of("name"));
    chrome_put_string(file, output_contents(name));
    chrome_end_event(file);
    output_clear(name);
}

void chrome_threads_end_part(struct chrome_threads *threads)
{
    struct tracks *tracks = &threads->tracks;
    struct output name = {0};

    for (size_t i = 0; i < threads->list.count; i++) {
        struct chrome_track *track = &threads->list.items[i];

        sampler_finish(&track->sampler, &track->slices);
        slices_finish(&track->slices);
        tracks_describe(&name, tracks, &tracks->list.items[i]);
        chrome_put_name(threads->file, "thread_name", track->slices.place, &name);
    }
    for (size_t i = 0; i < tracks->groups.count; i++) {
        const struct track_group *group = &tracks->groups.items[i];

        tracks_describe_process(&name, tracks, group);
        chrome_put_name(threads->file, "process_name", (struct chrome_place){group->id, 0}, &name);
    }
    output_free(&name);
    array_free(&threads->list);
    tracks_end_part(tracks);
}
