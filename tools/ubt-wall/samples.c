#include "tools/ubt-wall/samples.h"

#include "common/source/stack_table.h"

enum {
    ADDED_FRAMES_MAX = 2 /* the waker and the state */
};

struct wall_samples {
    struct rewriter *rewriter;
    struct stack_table stacks;
    ARRAY(uint32_t) frames; /* of the sample being written */
    /* These are the output's ids plus one, or 0 until they are defined. */
    uint32_t types[2]; /* without and with a waker */
    uint32_t states[STATE_COUNT];
    uint32_t interrupt;
    struct map wakers; /* frames, by the label of the thread's name */
    bool has_unknown;
};

struct wall_samples *wall_samples_new(struct rewriter *rewriter)
{
    struct wall_samples *samples = allocate(1, sizeof *samples);

    samples->rewriter = rewriter;
    samples->stacks.writer = rewriter->writer;
    return samples;
}

static uint32_t define_frame(struct writer *writer, struct span name)
{
    const uint32_t frame = writer_frame(writer, FRAME_FUNCTION, NONE, 0);

    writer_name(writer, frame, &(struct frame_name){.text = name});
    return frame;
}

static uint32_t fixed_frame(struct writer *writer, uint32_t *plus_one, const char *name)
{
    if (*plus_one == 0)
        *plus_one = 1 + define_frame(writer, span_of(name));
    return *plus_one - 1;
}

static struct span name_of(const struct trace *trace, const struct thread *thread)
{
    return thread->comm == NONE ? span_of("") : trace_label(trace, thread->comm);
}

uint32_t wall_samples_thread(struct wall_samples *samples, uint32_t thread,
                             const struct thread *name)
{
    struct writer *writer = samples->rewriter->writer;
    const struct span comm = name_of(samples->rewriter->trace, name);

    if (thread == NONE)
        return writer_thread(writer, name->pid, name->tid, comm);
    writer_rename(writer, thread, name->pid, comm);
    return thread;
}

static uint32_t waker_frame(struct wall_samples *samples, const struct thread *waker)
{
    uint32_t frame = map_get(&samples->wakers, waker->comm);

    if (frame != NONE)
        return frame;

    const struct span comm = name_of(samples->rewriter->trace, waker);
    struct output name = {0};

    output_text(&name, "[woken by ");
    output_span(&name, comm.length > 0 ? comm : span_of("an unnamed thread"));
    output_char(&name, ']');
    frame = define_frame(samples->rewriter->writer, output_contents(&name));
    map_put(&samples->wakers, waker->comm, frame);
    output_free(&name);
    return frame;
}

static uint32_t stack_of(struct wall_samples *samples, const struct wall_sample *sample)
{
    struct rewriter *rewriter = samples->rewriter;
    struct writer *writer = rewriter->writer;
    const size_t depth = sample->stack ? sample->stack->ids.count : 0;

    samples->frames.count = 0;
    for (size_t i = 0; i < min_u64(depth, DEPTH_MAX - ADDED_FRAMES_MAX); i++)
        array_push(&samples->frames, rewrite_frame(rewriter, sample->stack->ids.items[i]));
    if (sample->waker.thread != NONE)
        array_push(&samples->frames,
                   waker_frame(samples, trace_thread(rewriter->trace, sample->waker.thread)));
    else if (sample->waker.context >= CONTEXT_SOFTIRQ)
        array_push(&samples->frames,
                   fixed_frame(writer, &samples->interrupt, "[woken by an interrupt]"));
    array_push(&samples->frames, fixed_frame(writer, &samples->states[sample->state],
                                             time_state_name(sample->state)));
    return stack_table_whole(&samples->stacks, samples->frames.items, samples->frames.count);
}

static uint32_t type_of(struct wall_samples *samples, bool has_waker)
{
    static const struct field fields[] = {{{"waker_tid", 9}, FIELD_UNSIGNED},
                                          {{"waker_comm", 10}, FIELD_TEXT}};

    if (samples->types[has_waker] == 0)
        samples->types[has_waker] =
            1 + writer_event_type(samples->rewriter->writer,
                                  &(struct event_type){EVENT_SAMPLE, span_of("wall"), span_of("ns"),
                                                       fields, has_waker ? COUNT_OF(fields) : 0});
    return samples->types[has_waker] - 1;
}

void wall_samples_write(struct wall_samples *samples, const struct wall_sample *sample)
{
    const struct trace *trace = samples->rewriter->trace;
    struct writer *writer = samples->rewriter->writer;
    const struct thread *waker = trace_thread(trace, sample->waker.thread);
    const struct value values[] = {{.number = waker->tid}, value_of_span(name_of(trace, waker))};
    const uint32_t type = type_of(samples, waker->tid != NONE);
    const uint64_t time = trace->part.event_time;

    /* Any stack may lack some of this time, so that a gate must not take its weight as exact. */
    if (sample->state == STATE_UNKNOWN && !samples->has_unknown)
        writer_omitted(writer,
                       &(struct omitted_call){time, NONE, NONE, BOUND_LOST, .of_samples = true});
    samples->has_unknown |= sample->state == STATE_UNKNOWN;
    writer_event(writer, &(struct event){time, sample->weight, type, sample->thread, sample->cpu,
                                         stack_of(samples, sample), .values = values});
}

void wall_samples_free(struct wall_samples *samples)
{
    stack_table_free(&samples->stacks);
    array_free(&samples->frames);
    map_free(&samples->wakers);
    free(samples);
}
