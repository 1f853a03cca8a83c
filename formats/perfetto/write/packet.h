/*
 * Writes the packets of a Perfetto trace. Each belongs to a sequence, which has a clock that counts
 * from the sequence's previous packet, and defines a name or a stack when it first uses it.
 */
#ifndef UBT_PERFETTO_WRITE_PACKET_H
#define UBT_PERFETTO_WRITE_PACKET_H

#include "common/stream/stacks.h"
#include "formats/encoding/protobuf/write.h"
#include "formats/perfetto/proto.h"

enum {
    PLAIN_SEQUENCE = 1,       /* of the packets that need neither that clock nor definitions */
    PERFETTO_CPUS_MAX = 1024, /* its importer refuses a file with more */
};

/* The fields of InternedData that hold an id and a name. */
enum interned_table {
    INTERNED_CATEGORIES = 1,
    INTERNED_EVENT_NAMES = 2,
    INTERNED_ARGUMENT_NAMES = 3,
    INTERNED_FUNCTION_NAMES = 5,
    INTERNED_TABLES,
};

/* A zeroed struct has not begun. */
struct packet_sequence {
    uint32_t id;
    uint64_t time; /* of its last packet */
    bool has_mapping;
};

/* Set the first two, and zero the rest. */
struct packet_writer {
    struct output *out;
    struct trace *trace;
    uint32_t sequence_count;
    uint64_t forgotten_stacks;           /* their ids are not used again */
    struct map defined[INTERNED_TABLES]; /* by sequence and label */
    struct map stack_ids;                /* by sequence and stack, counted from the last reset */
    struct output interned;              /* the definitions that go out with the next packet */
    struct output packet, entry, text;
    struct frame_list frames;
};

/* A time of the current part, as the file has it. Fails if that is too late for the format. */
uint64_t packet_time(const struct packet_writer *writer, uint64_t time);

static inline uint64_t packet_start_time(const struct packet_writer *writer)
{
    return packet_time(writer, writer->trace->part.start);
}

/* These empty the message that they are given. `defaults` is a TracePacketDefaults. */
void packet_begin_sequence(struct packet_writer *writer, struct packet_sequence *sequence,
                           struct output *defaults);
/* `time` is from packet_time(), and no earlier than the sequence's. */
void packet_put(struct packet_writer *writer, struct packet_sequence *sequence, uint64_t time,
                uint32_t field, struct output *message);
/* On the plain sequence. `time` may be 0 for none. */
void packet_put_plain(struct packet_writer *writer, uint64_t time, uint32_t field,
                      struct output *message);

/* The id by which the sequence's next packet, and later ones, can refer to a label or a stack. */
uint64_t packet_intern(struct packet_writer *writer, const struct packet_sequence *sequence,
                       enum interned_table table, uint32_t label);
uint64_t packet_intern_stack(struct packet_writer *writer, struct packet_sequence *sequence,
                             uint32_t stack);
/* A string field, made valid UTF-8. */
void packet_put_text(struct packet_writer *writer, struct output *message, uint32_t field,
                     struct span text);

void packet_forget_stacks(struct packet_writer *writer);
/* Releases the memory. Sequences that have begun can no longer be used, but new ones can. */
void packet_end_part(struct packet_writer *writer);

#endif
