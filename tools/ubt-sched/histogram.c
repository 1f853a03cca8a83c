/* Prints the histogram of waits. */
#include "common/profile/histogram_table.h"
#include "common/profile/sched/waits_view.h"
#include "tools/ubt-sched/sched.h"

void show_histogram(struct sched *sched)
{
    static const struct column columns[] = {HISTOGRAM_COLUMNS("waits")};
    struct waits_view *view = waits_view_new(&sched->schedule);

    sched_read(sched, &WAITS_VIEW_HANDLERS, view);

    struct table table = tool_table(sched->tool, &sched->table, columns, COUNT_OF(columns));

    table.screen_lines = 0; /* a histogram is printed whole */
    histogram_put_rows(waits_view_histogram(view), &table, NULL);
    table_end(&table);
    waits_view_free(view);
}
