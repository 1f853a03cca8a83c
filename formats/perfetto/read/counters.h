/* What the descriptors of tracks say, and the values of counters as events. */
#ifndef UBT_PERFETTO_READ_COUNTERS_H
#define UBT_PERFETTO_READ_COUNTERS_H

#include "formats/encoding/protobuf/read.h"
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
    uint32_t types[2]; /* event types for integers and doubles, or NONE */
};

/* Of one event: its extra integers and doubles, and the uuids of their tracks. */
struct extra_values {
    struct protobuf_numbers values[2];
    struct protobuf_numbers tracks[2];
};

/* Set the store of `readings` in a zeroed struct. */
struct counters {
    ARRAY(struct counter_track) tracks;
    struct map places; /* by uuid */
    struct names texts;
    struct readings readings;
    struct extra_values extras;
};

/* What one sequence has set up since it last cleared its state. A zeroed struct has nothing. */
struct counter_sequence {
    struct map places;                       /* in `sums`, by track and kind of value */
    ARRAY(uint64_t) sums;                    /* of incremental counters */
    struct protobuf_numbers extra_tracks[2]; /* the default uuids for integers and for doubles */
};

/* What a TrackEvent takes from its packet and its sequence. */
struct track_event_setting {
    bool timed;
    uint64_t time;
    uint64_t default_track;
    struct counter_sequence *counters;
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
/* Takes the values that any TrackEvent may carry besides, such as its thread's CPU time. */
bool counters_add_extra_values(struct counters *counters, struct span message,
                               const struct track_event_setting *setting);
/* Takes a TrackEventDefaults. This and the function above return false if it is malformed. */
bool counter_sequence_take_defaults(struct counter_sequence *sequence, struct span message);
/* Leaves one that has nothing. */
void counter_sequence_clear(struct counter_sequence *sequence);
/* Tells `events` of the processes and threads that tracks belong to. */
void counters_describe_tasks(const struct counters *counters, struct ftrace_events *events);
/* Writes a value that has come out of `readings`, at `time`. */
void counters_write(struct counters *counters, struct threads *threads,
                    const struct counter_reading *reading, uint64_t time);
void counters_free(struct counters *counters);

#endif
