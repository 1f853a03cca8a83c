/* What the views of ubt-report share. */
#ifndef UBT_REPORT_REPORT_H
#define UBT_REPORT_REPORT_H

#include "common/base/patterns.h"
#include "common/profile/call_durations.h"
#include "common/profile/histogram_view.h"
#include "common/profile/measure_columns.h"
#include "common/profile/row_order.h"
#include "common/profile/view_text.h"
#include "common/tool/table_options.h"

struct report {
    struct profile profile; /* first, for its handlers */
    struct tool *tool;
    struct table_options table;
    enum sort_key sort;
    uint64_t min_share; /* in parts per million; smaller branches are folded away */
    uint32_t depth;     /* how many levels of a tree to show; 0: all */
    struct patterns pattern;
    const struct measure *measure;
    struct pool keys;

    struct call_durations *durations;  /* filled only for the flat views */
    struct histogram_view *histograms; /* and only for --histogram */
};

/* clang-format off */
#define MARK_COLUMNS {"beside", NULL, COLUMN_ID}, {"failed", NULL, COLUMN_ID}, LOWER_BOUND_COLUMN
/* clang-format on */

/*
 * For people, lines above the table that say what was added up. Scripts get a warning if the total
 * is a lower bound and no row can show that.
 */
void print_heading(const struct report *report);
/* Of `count` rows, as many as -n allows. */
uint64_t rows_to_print(const struct report *report, uint64_t count);
/* A cell whose figure is a lower bound if the marks say so. */
void put_figure(struct table *table, uint64_t value, struct marks marks);
/* That cell and one for its share. `beside` is the part of it that ran beside a main call. */
void put_weight(const struct report *report, struct table *table, uint64_t weight, uint64_t beside,
                struct marks marks);
/* A cell of calls or samples. Calls are counted exactly, whatever their lengths. */
void put_count(const struct report *report, struct table *table, uint64_t count,
               struct marks marks);
/* The cells of MARK_COLUMNS, which end a row. */
void put_marks(struct table *table, struct marks marks);

void print_flat(struct report *report);
void print_source(struct report *report);
void print_tree(struct report *report);
void print_callers(struct report *report);
void print_histograms(struct report *report);

#endif
