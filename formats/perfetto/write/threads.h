/* What goes on the tracks of threads and processes: slices, instants, counters and samples. */
#ifndef UBT_PERFETTO_WRITE_THREADS_H
#define UBT_PERFETTO_WRITE_THREADS_H

#include "formats/perfetto/write/packet.h"
#include "formats/picture/tracks/tracks.h"

/*
 * Set `packets` and the trace of `tracks`, and zero the rest, which is mostly of the current part.
 */
struct perfetto_threads {
    struct packet_writer *packets;
    struct tracks tracks;
    /* A track's calls have a sequence of their own, so that none need name its track. */
    ARRAY(struct packet_sequence) calls;
    ARRAY(struct packet_sequence) samples; /* by type */
    struct packet_sequence events;
    size_t described_processes;
    struct names counters; /* the key of each is its type, CPU and process */
    uint64_t earlier_counters;
    struct map weight_places; /* by type and CPU */
    ARRAY(uint64_t) weights;  /* so far */
    struct output message, inner, name, key;
};

void perfetto_put_calls(struct perfetto_threads *threads, const struct call_run *run);
/* With its fields and its stack. */
void perfetto_put_instant(struct perfetto_threads *threads, const struct event *event);
void perfetto_put_counter(struct perfetto_threads *threads, const struct event *event);
void perfetto_put_sample(struct perfetto_threads *threads, const struct event *event);
/* An instant at the time of the last event. */
void perfetto_put_gap(struct perfetto_threads *threads, const struct gap *gap);
/* An instant at the end of the part, for the calls or samples that the stream lacks. */
void perfetto_put_omitted(struct perfetto_threads *threads, enum bound_cause cause);
/* Writes the tracks' final names, and releases the memory. */
void perfetto_threads_end_part(struct perfetto_threads *threads);

#endif
