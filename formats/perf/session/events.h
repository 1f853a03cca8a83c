/*
 * The events of a recording: their attributes, ids and names. Set `big_endian` in a zeroed struct.
 */
#ifndef UBT_PERF_SESSION_EVENTS_H
#define UBT_PERF_SESSION_EVENTS_H

#include "common/base/names.h"
#include "common/stream/writer.h"
#include "formats/linux/perf_abi.h"
#include "formats/linux/tracepoint/event_format.h"

#define EXEC_TRACEPOINT "sched:sched_process_exec"

enum {
    PERF_EVENTS_MAX = 1 << 16,
    PERF_IDS_MAX = 1 << 22,
};

struct perf_event {
    uint32_t source;
    uint64_t config;
    uint64_t period; /* of a sample that has none of its own */
    uint64_t sample_type;
    uint64_t read_format;
    uint64_t flags;
    uint64_t branch_type;
    uint64_t user_registers; /* a bit for each that a sample has */
    uint32_t id_count;
    struct span name;     /* empty if the file gives none */
    bool has_raw_off_cpu; /* the RAW data is the true sample */

    /* Set by perf_events_define(). */
    uint32_t type;
    const struct event_format *format; /* NULL unless samples have fields to decode */
};

struct perf_events {
    bool big_endian;
    ARRAY(struct perf_event) list;
    struct map by_id;
    struct event_formats *formats; /* owned; may be NULL */
    struct names old_names;        /* by config, from before files described their events */
    struct map old_name_ids;
    size_t defined; /* how many have a type in the stream */
    size_t fields_max;
    bool has_overwritten; /* some event has a buffer that is overwritten */
    bool has_switch_records;
    bool has_other_clock; /* some event's times are not those of CLOCK_MONOTONIC */
};

/* Takes a struct perf_event_attr of any size. Returns the event's index. */
uint32_t perf_events_add(struct perf_events *events, struct span attr);
void perf_events_add_id(struct perf_events *events, uint32_t index, uint64_t id);
void perf_events_set_name(struct perf_events *events, uint32_t index, struct span name);
void perf_events_add_old_name(struct perf_events *events, uint64_t config, struct span name);
/* The event of the tracepoint with this name, or NONE. */
uint32_t perf_events_find_tracepoint(const struct perf_events *events, const char *name);
/* The event that records context switches, or NONE. */
uint32_t perf_events_find_switches(const struct perf_events *events);
/* Gives a type in the stream to each event that has none, in their order. */
void perf_events_define(struct perf_events *events, struct writer *writer);
/* Writes the stream's name for an event, given perf's name for it. */
void perf_put_given_name(struct output *out, struct span name);
void perf_events_free(struct perf_events *events);

#endif
