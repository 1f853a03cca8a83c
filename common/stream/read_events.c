/* Decodes a block of events. */
#include "common/base/cursor.h"
#include "common/stream/entries.h"
#include "common/stream/reading.h"

/* False if a value names a frame that is not defined. */
static bool take_values(struct stream_reader *reader, struct cursor *cursor,
                        const struct event_type *type)
{
    array_reserve(&reader->values, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        const uint32_t kind = type->fields[i].kind;
        struct value value = {cursor_varint(cursor), NULL};

        if (kind >= FIELD_TEXT)
            value = value_of_span(cursor_bytes(cursor, value.number));
        else if (kind == FIELD_SIGNED)
            value.number = unzigzag(value.number);
        else if (kind == FIELD_FRAME && value.number >= reader->trace->part.frames.count)
            return false;
        reader->values.items[i] = value;
    }
    return true;
}

static struct event take_event(struct stream_reader *reader, struct cursor *cursor,
                               uint64_t previous)
{
    const struct trace_part *part = &reader->trace->part;
    const uint64_t head = cursor_varint(cursor);

    if (head >> EVENT_TYPE_SHIFT >= part->types.count)
        stream_refuse(reader, "an event type that is not defined");

    const struct event_type *type = &part->types.items[head >> EVENT_TYPE_SHIFT];
    const uint64_t step = cursor_varint(cursor);
    const uint64_t thread = cursor_varint(cursor);
    const uint64_t cpu = cursor_varint(cursor);
    const uint64_t weight = type->class == EVENT_SAMPLE ? cursor_varint(cursor) : 0;
    const bool has_stack = (head & EVENT_HAS_STACK) != 0;
    const uint64_t stack = has_stack ? cursor_varint(cursor) : NONE;
    const bool frames_defined = take_values(reader, cursor, type);

    if (cursor->overrun)
        stream_refuse(reader, "an event runs past its block");
    if (!frames_defined || thread > part->threads.count || cpu > NONE ||
        (has_stack && stack >= part->stacks.count))
        stream_refuse(reader, "an event's thread, stack or frame is not defined");
    if (step > TIME_MAX - previous || previous + step < part->event_time)
        stream_refuse(reader, "events are out of time order");
    return (struct event){
        .time = previous + step,
        .weight = weight,
        .type = (uint32_t)(head >> EVENT_TYPE_SHIFT),
        .thread = (uint32_t)thread - 1,
        .cpu = (uint32_t)cpu - 1,
        .stack = (uint32_t)stack,
        .repaired = (head & EVENT_REPAIRED) != 0,
        .values = reader->values.items,
    };
}

void read_events(struct stream_reader *reader, struct span block)
{
    struct trace_part *part = &reader->trace->part;
    struct pending_copy *pending = &reader->pending;
    struct cursor cursor = cursor_over(block, false);
    const struct output *contexts = &reader->extras.bytes;
    size_t index = 0;

    for (uint64_t time = 0; cursor.left > 0; index++) {
        struct event event = take_event(reader, &cursor, time);

        if (index / CONTEXTS_PER_BYTE < contexts->used)
            event.context =
                contexts->buffer[index / CONTEXTS_PER_BYTE] >> context_shift(index) & CONTEXT_MASK;
        if (UNLIKELY(pending->is_pending)) {
            if (pending->thread == event.thread && pending->time == event.time)
                event.copy = &pending->copy;
            pending->is_pending = false;
        }
        part->event_time = time = event.time;
        stream_extend_part(reader, time);
        if (event.weight > 0)
            stream_add_up(reader, &reader->trace->weights.items[part->sample_ids.items[event.type]],
                          event.weight, "the weights of the samples");
        if (reader->handlers->event)
            reader->handlers->event(reader->context, &event);
    }
}
