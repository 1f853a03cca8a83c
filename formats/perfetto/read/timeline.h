/* A machine's slices, instants and stack samples, and the tracks that they are on. */
#ifndef UBT_PERFETTO_READ_TIMELINE_H
#define UBT_PERFETTO_READ_TIMELINE_H

#include "formats/perfetto/read/annotations.h"
#include "formats/perfetto/read/counters.h"

/* What samples are counted in. */
struct sample_timebase {
    uint32_t name; /* these two are names of the log, or NONE */
    uint32_t unit;
    uint64_t scale; /* a PerfSample's fixed weight, or a StackSample's multiplier; or 0 */
};

/* What one sequence has set up since it last cleared its state. */
struct sequence_state {
    struct interned interned;
    struct counter_sequence counters;
    struct sample_timebase perf_timebase, stack_timebase;
    struct map cpu_places;  /* in `counts`, which outlast the state */
    ARRAY(uint64_t) counts; /* the timebase at each CPU's last sample */
    /* From a ThreadDescriptor packet, which older writers use in place of a track. */
    uint32_t thread_track; /* or NONE */
    uint64_t time;         /* that deltas count from */
};

struct perfetto_timeline {
    struct track_log *log;
    ARRAY(uint64_t) uuids; /* by track; 0 for that of a task */
    struct map by_uuid, async_by_uuid, by_task;
    struct annotations annotations;
    struct output kept;
    uint64_t weight; /* of all samples */
};

/* A packet's data, and what it takes from the packet and its sequence. */
struct timeline_packet {
    struct span message;
    struct sequence_state *state;
    struct counters *counters; /* which has the tracks' descriptors */
    struct track_event_setting setting;
};

struct perfetto_timeline perfetto_timeline_new(void);
struct sequence_state *sequence_state_new(const struct perfetto_timeline *timeline,
                                          struct findings *findings);
void sequence_state_clear(struct sequence_state *state);
/* Accepts NULL. */
void sequence_state_free(struct sequence_state *state);

/* These return a track of the log. */
uint32_t perfetto_timeline_track(struct perfetto_timeline *timeline, uint64_t uuid, bool is_async);
uint32_t perfetto_timeline_task_track(struct perfetto_timeline *timeline, uint32_t pid,
                                      uint32_t tid);
/* The track of a packet that names none. */
uint32_t perfetto_timeline_default_track(struct perfetto_timeline *timeline,
                                         const struct timeline_packet *packet);
/* Takes a ThreadDescriptor. False if it is malformed. */
bool perfetto_timeline_describe_thread(struct perfetto_timeline *timeline,
                                       const struct timeline_packet *packet);

/* Names the tracks. With `shares_threads`, a thread's calls go on the thread of its ftrace events.
 */
void perfetto_timeline_name_tracks(struct perfetto_timeline *timeline,
                                   const struct counters *counters, struct threads *threads,
                                   bool shares_threads);
/* Finishes the log too. */
void perfetto_timeline_free(struct perfetto_timeline *timeline);

#endif
