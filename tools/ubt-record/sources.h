/*
 * Turns what the user wants recorded into the perf events that this kernel, and this user, can
 * have. An optional event that is not available becomes a finding; a required one fails.
 */
#ifndef UBT_RECORD_SOURCES_H
#define UBT_RECORD_SOURCES_H

#include "formats/linux/cpus.h"
#include "formats/linux/perf_call.h"
#include "formats/linux/probe.h"
#include "formats/perf/session/session.h"

enum {
    STACK_COPY_DEFAULT = 8192,
    STACK_COPY_MAX = 65528, /* the kernel's limit; it also wants a multiple of 8 */
};

struct record_options {
    pid_t pid; /* the process to follow, with those that it starts; or EVERY_TASK */
    bool starts_at_exec;
    struct intervals cpus; /* all online, and at least one */
    ARRAY(struct span) events;
    uint64_t frequency; /* 0 for the default */
    bool call_chains;
    uint32_t stack_bytes; /* how much of the user stack to copy; 0 to follow frame pointers */
    bool has_stack_bytes; /* if the user gave none, samples get more where the rings allow it */
    bool scheduler;
    bool wall;
    ARRAY(struct probe) probes; /* located, and each once */
    size_t ring_size;           /* 0 for the default */
};

enum source_role {
    /* These three have no events of their own in the stream. */
    SOURCE_SWITCHES,
    SOURCE_ENTRY,
    SOURCE_RETURN,
    SOURCE_EVENTS,
};

struct event_source {
    enum source_role role;
    char *name;
    struct perf_attr attr; /* what to count, and how; the recorder adds when and where */
    bool is_system_wide;
    const struct probe *probe; /* or NULL */
    bool skips_new_tasks;
};

struct event_sources {
    ARRAY(struct event_source) list;
    bool sees_kernel;
    char *tracefs_problem; /* why some probes are not inherited, or NULL */
};

/* The events that can be sampled, for a message or a check. */
extern const char *const SAMPLED_EVENTS[];

/* Defines the probes, and gives the session the formats of the tracepoints. */
struct event_sources sources_plan(const struct record_options *options,
                                  struct perf_session *session);
/* Whether ubt-unwind knows this machine. */
bool sources_can_copy_stacks(void);
void sources_free(struct event_sources *sources);

#endif
