#include "tools/ubt-path/samples.h"

#include <unistd.h>

#include "common/io/scratch.h"

struct sample_filter {
    const struct held_stream *held;
    const struct path *path;
    const struct tasks *tasks;
    struct trace trace;
    struct rewriter rewriter;
    struct entry_spool_reader reader;
    uint64_t steps_left;
    held_definitions_user *use;
    void *context;
};

struct held_stream *held_stream_new(const struct trace *trace)
{
    struct held_stream *held = allocate(1, sizeof *held);

    held->file = scratch_open();
    held->rewriter = (struct rewriter){.writer = writer_open(&held->file), .trace = trace};
    return held;
}

static bool is_of_threads(uint32_t type)
{
    return type == RECORD_THREAD || type == RECORD_RENAME || type == RECORD_MAPPINGS;
}

void held_stream_take_record(struct held_stream *held, const struct record *record)
{
    if (is_of_threads(record->type) || record->type == RECORD_MODULE ||
        record->type == RECORD_INODE || record->type == RECORD_SYMBOL ||
        (record->type == RECORD_OMITTED && record->omitted.of_samples))
        rewrite_record(&held->rewriter, record);
}

void held_stream_take_sample(struct held_stream *held, const struct event *event)
{
    const struct event sample = rewrite_event(&held->rewriter, event);

    writer_event(held->rewriter.writer, &sample);
    held->has_samples = true;
}

static void copy_record(void *context, const struct record *record)
{
    struct sample_filter *filter = context;

    if (record->type != RECORD_START && (filter->held->has_samples || !is_of_threads(record->type)))
        rewrite_record(&filter->rewriter, record);
}

static void filter_sample(void *context, const struct event *event)
{
    struct sample_filter *filter = context;

    for (; filter->steps_left > 0 && event->time >= filter->path->start; filter->steps_left--) {
        const struct spool_entry *step =
            spool_at(&filter->reader, &filter->path->steps, filter->steps_left - 1);

        if (step->kind >= STATE_COUNT || step->time < event->time)
            continue;
        if (step->kind != STATE_UNKNOWN && filter->tasks->list.items[step->subject].tid ==
                                               trace_thread(&filter->trace, event->thread)->tid) {
            const struct event sample = rewrite_event(&filter->rewriter, event);

            writer_event(filter->rewriter.writer, &sample);
        }
        return;
    }
}

static void end_part(void *context)
{
    struct sample_filter *filter = context;

    filter->use(filter->context, &filter->rewriter);
}

void held_stream_write(struct held_stream *held, const struct path *path, const struct tasks *tasks,
                       struct writer *writer, held_definitions_user *use, void *context)
{
    static const struct stream_handlers handlers = {.record = copy_record,
                                                    .event = filter_sample,
                                                    .end_part = end_part,
                                                    .allows_large_sums = true};
    struct sample_filter filter = {held,
                                   path,
                                   tasks,
                                   .rewriter = {.writer = writer, .trace = &filter.trace},
                                   .steps_left = path->steps.count,
                                   .use = use,
                                   .context = context};

    writer_finish(held->rewriter.writer);

    struct input *in = input_from_descriptor(scratch_rewind(&held->file), SCRATCH_NAME);

    held->file.fd = -1;
    stream_read(in, &filter.trace, &handlers, &filter);
    input_close(in);
    array_free(&filter.reader.entries);
    rewriter_free(&filter.rewriter);
    trace_free(&filter.trace);
}

void held_stream_free(struct held_stream *held)
{
    if (held->file.fd >= 0)
        close(held->file.fd);
    writer_free(held->rewriter.writer);
    rewriter_free(&held->rewriter);
    output_free(&held->file);
    free(held);
}
