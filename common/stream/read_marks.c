/* The records that add details to the calls and events of a block. */
#include "common/stream/arguments.h"
#include "common/stream/record_body.h"

static struct block_extras *take_extras(struct record_body *body, const struct record *record)
{
    struct block_extras *extras = &body->reader->extras;

    extras->type = record->type;
    extras->block_length = take_number(body);
    extras->outcomes.count = 0;
    output_clear(&extras->bytes);
    output_span(&extras->bytes, cursor_counted(&body->cursor));
    require(body, true, NULL);
    return extras;
}

static bool arguments_are_valid(struct span list)
{
    for (struct argument argument; list.length > 0;)
        if (!arguments_next(&list, &argument))
            return false;
    return true;
}

void read_outcomes(struct record_body *body, struct record *record)
{
    struct block_extras *extras = take_extras(body, record);
    struct record_body list = *body;

    list.cursor = cursor_over(output_contents(&extras->bytes), false);
    while (list.cursor.left > 0) {
        struct outcome outcome = {.offset = take_below(&list, RECORD_SIZE_MAX)};

        outcome.bound = (uint8_t)take_below(&list, BOUND_CAUSE_MAX + 1);
        outcome.failed = (take_number(&list) & OUTCOME_FAILED) != 0;
        outcome.arguments = cursor_counted(&list.cursor);
        require(&list, arguments_are_valid(outcome.arguments), "a call's arguments are garbled");
        array_push(&extras->outcomes, outcome);
    }
}

void read_contexts(struct record_body *body, struct record *record)
{
    take_extras(body, record);
}

static void label_frames(const struct record_body *body)
{
    if (!body->reader->handlers->skips_blocks)
        trace_label_frames(body->trace);
}

void read_omitted(struct record_body *body, struct record *record)
{
    struct omitted_call *call = &record->omitted;

    *call = (struct omitted_call){.time = take_number(body)};
    call->thread = take_optional(body, body->part->threads.count);
    call->site = take_optional(body, body->part->sites.count);
    call->bound = bound_unless_stopped(trace_thread(body->trace, call->thread),
                                       (uint8_t)take_below(body, BOUND_CAUSE_MAX + 1));

    const uint64_t flags = take_number(body);

    require(body, call->time <= TIME_MAX, "a time of 2^63 or more");
    call->failed = flags & OUTCOME_FAILED;
    call->is_outermost = flags & OMITTED_OUTERMOST;
    call->was_main = flags & OMITTED_MAIN;
    call->of_samples = flags & OMITTED_SAMPLES;
    label_frames(body);
}

/* A compiler may add a suffix, as in do_trace.lto_priv.0. */
static bool is_function(const struct trace *trace, uint32_t frame, struct span name)
{
    if (!trace->part.frames.items[frame].named)
        return false;

    struct span label = trace_frame_label(trace, frame);

    return span_equal(span_take_until(&label, '.'), name);
}

void read_stop(struct record_body *body, struct record *record)
{
    struct stream_reader *reader = body->reader;
    struct log_stop *stop = &record->stop;

    stop->thread = take_below(body, body->part->threads.count);
    stop->name = cursor_counted(&body->cursor);
    stop->count = take_below(body, DEPTH_MAX + 1);
    reader->stop_functions.count = 0;
    for (size_t i = 0; i < stop->count; i++) {
        const uint32_t frame = take_below(body, body->part->frames.count);

        array_push(&reader->stop_functions, frame);
        if (is_function(body->trace, frame, stop->name))
            body->part->threads.items[stop->thread].was_stopped = true;
    }
    stop->functions = reader->stop_functions.items;
    label_frames(body);
}
