/* Parts and records. */
#include "common/stream/reader.h"

#include "common/base/bytes.h"
#include "common/base/diag.h"
#include "common/io/lines.h"
#include "common/stream/reading.h"

void stream_refuse(const struct stream_reader *reader, const char *problem)
{
    fail("%s: offset %" PRIu64 ": invalid stream: %s; make it again with ubt-read",
         reader->in->name, reader->offset, problem);
}

void stream_refuse_sum(const struct stream_reader *reader, const char *what)
{
    fail("%s: offset %" PRIu64 ": %s add up to more than 64 bits hold; the trace may be damaged",
         reader->in->name, reader->offset, what);
}

static _Noreturn void refuse_cut(const struct stream_reader *reader)
{
    diag_cut_input();
    fail("%s: offset %" PRIu64 ": the stream stops before its end record; "
         "an earlier stage was killed, or the file is cut",
         reader->in->name, reader->offset);
}

static _Noreturn void refuse_other_file(const struct stream_reader *reader)
{
    struct input *in = reader->in;

    if (input_offset(in) > 0)
        fail("%s: offset %" PRIu64 ": what follows the end of the stream is not another stream",
             in->name, input_offset(in));
    if (reader->handlers->other_file)
        reader->handlers->other_file(in);
    if (looks_like_text(input_peek(in, 64)))
        fail("%s: found text, not a ubt stream; put ubt-read in front if it is the text of perf "
             "script or ftrace, folded stacks or a console log; a table cannot be read back",
             in->name);
    fail("%s: found other binary data, not a ubt stream; if it is a trace, put ubt-read in front, "
         "and ubt-symbolize for names",
         in->name);
}

bool stream_recognise(struct input *in)
{
    return span_is(input_peek(in, STREAM_MAGIC_SIZE), STREAM_MAGIC);
}

/* Returns the minor version. */
static unsigned read_header(struct stream_reader *reader)
{
    struct input *in = reader->in;
    const struct span header = input_peek(in, STREAM_HEADER_SIZE);

    reader->offset = input_offset(in);
    if (memcmp(header.data, STREAM_MAGIC, (size_t)min_u64(header.length, STREAM_MAGIC_SIZE)) != 0)
        refuse_other_file(reader);
    if (header.length < STREAM_HEADER_SIZE)
        refuse_cut(reader);

    const unsigned major = load_u16(input_data(in) + STREAM_MAGIC_SIZE, false);

    if (major != STREAM_MAJOR)
        fail("%s: the stream is of format version %u, and this ubt reads version %d; use a newer "
             "ubt",
             in->name, major, STREAM_MAJOR);

    const unsigned minor = load_u16(input_data(in) + STREAM_MAGIC_SIZE + 2, false);

    input_skip(in, STREAM_HEADER_SIZE);
    return minor;
}

/* The body stays valid until the input is next filled. */
static void next_record(struct stream_reader *reader, struct record *record)
{
    struct input *in = reader->in;

    reader->offset = input_offset(in);
    if (input_fill(in, RECORD_HEADER_SIZE) < RECORD_HEADER_SIZE)
        refuse_cut(reader);

    const uint32_t header = load_u32(input_data(in), false);
    const size_t length = header >> 8;
    const uint32_t type = header & 0xff;

    if (type == 0)
        stream_refuse(reader, "a record of type 0");
    if (type == RECORD_RESERVED ||
        input_fill(in, RECORD_HEADER_SIZE + length) < RECORD_HEADER_SIZE + length)
        refuse_cut(reader);
    /* Clearing the whole struct would take longer than reading most records. */
    record->type = type;
    record->body = span_of_bytes(input_data(in) + RECORD_HEADER_SIZE, length);
    record->id = 0;
    record->number = 0;
    record->text = (struct span){0};
    input_skip(in, RECORD_HEADER_SIZE + length);
}

bool stream_has_block_ready(const struct stream_reader *reader)
{
    const size_t available = input_fill(reader->in, 0);
    const uint32_t header = load_u32(input_data(reader->in), false);

    return available >= RECORD_HEADER_SIZE + (header >> 8) && (header & 0xff) == RECORD_EVENTS;
}

static void forget_extras(struct block_extras *extras)
{
    output_clear(&extras->bytes);
    extras->outcomes.count = 0;
}

static void read_block(struct stream_reader *reader, const struct record *record)
{
    struct trace *trace = reader->trace;

    if (!trace->part.started)
        stream_refuse(reader, "a block before the start record");
    if (record->body.length == 0)
        stream_refuse(reader, "an empty block");
    measure_stacks(reader);
    trace->has_calls |= record->type == RECORD_CALLS;
    trace->has_events |= record->type == RECORD_EVENTS;
    if (reader->handlers->skips_blocks)
        return;
    trace_label_frames(trace);
    reader->latest = add_saturating(trace->part.start, UINT64_MAX - trace->earlier_parts);
    if (reader->extras.block_length != record->body.length ||
        reader->extras.type != (record->type == RECORD_CALLS ? RECORD_OUTCOMES : RECORD_CONTEXTS))
        forget_extras(&reader->extras);
    if (record->type == RECORD_CALLS)
        read_calls(reader, record->body);
    else
        read_events(reader, record->body);
    reader->pending.is_pending = false;
    forget_extras(&reader->extras);
}

static void read_end(const struct stream_reader *reader, struct span body)
{
    const struct trace_part *part = &reader->trace->part;

    if (body.length == 0)
        stream_refuse(reader, "an end record without a status");
    /*
     * In a pipeline the failed stage has already printed the cause; for a stored stream nothing
     * has.
     */
    if (body.data[0] != END_DONE && (reader->in->seekable || reader->in->unpacker))
        fail("%s: the command that wrote this stream failed; make it again", reader->in->name);
    if (body.data[0] != END_DONE) {
        diag_info("%s: the command that wrote this stream failed", reader->in->name);
        fail_silently();
    }
    for (size_t i = 0; i < part->threads.count; i++)
        if (part->threads.items[i].open.count > 0)
            stream_refuse(reader, "a call is still open at the end");
}

static void begin_part(struct stream_reader *reader)
{
    const unsigned minor = read_header(reader);

    trace_begin_part(reader->trace);
    reader->stacks_measured = 0;
    reader->pending.is_pending = false;
    forget_extras(&reader->extras);
    reader->is_in_part = true;
    if (reader->handlers->begin_part)
        reader->handlers->begin_part(reader->context);
    upgrade_begin_part(reader, minor);
}

static void end_part(struct stream_reader *reader, struct span body)
{
    measure_stacks(reader);
    read_end(reader, body);
    upgrade_end_part(reader);
    trace_end_part(reader->trace);
    reader->is_in_part = false;
    if (reader->handlers->end_part)
        reader->handlers->end_part(reader->context);
}

struct stream_reader *stream_open(struct input *in, struct trace *trace,
                                  const struct stream_handlers *handlers, void *context)
{
    struct stream_reader *reader = allocate(1, sizeof *reader);

    reader->in = in;
    reader->trace = trace;
    reader->handlers = handlers;
    reader->context = context;
    return reader;
}

static bool is_for_handler(const struct stream_handlers *handlers, const struct record *record)
{
    if (handlers_forward_blocks(handlers))
        return true;
    if (record->type == RECORD_OMITTED)
        return record->omitted.bound != BOUND_NONE || record->omitted.failed ||
               record->omitted.was_main;
    return record->type != RECORD_OUTCOMES && record->type != RECORD_CONTEXTS &&
           (record->type != RECORD_STACK_COPY || !handlers->event);
}

static void hand_over(const struct stream_reader *reader, const struct record *record)
{
    if (reader->handlers->record && is_for_handler(reader->handlers, record))
        reader->handlers->record(reader->context, record);
}

void stream_take_definition(struct stream_reader *reader, struct record *record)
{
    read_definition(reader, record);
    if (upgrade_definition(reader, record))
        hand_over(reader, record);
}

bool stream_next(struct stream_reader *reader)
{
    if (!reader->is_in_part) {
        if (input_fill(reader->in, 1) == 0)
            return false;
        begin_part(reader);
        return true;
    }

    struct record record;

    next_record(reader, &record);
    if (record.type == RECORD_END) {
        end_part(reader, record.body);
    } else if (record.type == RECORD_CALLS || record.type == RECORD_EVENTS) {
        read_block(reader, &record);
        hand_over(reader, &record);
    } else {
        stream_take_definition(reader, &record);
    }
    return true;
}

void stream_close(struct stream_reader *reader)
{
    array_free(&reader->values);
    array_free(&reader->mappings);
    output_free(&reader->pending.bytes);
    output_free(&reader->extras.bytes);
    array_free(&reader->extras.outcomes);
    array_free(&reader->stop_functions);
    upgrade_free(&reader->upgrade);
    free(reader);
}

void stream_read(struct input *in, struct trace *trace, const struct stream_handlers *handlers,
                 void *context)
{
    struct stream_reader *reader = stream_open(in, trace, handlers, context);

    while (stream_next(reader))
        continue;
    stream_close(reader);
}
