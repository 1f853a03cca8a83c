/* Prints the longest waits. */
#include "common/base/units.h"
#include "common/profile/sched/worst_view.h"
#include "tools/ubt-sched/sched.h"

enum {
    DEFAULT_ROWS = 20,
    SHOWN_TO_PEOPLE = 3, /* of the tasks that ran */
};

struct wait_printer {
    const struct trace *trace;
    struct output text; /* of the cell being built */
};

static void put_task_name(struct table *table, const struct trace *trace, uint32_t tid,
                          uint32_t comm)
{
    if (tid == 0)
        table_text(table, span_of("idle"));
    else
        put_label(table, trace, comm);
}

/* "hog[159]", or "idle". */
static void describe_task(struct wait_printer *printer, uint32_t tid, uint32_t comm)
{
    if (tid == 0) {
        output_text(&printer->text, "idle");
        return;
    }
    if (comm != NONE)
        output_span(&printer->text, trace_label(printer->trace, comm));
    output_format(&printer->text, "[%" PRIu32 "]", tid);
}

static void put_text(struct table *table, struct output *text)
{
    if (text->used > 0)
        table_text(table, output_contents(text));
    else
        table_blank(table);
    output_clear(text);
}

static void put_cause(struct wait_printer *printer, struct table *table,
                      const struct long_wait *wait)
{
    const char *cause = wait->cause == WAIT_PREEMPTED ? "preempted"
                        : wait->cause == WAIT_NEW     ? "forked"
                                                      : "woken";

    output_text(&printer->text, cause);
    if (table->style == TABLE_TEXT && wait->waker_tid != NONE) {
        output_text(&printer->text, " by ");
        describe_task(printer, wait->waker_tid, wait->waker_comm);
    } else if (table->style == TABLE_TEXT && wait->waker_context >= CONTEXT_SOFTIRQ) {
        output_text(&printer->text,
                    wait->waker_context == CONTEXT_SOFTIRQ ? " by a softirq" : " by an interrupt");
    }
    put_text(table, &printer->text);
    put_id(table, wait->waker_tid);
    put_task_name(table, printer->trace, wait->waker_tid, wait->waker_comm);
}

static void put_task_times(struct wait_printer *printer, struct table *table,
                           const struct long_wait *wait)
{
    const bool for_people = table->style == TABLE_TEXT;
    const struct task_time first =
        wait->ran.count > 0 ? wait->ran.list[0] : (struct task_time){0, NONE, NONE};
    uint64_t rest = wait->length;

    put_id(table, first.tid);
    put_task_name(table, printer->trace, first.tid, first.comm);
    table_number(table, first.time);
    for (size_t i = 0; i < wait->ran.count && (!for_people || i < SHOWN_TO_PEOPLE); i++) {
        const struct task_time *ran = &wait->ran.list[i];

        output_text(&printer->text, i == 0 ? "" : for_people ? ", " : ",");
        if (for_people) {
            describe_task(printer, ran->tid, ran->comm);
            output_format(&printer->text, " %s", format_duration(ran->time).text);
        } else {
            output_format(&printer->text, "%" PRIu32 ":%" PRIu64, ran->tid, ran->time);
        }
        rest -= ran->time;
    }
    if (for_people && rest > 0 && wait->ran.count > 0)
        output_format(&printer->text, ", other %s", format_duration(rest).text);
    put_text(table, &printer->text);
}

/* Not abbreviated, since it is used to find the place in another tool. */
static void put_moment(struct table *table, struct output *text, uint64_t time)
{
    table_number(table, time);
    output_format(text, "%" PRIu64 ".%06" PRIu64 "s", time / 1000000000, time / 1000 % 1000000);
    put_text(table, text);
}

static const char *const CONTEXT_NAMES[] = {[CONTEXT_UNKNOWN] = "",
                                            [CONTEXT_TASK] = "task",
                                            [CONTEXT_SOFTIRQ] = "softirq",
                                            [CONTEXT_HARDIRQ] = "hardirq"};

static const struct column COLUMNS[] = {
    {"wait_ns", "waited", COLUMN_DURATION},
    {"tid", "tid", COLUMN_ID},
    {"comm", "task", COLUMN_TEXT},
    {"time_ns", NULL, COLUMN_DURATION},
    {NULL, "time", COLUMN_ID},
    {"elapsed_ns", NULL, COLUMN_DURATION},
    {NULL, "from start", COLUMN_ID},
    {"cpu", "cpu", COLUMN_ID},
    {"cause", "cause", COLUMN_TEXT},
    {"waker_tid", NULL, COLUMN_ID},
    {"waker_comm", NULL, COLUMN_TEXT},
    {"ran_tid", NULL, COLUMN_ID},
    {"ran_comm", NULL, COLUMN_TEXT},
    {"ran_ns", NULL, COLUMN_DURATION},
    {"meanwhile", "meanwhile", COLUMN_TEXT},
    {"waker_context", NULL, COLUMN_TEXT},
};

void show_worst(struct sched *sched)
{
    struct worst_view *view =
        worst_view_new(&sched->schedule, sched->table.rows > 0 ? sched->table.rows : DEFAULT_ROWS);
    struct wait_printer printer = {.trace = &sched->profile.trace};

    sched_read(sched, &WORST_VIEW_HANDLERS, view);

    const size_t count = worst_view_finish(view);
    struct table table = tool_table(sched->tool, &sched->table, COLUMNS, COUNT_OF(COLUMNS));

    for (size_t i = 0; i < count; i++) {
        const struct long_wait *wait = worst_view_row(view, i);

        table_number(&table, wait->length);
        table_number(&table, wait->tid);
        put_label(&table, &sched->profile.trace, wait->comm);
        put_moment(&table, &printer.text, wait->time);
        put_moment(&table, &printer.text, wait->elapsed);
        put_id(&table, wait->cpu);
        put_cause(&printer, &table, wait);
        put_task_times(&printer, &table, wait);
        output_text(&printer.text, CONTEXT_NAMES[wait->waker_context]);
        put_text(&table, &printer.text);
    }
    table_end(&table);
    worst_view_free(view);
    output_free(&printer.text);
}
