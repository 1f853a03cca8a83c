#include "formats/perfetto/write/packet.h"

#include "common/base/diag.h"

enum {
    STATE_CLEARED = 1, /* a flag of the sequence */
    SNAPSHOT_CLOCK = 1,
    SNAPSHOT_CLOCK_ID = 1,
    SNAPSHOT_CLOCK_TIME = 2,
    SNAPSHOT_CLOCK_INCREMENTAL = 3,
    BOOT_CLOCK = 6,      /* the one that ftrace's events are on */
    SEQUENCE_CLOCK = 64, /* the first of those that a sequence may define */

    INTERNED_FRAMES = 6,
    INTERNED_STACKS = 7,
    INTERNED_MAPPINGS = 19,
    ENTRY_ID = 1,
    ENTRY_VALUE = 2, /* a name, the id of a frame's name, or that of a stack's frame */
    FRAME_MAPPING = 3,
    ONLY_MAPPING = 1,
};

uint64_t packet_time(const struct packet_writer *writer, uint64_t time)
{
    const uint64_t result =
        writer->trace->part_count == 1 ? time : trace_timeline(writer->trace, time);

    if (UNLIKELY(result > TIME_MAX))
        fail("laid end to end, the parts go past the limit of 2^63 ns; convert them one by one");
    return result;
}

static void end_packet(struct packet_writer *writer, uint32_t sequence, uint32_t field,
                       struct output *message)
{
    protobuf_put_number(&writer->packet, PACKET_SEQUENCE_ID, sequence);
    protobuf_put_message(&writer->packet, field, message);
    protobuf_put_message(writer->out, TRACE_PACKET, &writer->packet);
}

void packet_begin_sequence(struct packet_writer *writer, struct packet_sequence *sequence,
                           struct output *defaults)
{
    static const uint32_t clocks[] = {BOOT_CLOCK, SEQUENCE_CLOCK};

    *sequence = (struct packet_sequence){.id = PLAIN_SEQUENCE + ++writer->sequence_count};
    protobuf_put_number(&writer->packet, PACKET_SEQUENCE_FLAGS, STATE_CLEARED);
    protobuf_put_number(defaults, PACKET_CLOCK_ID, SEQUENCE_CLOCK);
    protobuf_put_message(&writer->packet, PACKET_DEFAULTS, defaults);
    for (size_t i = 0; i < COUNT_OF(clocks); i++) {
        protobuf_put_number(&writer->entry, SNAPSHOT_CLOCK_ID, clocks[i]);
        protobuf_put_present(&writer->entry, SNAPSHOT_CLOCK_TIME, 0);
        protobuf_put_number(&writer->entry, SNAPSHOT_CLOCK_INCREMENTAL,
                            clocks[i] == SEQUENCE_CLOCK);
        protobuf_put_message(&writer->text, SNAPSHOT_CLOCK, &writer->entry);
    }
    end_packet(writer, sequence->id, PACKET_CLOCK_SNAPSHOT, &writer->text);
}

/*
 * The flag that marks a packet as needing earlier ones is omitted: it matters only if packets can
 * be lost.
 */
void packet_put(struct packet_writer *writer, struct packet_sequence *sequence, uint64_t time,
                uint32_t field, struct output *message)
{
    protobuf_put_present(&writer->packet, PACKET_TIMESTAMP, time - sequence->time);
    sequence->time = time;
    if (writer->interned.used > 0)
        protobuf_put_message(&writer->packet, PACKET_INTERNED_DATA, &writer->interned);
    end_packet(writer, sequence->id, field, message);
}

void packet_put_plain(struct packet_writer *writer, uint64_t time, uint32_t field,
                      struct output *message)
{
    protobuf_put_number(&writer->packet, PACKET_TIMESTAMP, time);
    end_packet(writer, PLAIN_SEQUENCE, field, message);
}

void packet_put_text(struct packet_writer *writer, struct output *message, uint32_t field,
                     struct span text)
{
    output_escaped(&writer->text, text, ESCAPE_TERMINAL);
    protobuf_put_message(message, field, &writer->text);
}

/* Interning a function's name also defines a frame with the same id. */
uint64_t packet_intern(struct packet_writer *writer, const struct packet_sequence *sequence,
                       enum interned_table table, uint32_t label)
{
    const uint64_t id = (uint64_t)label + 1;
    struct output *entry = &writer->entry;

    if (LIKELY(map_get(&writer->defined[table], pair_key(sequence->id, label)) != NONE))
        return id;
    map_put(&writer->defined[table], pair_key(sequence->id, label), 0);
    protobuf_put_number(entry, ENTRY_ID, id);
    packet_put_text(writer, entry, ENTRY_VALUE, trace_label(writer->trace, label));
    protobuf_put_message(&writer->interned, table, entry);
    if (table == INTERNED_FUNCTION_NAMES) {
        protobuf_put_number(entry, ENTRY_ID, id);
        protobuf_put_number(entry, ENTRY_VALUE, id);
        protobuf_put_number(entry, FRAME_MAPPING, ONLY_MAPPING);
        protobuf_put_message(&writer->interned, INTERNED_FRAMES, entry);
    }
    return id;
}

static void define_stack(struct packet_writer *writer, struct packet_sequence *sequence,
                         uint32_t stack, uint64_t id)
{
    const struct frame *frames = writer->trace->part.frames.items;
    const struct frame_list *list = &writer->frames;

    if (!sequence->has_mapping) {
        protobuf_put_number(&writer->entry, ENTRY_ID, ONLY_MAPPING);
        protobuf_put_message(&writer->interned, INTERNED_MAPPINGS, &writer->entry);
        sequence->has_mapping = true;
    }
    stack_frames(writer->trace, stack, &writer->frames);
    for (size_t i = 0; i < list->ids.count; i++)
        packet_intern(writer, sequence, INTERNED_FUNCTION_NAMES, frames[list->ids.items[i]].label);
    protobuf_put_number(&writer->entry, ENTRY_ID, id);
    for (size_t i = 0; i < list->ids.count; i++)
        protobuf_put_number(&writer->entry, ENTRY_VALUE,
                            (uint64_t)frames[list->ids.items[i]].label + 1);
    protobuf_put_message(&writer->interned, INTERNED_STACKS, &writer->entry);
}

uint64_t packet_intern_stack(struct packet_writer *writer, struct packet_sequence *sequence,
                             uint32_t stack)
{
    const size_t next = writer->stack_ids.count;
    const uint32_t place = map_find_or_add(&writer->stack_ids, pair_key(sequence->id, stack), next);
    const uint64_t id = writer->forgotten_stacks + place + 1;

    if (place == next)
        define_stack(writer, sequence, stack, id);
    return id;
}

void packet_forget_stacks(struct packet_writer *writer)
{
    writer->forgotten_stacks += writer->stack_ids.count;
    map_free(&writer->stack_ids);
}

void packet_end_part(struct packet_writer *writer)
{
    packet_forget_stacks(writer);
    for (size_t i = 0; i < COUNT_OF(writer->defined); i++)
        map_free(&writer->defined[i]);
    output_free(&writer->interned);
    output_free(&writer->packet);
    output_free(&writer->entry);
    output_free(&writer->text);
    array_free(&writer->frames.ids);
}
