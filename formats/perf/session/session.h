/*
 * Turns the kernel's perf records into a stream, whether they come from a file or from ring
 * buffers. Records are taken in any order and held; released, they take effect in time order.
 */
#ifndef UBT_PERF_SESSION_SESSION_H
#define UBT_PERF_SESSION_SESSION_H

#include "common/source/reorder.h"
#include "common/source/threads.h"
#include "formats/perf/session/chains.h"
#include "formats/perf/session/task_events.h"
#include "formats/perf/session/unobserved.h"

/* Samples that are released, and wait to be written together. */
struct sample_batch {
    struct perf_sample samples[CHAINS_BATCH];
    uint32_t events[CHAINS_BATCH];
    size_t count;
};

struct perf_session {
    struct writer *writer;
    struct perf_events events; /* for the caller to fill, before records refer to them */
    struct memory_map map;
    struct threads threads;
    struct chains chains;
    struct unobserved unobserved;
    struct reorder queue;
    struct sample_batch batch; /* empty between calls */
    uint64_t newest;           /* the latest time taken */
    uint64_t round_limit;      /* `newest` when the last round ended */
    uint64_t released;         /* the time of the last record released */
    uint64_t last_sample;      /* its time, if a file states that; else 0 */
    uint64_t written, created; /* as in struct mapping_time; for the caller to set */
    ARRAY(struct value) values;
    ARRAY(uint64_t) counters; /* their last readings */
    struct names counter_keys;
    uint16_t family; /* of the processor, as in elf/identity.h; for the caller to set, if known */
    ARRAY(uint64_t) code_versions; /* by thread: of the mappings that were last written for it */
    uint32_t switch_types[2];      /* plus one: of a task, and of a CPU */
    struct task_events task_events;
    /* May be set: is called when the event of an exec has been written. */
    void (*on_exec)(uint32_t pid);
    /* May be set: sees each record as it is released, exits too, and takes it by returning true. */
    bool (*intercept)(uint32_t type, uint32_t event, struct span record,
                      const struct perf_sample *sample);
};

struct perf_session *perf_session_new(struct writer *writer, bool big_endian);
/* Takes a whole record; unused types are ignored. `offset` is for findings. */
void perf_session_take(struct perf_session *session, struct span record, uint64_t offset);
/* The time of a record, or 0 if it has none. */
uint64_t perf_session_time_of(const struct perf_session *session, struct span record);
/* For a reader that looks ahead: notes what a record says of gaps. Returns its time, or 0. */
uint64_t perf_session_preview(struct perf_session *session, struct span record);
/* To be called when every buffer has been read once more. */
void perf_session_end_round(struct perf_session *session);
/* The same, but keeps the records later than `time`, up to `bytes` of them. */
void perf_session_end_round_holding(struct perf_session *session, uint64_t time, size_t bytes);
/* To be called when no record earlier than `time` can come any more. */
void perf_session_release(struct perf_session *session, uint64_t time);
/* Releases what is held, and the session. */
void perf_session_finish(struct perf_session *session);

/* For session.c: a released record takes effect. */
void perf_apply_batch(struct perf_session *session);
void perf_apply_side_band(struct perf_session *session, struct span bytes,
                          const struct perf_sample *trailer);

#endif
