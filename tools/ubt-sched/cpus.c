/* Prints the cpus view. */
#include "common/profile/sched/cpus_view.h"
#include "tools/ubt-sched/sched.h"

void show_cpus(struct sched *sched)
{
    static const struct column columns[] = {
        {"cpu", "cpu", COLUMN_ID},
        {"busy_ns", "busy", COLUMN_DURATION},
        {"idle_ns", "idle", COLUMN_DURATION},
        {"softirq_ns", "softirq", COLUMN_DURATION},
        {"switches", "switches", COLUMN_COUNT},
        {"busy_ppm", "busy share", COLUMN_SHARE},
    };
    struct cpus_view *view = cpus_view_new(&sched->schedule);

    sched_read(sched, &CPUS_VIEW_HANDLERS, view);

    struct table table = tool_table(sched->tool, &sched->table, columns, COUNT_OF(columns));
    const uint64_t count =
        min_u64(cpus_view_finish(view), table_row_limit(&sched->table, UINT64_MAX));

    for (size_t i = 0; i < count; i++) {
        const struct cpu_row *row = cpus_view_row(view, i);

        table_number(&table, row->number);
        table_number(&table, row->busy);
        table_number(&table, row->idle);
        table_number(&table, row->softirq);
        table_number(&table, row->switches);
        table_share(&table, row->busy, add_saturating(row->busy, row->idle));
    }
    table_end(&table);
    cpus_view_free(view);
}
