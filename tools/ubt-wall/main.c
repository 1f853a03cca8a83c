/* ubt-wall: turns each thread's whole life into weighted samples. */
#include "common/stream/command_facts.h"
#include "common/tool/timed.h"
#include "tools/ubt-wall/lives.h"

enum {
    OPTION_COMM = OPTION_LONG_ONLY,
    OPTION_PID,
};

static const struct option_spec OPTIONS[] = {
    {OPTION_COMM, "comm", "RE", "only the threads with a matching name"},
    {OPTION_PID, "pid", "LIST", "only these processes, such as 1,30-35"},
    {0},
};

static const struct tool_spec SPEC = {
    .name = "ubt-wall",
    .summary = "Turn each thread's wall-clock time into samples: running, runnable or blocked,\n"
               "with its stack and who woke it.",
    .example = "ubt-record --wall -- ./app | ubt-unwind | ubt-symbolize | ubt-wall | ubt-flame -o "
               "wall.svg",
    .options = OPTIONS,
    .product = PRODUCT_STREAM,
};

static const struct finding_kind NO_WAKEUPS = {
    "no_wakeups", SEVERITY_NOTICE, "traces without wake-ups",
    "wakers are unknown, and the wait for a CPU after a sleep is part of the sleep; record "
    "sched:sched_waking on every CPU"};

struct wall {
    struct trace trace;
    struct rewriter rewriter;
    struct schedule schedule;
    struct wall_selection selection;
    bool has_switches;

    /* Of the current part. */
    struct lives *lives;
    bool has_wakeups; /* recorded, or the recorder has said that they are not */
};

static void begin_part(void *context)
{
    struct wall *wall = context;

    writer_next_part(wall->rewriter.writer);
    rewrite_begin_part(&wall->rewriter);
    wall->schedule = (struct schedule){.trace = &wall->trace};
    wall->lives = lives_new(&wall->schedule, &wall->rewriter, &wall->selection);
    wall->has_wakeups = false;
}

/* The others describe calls, events and threads, which the output does not have. */
static bool is_passed_on(uint32_t type)
{
    return type != RECORD_THREAD && type != RECORD_RENAME && type != RECORD_STACK_RESET &&
           type != RECORD_COUNT && type != RECORD_MAPPINGS && type != RECORD_OMITTED &&
           type != RECORD_STOP && type != RECORD_GAP;
}

static void take_record(void *context, const struct record *record)
{
    struct wall *wall = context;

    lives_record(wall->lives, record);
    if (record->type == RECORD_EVENT_TYPE) {
        const enum schedule_role role = array_last(&wall->schedule.types)->role;

        wall->has_wakeups |= role == ROLE_WAKEUP || role == ROLE_WAKING;
    }
    if (record->type == RECORD_FINDING)
        wall->has_wakeups |=
            span_is(record->text, "wakers_left_out") || span_is(record->text, "scheduler_left_out");
    if (is_passed_on(record->type))
        rewrite_record(&wall->rewriter, record);
}

static void take_event(void *context, const struct event *event)
{
    lives_event(((struct wall *)context)->lives, event);
}

static void end_part(void *context)
{
    struct wall *wall = context;
    struct findings *findings = &wall->rewriter.writer->findings;

    lives_finish(wall->lives);
    wall->schedule.anomalies[ANOMALY_UNPAIRED_SOFTIRQ].count = 0; /* they are not timed here */
    schedule_add_findings(&wall->schedule, findings);
    findings_add(findings, &NO_WAKEUPS, wall->schedule.has_switches && !wall->has_wakeups, NULL);
    /* A process that ubt-record followed may never have been switched. */
    wall->has_switches |=
        wall->schedule.has_switches || trace_pid_fact(&wall->trace, FACT_FOLLOWED_PID) != NONE;
    schedule_free(&wall->schedule);
}

static void explain_no_samples(const struct wall *wall)
{
    if (trace_is_empty(&wall->trace))
        return;
    if (!wall->has_switches)
        fail("the trace has no scheduler events that switch tasks; record them with "
             "'ubt-record --wall', 'perf sched record -g' or 'trace-cmd record -e sched'");
    if (!wall->selection.has_matched)
        diag_warn("no thread was selected; ubt-sched lists their names, and with --tsv their pids");
}

int main(int argc, char *argv[])
{
    static const struct stream_handlers handlers = {
        .begin_part = begin_part, .record = take_record, .event = take_event, .end_part = end_part};
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct wall wall = {.rewriter.writer = tool->writer};

    wall.rewriter.trace = &wall.trace;
    for (const struct given_option *option; (option = tool_next_option(tool));)
        if (option->spec->key == OPTION_COMM)
            patterns_add(&wall.selection.comms, option->value, PATTERN_EXTENDED, "--comm");
        else
            option_ids(option, &wall.selection.pids);
    tool_read_timed(tool, &wall.trace, &handlers, &wall, "wall-clock time");
    explain_no_samples(&wall);
    patterns_free(&wall.selection.comms);
    array_free(&wall.selection.pids.list);
    rewriter_free(&wall.rewriter);
    trace_free(&wall.trace);
    return tool_finish(tool, STATUS_DONE);
}
