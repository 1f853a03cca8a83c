#include "formats/perf/session/task_events.h"

#include "formats/perf/session/session.h"

enum {
    FIELDS_MAX = 3,
    COMM_LENGTH_MAX = 15,
};

static const struct {
    const char *name;
    struct field fields[FIELDS_MAX];
    size_t field_count;
} TYPES[TASK_EVENT_COUNT] = {
    [TASK_EVENT_FORK] = {"sched:sched_process_fork",
                         {{{"parent_pid", 10}, FIELD_SIGNED},
                          {{"child_comm", 10}, FIELD_TEXT},
                          {{"child_pid", 9}, FIELD_SIGNED}},
                         3},
    [TASK_EVENT_EXEC] = {EXEC_TRACEPOINT,
                         {{{"filename", 8}, FIELD_TEXT}, {{"pid", 3}, FIELD_SIGNED}},
                         2},
    [TASK_EVENT_EXIT] = {"sched:sched_process_exit",
                         {{{"comm", 4}, FIELD_TEXT}, {{"pid", 3}, FIELD_SIGNED}},
                         2},
};

/* Returns whether it was written. Records that perf synthesises have no time. */
static bool write_event(struct perf_session *session, enum task_event kind,
                        const struct perf_sample *at, uint32_t pid, uint32_t tid,
                        const struct value *values)
{
    uint32_t *type = &session->task_events.types[kind];

    if (!session->events.has_switch_records || at->time == 0)
        return false;
    if (*type == 0) {
        if (perf_events_find_tracepoint(&session->events, TYPES[kind].name) != NONE)
            return false;
        *type = 1 + writer_event_type(session->writer,
                                      &(struct event_type){EVENT_PLAIN, span_of(TYPES[kind].name),
                                                           .fields = TYPES[kind].fields,
                                                           .field_count = TYPES[kind].field_count});
    }

    const uint32_t thread = threads_id(&session->threads, pid, tid, at->cpu);

    writer_event(session->writer,
                 &(struct event){at->time, 0, *type - 1, thread, at->cpu, NONE, .values = values});
    return true;
}

void task_events_fork(struct perf_session *session, const struct perf_sample *at,
                      uint32_t parent_pid, uint32_t parent_tid, uint32_t child_tid)
{
    const struct value values[] = {{.number = parent_tid},
                                   value_of_span(threads_comm(&session->threads, child_tid, NONE)),
                                   {.number = child_tid}};

    write_event(session, TASK_EVENT_FORK, at, parent_pid, parent_tid, values);
}

void task_events_begin_exec(struct perf_session *session, uint32_t pid)
{
    if (session->events.has_switch_records)
        map_put(&session->task_events.in_exec, pid, 1);
}

/* The kernel names a task for the file that it executes, but for a script maps the interpreter. */
static struct span filename_of(struct span comm, struct span path)
{
    size_t name = path.length;

    while (name > 0 && path.data[name - 1] != '/')
        name--;

    const struct span file = span_after(path, name);
    const size_t kept = (size_t)min_u64(file.length, COMM_LENGTH_MAX);

    return span_equal((struct span){file.data, kept}, comm) ? path : comm;
}

void task_events_map_code(struct perf_session *session, const struct perf_sample *at, uint32_t pid,
                          struct span path)
{
    if (map_get(&session->task_events.in_exec, pid) != 1)
        return;

    const struct value values[] = {
        value_of_span(filename_of(threads_comm(&session->threads, pid, NONE), path)),
        {.number = pid}};

    map_put(&session->task_events.in_exec, pid, 0);
    if (write_event(session, TASK_EVENT_EXEC, at, pid, pid, values) && session->on_exec)
        session->on_exec(pid);
}

void task_events_exit(struct perf_session *session, const struct perf_sample *at, uint32_t pid,
                      uint32_t tid)
{
    const struct value values[] = {value_of_span(threads_comm(&session->threads, tid, NONE)),
                                   {.number = tid}};

    write_event(session, TASK_EVENT_EXIT, at, pid, tid, values);
}
