#include "formats/chrome/write/cpus.h"

uint32_t cpu_tracks_process(struct cpu_tracks *cpus)
{
    if (cpus->process == 0)
        cpus->process = tracks_spare(&cpus->threads->tracks);
    return cpus->process;
}

static void write_run(void *context, const struct schedule_interval *run)
{
    struct cpu_tracks *cpus = context;
    struct chrome_file *file = cpus->threads->file;
    const struct schedule_task *task = &cpus->schedule->tasks.items[run->task];

    if (run->cpu == NONE || run->task == SCHEDULE_IDLE)
        return;
    array_extend(&cpus->list, (size_t)run->cpu + 1);

    struct slices *slices = &cpus->list.items[run->cpu];

    if (!slices->file) {
        const uint32_t process = cpu_tracks_process(cpus);

        *slices = (struct slices){
            file, {process, tracks_spare(&cpus->threads->tracks)}, .category = "sched"};
    }
    slices_begin_unnested(
        slices, trace_elapsed(file->trace, run->start), trace_elapsed(file->trace, run->end),
        task->comm == NONE ? span_of("thread") : trace_label(file->trace, task->comm));
    chrome_put_number(file, "tid", task->tid);
    chrome_end_event(file);
}

const struct schedule_handlers CPU_TRACK_HANDLERS = {.run = write_run};

void cpu_tracks_end_part(struct cpu_tracks *cpus)
{
    struct chrome_file *file = cpus->threads->file;
    struct output name = {0};

    for (size_t i = 0; i < cpus->list.count; i++) {
        const struct chrome_place place = cpus->list.items[i].place;
        const uint32_t number = cpus->schedule->cpus.items[i].number;

        if (!cpus->list.items[i].file)
            continue;
        output_format(&name, "CPU %" PRIu32, number);
        chrome_put_name(file, "thread_name", place, &name);
        chrome_begin_event(file,
                           &(struct chrome_head){CHROME_METADATA, "__metadata",
                                                 span_of("thread_sort_index"), .place = place});
        chrome_put_number(file, "sort_index", min_u64(number, INT32_MAX));
        chrome_end_event(file);
    }
    if (cpus->process != 0) {
        output_text(&name, "CPUs");
        tracks_add_part(&name, file->trace);
        chrome_put_name(file, "process_name", (struct chrome_place){cpus->process, 0}, &name);
    }
    cpus->process = 0;
    array_free(&cpus->list);
    output_free(&name);
}
