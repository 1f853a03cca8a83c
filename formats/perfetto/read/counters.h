/* What the descriptors of tracks say, and the values of counters as events. */
#ifndef UBT_PERFETTO_READ_COUNTERS_H
#define UBT_PERFETTO_READ_COUNTERS_H

#include "formats/perfetto/read/events.h"
#include "formats/perfetto/read/readings.h"

struct counter_track {
    uint64_t parent; /* a uuid, or 0 */
    uint32_t pid;    /* these two may be NONE */
    uint32_t tid;
    struct span task_name;
    bool is_thread;
    bool is_counter;
    bool incremental;
    struct span name;
    struct span unit;
    int64_t multiplier;
    uint64_t sums[2];    /* if incremental: running totals of integers and doubles */
    uint64_t generation; /* the sequence's generation when the sums began */
    uint32_t types[2];   /* event types for integers and doubles, or NONE */
};

/* Set the store of `readings` in a zeroed struct. */
struct counters {
    ARRAY(struct counter_track) tracks;
    struct map places; /* by uuid */
    struct names texts;
    struct readings readings;
};

/* What a TrackEvent takes from its packet and its sequence. */
struct track_event_setting {
    bool timed;
    uint64_t time;
    uint64_t default_track;
    uint64_t generation; /* changes when the sequence clears its state */
};

enum track_event_result {
    TRACK_EVENT_COUNTED,
    TRACK_EVENT_OTHER, /* of a kind that the function does not take */
    TRACK_EVENT_UNTIMED,
    TRACK_EVENT_MALFORMED,
};

/* Takes a TrackDescriptor. False if it is malformed. */
bool counters_describe(struct counters *counters, struct span message);
/* NULL for a uuid of 0, and for one that nothing has used. */
const struct counter_track *counters_find(const struct counters *counters, uint64_t uuid);
enum track_event_result counters_add_event(struct counters *counters, struct span message,
                                           const struct track_event_setting *setting);
/* Tells `events` of the processes and threads that tracks belong to. */
void counters_describe_tasks(const struct counters *counters, struct ftrace_events *events);
/* Writes a value that has come out of `readings`, at `time`. */
void counters_write(struct counters *counters, struct threads *threads,
                    const struct counter_reading *reading, uint64_t time);
void counters_free(struct counters *counters);

#endif
