/* Takes apart a sample, and the same fields where they trail a record of another type. */
#ifndef UBT_PERF_SESSION_SAMPLE_H
#define UBT_PERF_SESSION_SAMPLE_H

#include "formats/perf/session/events.h"

/* What is not in the record is 0, or NONE for the ids. */
struct perf_sample {
    uint64_t ip;
    uint64_t time;
    uint64_t address;
    uint64_t period;
    uint32_t pid;
    uint32_t tid;
    uint32_t cpu;
    uint32_t mode; /* MISC_KERNEL, MISC_USER or another */
    bool has_ip;
    bool has_stack_copy;  /* of the user stack, which nobody has unwound */
    bool is_stack_full;   /* the copy has as many bytes as were asked for */
    struct span counters; /* the READ field, after any count and times */
    struct span chain;    /* 64-bit words, leaf first */
    struct span raw;
    struct span registers; /* of user code: the ABI's number, then the values; or empty */
    struct span stack;     /* the bytes of the copy that are valid */
    size_t size;           /* of the record, up to the last field that is used here */
};

/* `record` includes its header. These give the event's index, or NONE if it cannot be told. */
uint32_t perf_event_of_sample(const struct perf_events *events, struct span record);
uint32_t perf_event_of_trailer(const struct perf_events *events, struct span record);

/* False if the record is too short for what the event says it has. */
bool perf_parse_sample(const struct perf_event *event, struct span record, bool big_endian,
                       struct perf_sample *sample);
/* Replaces the thread, period and chain by those in the RAW data. False if they do not fit it. */
bool perf_parse_off_cpu(struct perf_sample *sample, bool big_endian);
/* Here `size` is where the trailer starts. */
bool perf_parse_trailer(const struct perf_event *event, struct span record, bool big_endian,
                        struct perf_sample *sample);

/* How many 64-bit words the fields in `wanted` take, if `present` has them. */
static inline size_t perf_words(uint64_t present, uint64_t wanted)
{
    size_t count = 0;

    for (uint64_t bits = present & wanted; bits != 0; bits &= bits - 1)
        count++;
    return count;
}

#endif
