#include "tools/ubt-path/traced.h"

#include <unistd.h>

#include "common/base/diag.h"
#include "common/io/scratch.h"
#include "tools/ubt-path/walk.h"
#include "tools/ubt-path/write.h"

static const struct finding_kind UNFORKED_TIDS = {
    "tids_without_fork", SEVERITY_NOTICE, "pids that were reused without a fork in the trace",
    "the path cannot go on from those tasks to their parents; record sched_process_fork"};

struct traced_path {
    struct trace *trace;
    ARRAY(struct path_type) types;
    struct output history_file, steps_file, calls_file;
    struct history *history;
    struct goal_search search;
    struct open_calls calls;
    struct held_stream *held;
};

struct traced_path *traced_path_new(struct trace *trace, struct path_request *request)
{
    struct traced_path *traced = allocate(1, sizeof *traced);

    traced->trace = trace;
    traced->history_file = scratch_open();
    traced->steps_file = scratch_open();
    traced->calls_file = scratch_open();
    traced->history = history_new(trace, &traced->history_file);
    traced->search = goal_search_for(request);
    traced->calls = open_calls_in(&traced->calls_file);
    traced->held = held_stream_new(trace);
    return traced;
}

void traced_path_take_record(struct traced_path *traced, const struct record *record)
{
    if (record->type == RECORD_EVENT_TYPE) {
        array_push(&traced->types, path_type_of(&traced->trace->part.types.items[record->id]));
    } else if (record->type == RECORD_GAP) {
        history_take_gap(traced->history, &record->gap);
        if (!record->gap.of_one_task)
            open_calls_end_initcalls(&traced->calls, traced->history->time);
    }
    held_stream_take_record(traced->held, record);
}

void traced_path_take_calls(struct traced_path *traced, struct call_run *run)
{
    goal_search_take_calls(&traced->search, traced->trace, run);
    for (size_t i = 0; i < run->count; i++)
        run->calls[i].site = rewrite_site(&traced->held->rewriter, run->calls[i].site);
    open_calls_take(&traced->calls, traced->trace, run);
}

/* A module's init function is freed once it has run, so the name that a trace gives it is wrong. */
static void take_initcall(struct traced_path *traced, const struct path_type *type,
                          const struct event *event)
{
    const uint32_t tid = trace_thread(traced->trace, event->thread)->tid;
    struct span name = event_text(traced->trace, event, type->text);

    if (tid == NONE || tid == 0)
        return;
    if (tid != INIT_TID || span_ends_with(name, "]"))
        name = span_of("init_module");

    const uint32_t label =
        names_intern(&traced->trace->labels, name.length > 0 ? name : span_of("initcall"));

    open_calls_set_initcall(&traced->calls, tid, event->time,
                            type->kind == KIND_INITCALL_START ? label : NONE);
    if (type->kind == KIND_INITCALL_FINISH)
        goal_search_take(&traced->search, traced->trace, trace_label(traced->trace, label),
                         event->thread, event->time);
}

void traced_path_take_event(struct traced_path *traced, const struct event *event)
{
    const struct path_type *type = &traced->types.items[event->type];

    history_take_event(traced->history, type, event);
    if (type->kind == KIND_SAMPLE) {
        held_stream_take_sample(traced->held, event);
    } else if (type->kind == KIND_INITCALL_START || type->kind == KIND_INITCALL_FINISH) {
        take_initcall(traced, type, event);
    } else if (type->kind == KIND_MILESTONE) {
        struct span text = event_text(traced->trace, event, type->text);

        goal_search_take(&traced->search, traced->trace, span_take_until(&text, '\n'),
                         event->thread, event->time);
    }
}

bool traced_path_has_switches(const struct traced_path *traced)
{
    return traced->history->has_switches || traced->history->has_half_switches;
}

void traced_path_write(struct traced_path *traced, struct units *units, struct writer *writer)
{
    struct history *history = traced->history;

    /* Switch records are all that perf can record without root. Their waits are marked instead. */
    if (!history->has_wakeups && !history->has_half_switches)
        fail("the trace has no wake-ups, so it does not say what any task waited for; record "
             "sched:sched_waking too, or use ubt-record --wall");
    units_link(units);
    history_finish(history);
    tasks_link(&history->tasks, traced->trace, units);
    findings_add(&writer->findings, &UNFORKED_TIDS, history->unforked_tids, NULL);

    const struct goal goal = goal_choose(&traced->search, history, units);
    struct path path = walk_back(history, units, goal, &traced->steps_file);

    path_write(&path, history, &traced->calls, traced->held, writer);
    spool_free(&path.steps);
}

static void close_scratch(struct output *file)
{
    close(file->fd);
    output_free(file);
}

void traced_path_free(struct traced_path *traced)
{
    held_stream_free(traced->held);
    open_calls_free(&traced->calls);
    goal_search_free(&traced->search);
    history_free(traced->history);
    close_scratch(&traced->history_file);
    close_scratch(&traced->steps_file);
    close_scratch(&traced->calls_file);
    array_free(&traced->types);
    free(traced);
}
