/* Prints the tasks view. */
#include "tools/ubt-sched/sched.h"

static void put_row(struct table *table, const struct trace *trace, const struct task_row *row)
{
    const struct duration_summary *waits = &row->waits.summary;

    table_number(table, row->tid);
    put_label(table, trace, row->comm);
    table_number(table, row->switches);
    table_number(table, row->run);
    table_number(table, waits->sum);
    table_number(table, waits->greatest);
    put_id(table, row->pid);
    table_number(table, row->preemptions);
    table_number(table, row->migrations);
    table_number(table, waits->count);
    table_number(table, waits->median);
    table_number(table, waits->p99);
    table_number(table, row->sleep);
    if (row->lacks_states)
        table_blank(table);
    else
        table_number(table, row->io);
}

void show_tasks(struct sched *sched)
{
    static const struct column columns[] = {
        {"tid", "tid", COLUMN_ID},
        {"comm", "task", COLUMN_TEXT},
        {"switches", "switches", COLUMN_COUNT},
        {"run_ns", "ran", COLUMN_DURATION},
        {"wait_ns", "waited", COLUMN_DURATION},
        {"wait_max_ns", "max wait", COLUMN_DURATION},
        {"pid", NULL, COLUMN_ID},
        {"preemptions", "preempted", COLUMN_COUNT},
        {"migrations", "migrated", COLUMN_COUNT},
        {"waits", "waits", COLUMN_COUNT},
        {"wait_median_ns", "median", COLUMN_DURATION},
        {"wait_p99_ns", "p99", COLUMN_DURATION},
        {"sleep_ns", "asleep", COLUMN_DURATION},
        {"io_ns", "in I/O", COLUMN_DURATION},
    };
    const struct trace *trace = &sched->profile.trace;
    struct tasks_view *view = tasks_view_new(&sched->schedule);

    sched_read(sched, &TASKS_VIEW_HANDLERS, view);

    const size_t count = tasks_view_finish(view, sched->sort);
    struct table table = tool_table(sched->tool, &sched->table, columns, COUNT_OF(columns));

    for (size_t i = 0; i < min_u64(count, table_row_limit(&sched->table, UINT64_MAX)); i++)
        put_row(&table, trace, tasks_view_row(view, i));
    table_end(&table);
    tasks_view_free(view);
}
