/* Encodes calls and events. */
#include "common/stream/arguments.h"
#include "common/stream/entries.h"
#include "common/stream/writer.h"

enum {
    CALLS_PER_CHECK = 512
};

static const struct finding_kind LATE_EVENTS = {"late_events", SEVERITY_DAMAGE,
                                                "events out of time order",
                                                "each was given the time of the event before it"};

/* Later stages start on new frames and stacks at their block, so many of those end it too. */
static void prepare_block(struct writer *writer, enum record_type type, uint64_t time)
{
    if (LIKELY(writer->block_type == type && writer->block.used - 1 < BLOCK_SIZE &&
               writer->block_extras.used < BLOCK_SIZE && writer->bytes_ahead < BLOCK_SIZE))
        return;
    writer_end_block(writer);
    writer_start(writer, time);
    writer->part.has_data = true;
    writer->block_type = type;
    writer->block_time = 0;
    writer->block_thread = NONE;
}

uint8_t *writer_calls_room(struct writer *writer, uint32_t thread, uint32_t cpu, uint64_t time,
                           size_t count)
{
    prepare_block(writer, RECORD_CALLS, time);

    uint8_t *at = output_reserve(&writer->block, (count + 1) * CALL_ENTRY_SIZE_MAX);

    if (thread != writer->block_thread || cpu != writer->block_cpu ||
        time - writer->block_time > HEAD_DELTA_MAX) {
        *at++ = TAG_SWITCH;
        at = store_varint(at, thread);
        at = store_optional(at, cpu);
        at = store_varint(at, zigzag(time - writer->block_time));
        output_advance(&writer->block, at);
        writer->block_thread = thread;
        writer->block_cpu = cpu;
        writer->block_time = time;
    }
    return at;
}

static uint8_t *store_marked(uint8_t *at, uint64_t delta, const struct call *call)
{
    at = store_head(at, delta, TAG_MARKED);
    if (call->kind == CALL_EXIT) {
        *at++ = call->repair == REPAIR_OPEN ? MARK_OPEN_EXIT : MARK_LOST_EXIT;
        return at;
    }
    if (call->kind == CALL_ORPHAN)
        *at++ = MARK_ORPHAN;
    else
        *at++ = call->repair == REPAIR_NONE ? MARK_ENTER : MARK_LOST_ENTER;
    return store_varint(at, call->site);
}

static uint8_t *store_outcome(struct writer *writer, uint8_t *at, uint64_t delta,
                              const struct call *exit)
{
    struct output *outcomes = &writer->block_extras;

    output_varint(outcomes, (uint64_t)(at - writer->block.buffer));
    output_varint(outcomes, exit->bound);
    output_varint(outcomes, exit->failed ? OUTCOME_FAILED : 0);
    output_counted(outcomes, call_arguments(exit));
    return exit->repair == REPAIR_NONE ? store_head(at, delta, TAG_EXIT)
                                       : store_marked(at, delta, exit);
}

_Static_assert((int)CALL_EXIT == TAG_EXIT && (int)CALL_ENTER == TAG_ENTER,
               "a plain call's kind is its tag, and tells its length");

/*
 * Stops early at a step in time that only a switch entry can make, and when the outcomes fill the
 * block. Returns how many it took.
 */
static size_t store_calls(struct writer *writer, uint8_t *at, const struct call *calls,
                          size_t count)
{
    uint64_t time = writer->block_time;
    size_t done = 0;

    for (; done < count; done++) {
        const struct call *call = &calls[done];
        const uint64_t delta = call->time - time;
        const unsigned kind = call->kind;

        if (UNLIKELY(delta > HEAD_DELTA_MAX))
            break;
        time = call->time;
        if (UNLIKELY(call_has_outcome(call))) {
            at = store_outcome(writer, at, delta, call);
            count = writer->block_extras.used < BLOCK_SIZE ? count : done + 1;
        } else if (LIKELY((kind >> 1 | call->repair | ((call->site >> 16) & (0U - kind))) == 0)) {
            at = store_head(at, delta, kind);
            store_u16(at, (uint16_t)call->site, false);
            at += (size_t)kind * 2;
        } else {
            at = store_marked(at, delta, call);
        }
    }
    output_advance(&writer->block, at);
    writer->block_time = time;
    return done;
}

void writer_calls(struct writer *writer, const struct call_run *run)
{
    for (size_t done = 0; done < run->count;) {
        const size_t count = (size_t)min_u64(run->count - done, CALLS_PER_CHECK);
        const struct call *calls = run->calls + done;
        uint8_t *at = writer_calls_room(writer, run->thread, run->cpu, calls->time, count);

        done += store_calls(writer, at, calls, count);
    }
}

static void put_values(struct writer *writer, const struct event_shape *shape,
                       const struct value *values)
{
    const size_t first = shape->first_field;
    const size_t count = shape->field_count;
    const uint8_t *kinds = writer->field_kinds.items;
    uint8_t *at = output_reserve(&writer->block, count * VARINT_MAX);

    for (size_t i = 0; i < count; i++) {
        const uint8_t kind = kinds[first + i];
        const uint64_t number = values[i].number;

        at = store_varint(at, kind == FIELD_SIGNED ? zigzag(number) : number);
        if (kind >= FIELD_TEXT && number > 0) {
            output_advance(&writer->block, at);
            at = output_reserve(&writer->block, (size_t)number + count * VARINT_MAX);
            memcpy(at, values[i].data, (size_t)number);
            at += number;
        }
    }
    output_advance(&writer->block, at);
}

static void put_context(struct writer *writer, unsigned context)
{
    struct output *contexts = &writer->block_extras;
    const size_t byte = writer->block_events / CONTEXTS_PER_BYTE;

    while (contexts->used <= byte)
        output_char(contexts, 0);
    contexts->buffer[byte] |= (uint8_t)(context << context_shift(writer->block_events));
}

void writer_event(struct writer *writer, const struct event *event)
{
    const struct event_shape *shape = &writer->shapes.items[event->type];
    uint64_t time = event->time;

    if (UNLIKELY(time < writer->part.event_time || time > TIME_MAX)) {
        findings_add(&writer->findings, &LATE_EVENTS, 1, "first at time %" PRIu64 " ns", time);
        time = writer->part.event_time;
    }
    if (UNLIKELY(event->copy) && event->thread != NONE)
        writer_put_stack_copy(writer, event, time);
    prepare_block(writer, RECORD_EVENTS, time);
    if (event->context != CONTEXT_UNKNOWN)
        put_context(writer, event->context);
    writer->block_events++;

    uint8_t *at = output_reserve(&writer->block, (size_t)6 * VARINT_MAX);

    at = store_varint(at, (uint64_t)event->type << EVENT_TYPE_SHIFT |
                              (event->stack != NONE ? EVENT_HAS_STACK : 0) |
                              (event->repaired ? EVENT_REPAIRED : 0));
    at = store_varint(at, time - writer->block_time);
    at = store_optional(at, event->thread);
    at = store_optional(at, event->cpu);
    if (shape->weighted)
        at = store_varint(at, event->weight);
    if (event->stack != NONE)
        at = store_varint(at, event->stack);
    output_advance(&writer->block, at);
    if (shape->field_count > 0)
        put_values(writer, shape, event->values);
    writer->block_time = writer->part.event_time = time;
    /* With no definition between a copy and its block, a reader can use the copy in place. */
    if (UNLIKELY(event->copy))
        writer_end_block(writer);
}
