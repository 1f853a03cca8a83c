/*
 * Forks, execs and exits for a recording that has switch records, which need no privilege. Each is
 * written from perf's side-band record under the name of its tracepoint, unless that tracepoint was
 * recorded too.
 */
#ifndef UBT_PERF_SESSION_TASK_EVENTS_H
#define UBT_PERF_SESSION_TASK_EVENTS_H

#include "formats/perf/session/sample.h"

struct perf_session;

enum task_event {
    TASK_EVENT_FORK,
    TASK_EVENT_EXEC,
    TASK_EVENT_EXIT,
    TASK_EVENT_COUNT,
};

struct task_events {
    uint32_t types[TASK_EVENT_COUNT]; /* plus one */
    struct map in_exec;               /* by pid: 1 until it has mapped its new program */
};

/* `at` gives the time and the CPU. */
void task_events_fork(struct perf_session *session, const struct perf_sample *at,
                      uint32_t parent_pid, uint32_t parent_tid, uint32_t child_tid);
/* The exec is written at the next task_events_map_code(), which gives the program's path. */
void task_events_begin_exec(struct perf_session *session, uint32_t pid);
void task_events_map_code(struct perf_session *session, const struct perf_sample *at, uint32_t pid,
                          struct span path);
void task_events_exit(struct perf_session *session, const struct perf_sample *at, uint32_t pid,
                      uint32_t tid);

#endif
