/*
 * Writes one CPU's switches and wake-ups as ftrace bundles. Most go into the compact columns, where
 * a reader takes the task that leaves or wakes to be the one that the CPU last switched to.
 */
#ifndef UBT_PERFETTO_WRITE_BUNDLE_H
#define UBT_PERFETTO_WRITE_BUNDLE_H

#include "formats/perfetto/write/packet.h"

struct bundle_task {
    uint32_t tid;  /* the file's */
    uint32_t comm; /* a label, or NONE */
    int32_t priority;
};

struct bundle_event {
    uint64_t time;
    uint32_t kind;              /* KIND_SWITCH, or one of a wake-up */
    uint32_t detail;            /* the state of the task that leaves, or the woken one's CPU */
    struct bundle_task current; /* the task switched out, or the waker */
    struct bundle_task other;   /* the task switched in, or woken */
    uint8_t context;            /* of a wake-up */
};

/* Set the first two, and zero the rest. Times are the file's, and never go back. */
struct bundle_writer {
    struct packet_writer *packets;
    uint32_t cpu;
    bool has_switched;
    struct bundle_task running; /* if the CPU has switched */
    uint64_t switched_at;       /* likewise */
    bool is_running_known;      /* known to a reader of the file, which forgets it at a loss */

    /* The last event is held until the time of the next is known. */
    struct bundle_event last;
    bool is_held;
    bool is_compact;

    /* Of the bundle being filled. */
    bool follows_loss;
    size_t event_count;
    uint64_t switch_time, waking_time;
    struct map name_places;
    struct output columns[COMPACT_FIELDS]; /* the names are whole fields */
    struct output events;
    struct output event, body;
};

void bundle_put(struct bundle_writer *writer, const struct bundle_event *event);
/* Events are missing between the last and the next. */
void bundle_put_loss(struct bundle_writer *writer);
/* Writes what is left, and releases the memory. */
void bundle_finish(struct bundle_writer *writer);

#endif
