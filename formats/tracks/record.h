/* What the formats of trace viewers have in common: slices and events on tracks. */
#ifndef UBT_TRACKS_RECORD_H
#define UBT_TRACKS_RECORD_H

#include "common/source/sorter.h"
#include "common/stream/format.h"

/* Times are nanoseconds, less than this far from 0. */
#define TRACK_TIME_LIMIT (INT64_C(1) << 62)
/* The end of a slice that never ended. */
#define TRACK_NO_END INT64_MAX

enum {
    TRACK_ARGUMENTS_MAX = 64 << 10 /* bytes; a reader adds no more to a record that has as many */
};

enum track_record_kind {
    TRACK_RECORD_BEGIN,
    TRACK_RECORD_END,
    TRACK_RECORD_SLICE,
    TRACK_RECORD_INSTANT,
    TRACK_RECORD_COUNTER, /* its one argument is the value */
    TRACK_RECORD_SAMPLE,
    TRACK_RECORD_OMITTED, /* `bound` holds for the trace's total */
};

/* Whose records a track holds. Names are ids in the log's names. */
struct track_owner {
    uint32_t pid; /* these four may be NONE */
    uint32_t tid;
    uint32_t name;
    uint32_t thread;   /* in the stream, if it is defined already */
    bool is_async;     /* slices nest only within a group, and may overlap */
    bool holds_frames; /* its slices are no calls, but the stacks of its samples */
};

struct track_record {
    int64_t time;
    union {
        struct {
            int64_t end;    /* of a whole slice */
            uint64_t group; /* an end closes a beginning of its group; 0 stands for the track */
            int32_t end_tick;
        };
        struct {
            uint64_t weight;
            uint32_t stack; /* these three may be NONE */
            uint32_t cpu;
            uint32_t unit;
        };
    };
    int32_t tick; /* orders the times within one nanosecond */
    int32_t rank; /* of two slices with the same times, the lower is the outer */
    uint32_t track;
    uint32_t name; /* NONE for an end that closes any slice */
    uint8_t kind;
    uint8_t bound;
    uint8_t repair; /* enum call_repair: of a slice's exit, or of an event */
    bool entry_lost;
    bool failed;
};

static inline struct track_record track_event_record(enum track_record_kind kind, int64_t time,
                                                     uint32_t track, uint32_t name)
{
    return (struct track_record){.time = time,
                                 .stack = NONE,
                                 .cpu = NONE,
                                 .unit = NONE,
                                 .track = track,
                                 .name = name,
                                 .kind = (uint8_t)kind};
}

static inline uint64_t track_time_key(int64_t time)
{
    return (uint64_t)time + (uint64_t)TRACK_TIME_LIMIT;
}

/* How the sorter holds a slice that has nothing else; this halves most scratch files. */
struct plain_slice {
    uint8_t is_plain; /* where another record has a byte of 0 */
    uint32_t duration;
    int32_t rank;
    uint32_t track;
    uint32_t name;
};

static inline bool track_record_is_plain(const struct track_record *record)
{
    return record->kind == TRACK_RECORD_SLICE &&
           (uint64_t)record->end - (uint64_t)record->time <= UINT32_MAX && record->group == 0 &&
           (record->tick | record->end_tick | record->bound | record->repair | record->entry_lost |
            record->failed) == 0;
}

static inline void track_record_put(struct sorter *sorter, const struct track_record *record,
                                    struct span arguments)
{
    const bool is_plain = track_record_is_plain(record);
    const size_t size = is_plain ? sizeof(struct plain_slice) : 1 + sizeof *record;
    uint8_t *at = sorter_add(sorter, track_time_key(record->time), size + arguments.length);

    if (is_plain) {
        const struct plain_slice slice = {true, (uint32_t)(record->end - record->time),
                                          record->rank, record->track, record->name};

        memcpy(at, &slice, sizeof slice);
    } else {
        *at = 0;
        memcpy(at + 1, record, sizeof *record);
    }
    if (arguments.length > 0)
        memcpy(at + size, arguments.data, arguments.length);
}

/* Takes the record of `key`, which sorter_peek() gave. Returns its arguments. */
static inline struct span track_record_take(struct sorter *sorter, uint64_t key,
                                            struct track_record *record)
{
    const struct span bytes = sorter_take(sorter);
    const int64_t time = (int64_t)key - TRACK_TIME_LIMIT;
    struct plain_slice slice;

    if (bytes.data[0] == 0) {
        memcpy(record, bytes.data + 1, sizeof *record);
        return span_after(bytes, 1 + sizeof *record);
    }
    memcpy(&slice, bytes.data, sizeof slice);
    *record = (struct track_record){time,
                                    .end = time + slice.duration,
                                    .rank = slice.rank,
                                    .track = slice.track,
                                    .name = slice.name,
                                    .kind = TRACK_RECORD_SLICE};
    return span_after(bytes, sizeof slice);
}

#endif
