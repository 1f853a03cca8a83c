/* The worst view: the longest waits, and what was behind each. */
#include "common/base/units.h"
#include "tools/ubt-sched/history.h"
#include "tools/ubt-sched/sched.h"

enum {
    DEFAULT_ROWS = 20,
    SHOWN_TO_PEOPLE = 3, /* of the tasks that ran */
};

struct long_wait {
    uint64_t length;
    uint64_t serial;
    uint64_t time, elapsed; /* of its start */
    uint32_t tid, comm, cpu;
    uint32_t waker_tid, waker_comm;
    enum wait_cause cause;
    enum event_context waker_context;
    struct task_times ran;
};

/* Grows to twice the rows that are wanted, and is then cut back to them. */
struct longest_waits {
    ARRAY(struct long_wait) waits;
    uint64_t least; /* a shorter wait cannot be among them */
};

struct worst_view {
    const struct schedule *schedule;
    uint64_t rows;
    struct history history;
    struct longest_waits certain;
    struct longest_waits
        wakings; /* of the current part; they count only if it has no sched_wakeup */
    struct output text;
};

static int compare_waits(const void *left, const void *right)
{
    const struct long_wait *a = left;
    const struct long_wait *b = right;

    return a->length != b->length ? compare_u64(b->length, a->length)
                                  : compare_u64(a->serial, b->serial);
}

static void keep_longest(struct longest_waits *list, uint64_t rows)
{
    array_sort(&list->waits, compare_waits);
    if (list->waits.count > rows) {
        list->waits.count = (size_t)rows;
        list->least = array_last(&list->waits)->length + 1;
    }
}

static void longest_waits_add(struct longest_waits *list, const struct long_wait *wait,
                              uint64_t rows)
{
    array_push(&list->waits, *wait);
    if (list->waits.count / 2 >= rows)
        keep_longest(list, rows);
}

static void take_run(void *context, const struct schedule_interval *run)
{
    history_add(&((struct worst_view *)context)->history, run);
}

/* Prefers the name from the waker's switches, which is the one that the other columns show. */
static void name_waker(const struct schedule *schedule, uint32_t waker, struct long_wait *wait)
{
    const struct thread *thread = &schedule->trace->part.threads.items[waker];
    const uint32_t task = map_get(&schedule->by_tid, thread->tid);

    wait->waker_tid = thread->tid;
    wait->waker_comm = task == NONE ? NONE : schedule->tasks.items[task].comm;
    if (wait->waker_comm == NONE)
        wait->waker_comm = thread->comm;
}

static void take_wait(void *context, const struct schedule_interval *interval)
{
    struct worst_view *view = context;
    const struct schedule *schedule = view->schedule;
    const struct schedule_task *task = &schedule->tasks.items[interval->task];
    struct longest_waits *list = task->cause == WAIT_WAKING ? &view->wakings : &view->certain;

    if (interval->end - interval->start < list->least)
        return;

    struct long_wait wait = {
        .length = interval->end - interval->start,
        .serial = schedule->now.serial,
        .time = interval->start,
        .elapsed = trace_elapsed(schedule->trace, interval->start),
        .tid = task->tid,
        .comm = task->comm,
        .cpu = interval->cpu == NONE ? NONE : schedule->cpus.items[interval->cpu].number,
        .waker_tid = NONE,
        .waker_comm = NONE,
        .cause = (enum wait_cause)task->cause,
        .waker_context = (enum event_context)task->waker.context,
        .ran = history_during(&view->history, schedule, interval),
    };

    if (task->waker.thread != NONE)
        name_waker(schedule, task->waker.thread, &wait);
    longest_waits_add(list, &wait, view->rows);
}

static void end_part(void *context)
{
    struct worst_view *view = context;

    for (size_t i = 0; i < view->wakings.waits.count && !view->schedule->has_wakeups; i++)
        longest_waits_add(&view->certain, &view->wakings.waits.items[i], view->rows);
    array_free(&view->wakings.waits);
    view->wakings.least = 0;
    history_free(&view->history);
}

static void put_task_name(struct table *table, const struct trace *trace, uint32_t tid,
                          uint32_t comm)
{
    if (tid == 0)
        table_text(table, span_of("idle"));
    else
        put_label(table, trace, comm);
}

/* "hog[159]", or "idle". */
static void describe_task(struct worst_view *view, uint32_t tid, uint32_t comm)
{
    if (tid == 0) {
        output_text(&view->text, "idle");
        return;
    }
    if (comm != NONE)
        output_span(&view->text, trace_label(view->schedule->trace, comm));
    output_format(&view->text, "[%" PRIu32 "]", tid);
}

static void put_text(struct table *table, struct output *text)
{
    if (text->used > 0)
        table_text(table, output_contents(text));
    else
        table_blank(table);
    output_clear(text);
}

static void put_cause(struct worst_view *view, struct table *table, const struct long_wait *wait)
{
    const char *cause = wait->cause == WAIT_PREEMPTED ? "preempted"
                        : wait->cause == WAIT_NEW     ? "forked"
                                                      : "woken";

    output_text(&view->text, cause);
    if (table->style == TABLE_TEXT && wait->waker_tid != NONE) {
        output_text(&view->text, " by ");
        describe_task(view, wait->waker_tid, wait->waker_comm);
    } else if (table->style == TABLE_TEXT && wait->waker_context >= CONTEXT_SOFTIRQ) {
        output_text(&view->text,
                    wait->waker_context == CONTEXT_SOFTIRQ ? " by a softirq" : " by an interrupt");
    }
    put_text(table, &view->text);
    put_id(table, wait->waker_tid);
    put_task_name(table, view->schedule->trace, wait->waker_tid, wait->waker_comm);
}

static void put_task_times(struct worst_view *view, struct table *table,
                           const struct long_wait *wait)
{
    const bool for_people = table->style == TABLE_TEXT;
    const struct task_time first =
        wait->ran.count > 0 ? wait->ran.list[0] : (struct task_time){0, NONE, NONE};
    uint64_t rest = wait->length;

    put_id(table, first.tid);
    put_task_name(table, view->schedule->trace, first.tid, first.comm);
    table_number(table, first.time);
    for (size_t i = 0; i < wait->ran.count && (!for_people || i < SHOWN_TO_PEOPLE); i++) {
        const struct task_time *ran = &wait->ran.list[i];

        output_text(&view->text, i == 0 ? "" : for_people ? ", " : ",");
        if (for_people) {
            describe_task(view, ran->tid, ran->comm);
            output_format(&view->text, " %s", format_duration(ran->time).text);
        } else {
            output_format(&view->text, "%" PRIu32 ":%" PRIu64, ran->tid, ran->time);
        }
        rest -= ran->time;
    }
    if (for_people && rest > 0 && wait->ran.count > 0)
        output_format(&view->text, ", other %s", format_duration(rest).text);
    put_text(table, &view->text);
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
    static const struct view_handlers handlers = {{.run = take_run, .wait = take_wait},
                                                  .end_part = end_part};
    struct worst_view view = {&sched->schedule,
                              .rows = sched->table.rows > 0 ? sched->table.rows : DEFAULT_ROWS};

    sched_read(sched, &handlers, &view);
    keep_longest(&view.certain, view.rows);

    struct table table = tool_table(sched->tool, &sched->table, COLUMNS, COUNT_OF(COLUMNS));

    for (size_t i = 0; i < view.certain.waits.count; i++) {
        const struct long_wait *wait = &view.certain.waits.items[i];

        table_number(&table, wait->length);
        table_number(&table, wait->tid);
        put_label(&table, &sched->profile.trace, wait->comm);
        put_moment(&table, &view.text, wait->time);
        put_moment(&table, &view.text, wait->elapsed);
        put_id(&table, wait->cpu);
        put_cause(&view, &table, wait);
        put_task_times(&view, &table, wait);
        output_text(&view.text, CONTEXT_NAMES[wait->waker_context]);
        put_text(&table, &view.text);
    }
    table_end(&table);
    array_free(&view.certain.waits);
    output_free(&view.text);
}
