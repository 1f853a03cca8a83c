/* What the views of ubt-report share. */
#ifndef UBT_REPORT_REPORT_H
#define UBT_REPORT_REPORT_H

#include "common/base/patterns.h"
#include "common/profile/histogram.h"
#include "common/profile/histogram_table.h"
#include "common/profile/measure_columns.h"
#include "common/tool/table_options.h"

/* Those from SORT_MEAN on are figures per call, which only the flat view of calls has. */
enum report_sort_key {
    SORT_SELF,
    SORT_TOTAL,
    SORT_CALLS,
    SORT_NAME,
    SORT_MEAN,
    SORT_MIN,
    SORT_MEDIAN,
    SORT_P99,
    SORT_MAX,
    SORT_LISTED,
};

struct report {
    struct profile profile; /* first, for its handlers */
    struct tool *tool;
    struct table_options table;
    enum report_sort_key sort;
    uint64_t min_share; /* in parts per million; smaller branches are folded away */
    uint32_t depth;     /* how many levels of a tree to show; 0: all */
    struct patterns pattern;
    bool filtered; /* so function lists no longer match the calls */
    const struct measure *measure;
    struct pool keys;

    ARRAY(struct histogram) durations;    /* by label; with decimal buckets for --histogram */
    uint32_t labelled_sites;              /* of the current part, for -f lines */
    ARRAY(bool) matching;                 /* by label, for --histogram */
    ARRAY(struct mark_list) bucket_marks; /* likewise; may be short */
};

/* A row to be sorted: the greatest key first, and equal keys by name. */
struct ranked {
    uint64_t key;
    struct span name;
    uint32_t index;
};

/* clang-format off */
#define MARK_COLUMNS {"beside", NULL, COLUMN_ID}, {"failed", NULL, COLUMN_ID}, LOWER_BOUND_COLUMN
/* clang-format on */

int compare_ranked(const void *left, const void *right);
/* The cause of the total's lower bound, or else of some row's; BOUND_NONE if all is exact. */
enum bound_cause report_bound(const struct report *report);
/*
 * For people, lines above the table that say what was added up. Scripts get a warning if the total
 * is a lower bound and no row can show that.
 */
void print_heading(const struct report *report);
/* A cell whose figure is a lower bound if the marks say so. */
void put_figure(struct table *table, uint64_t value, struct marks marks);
/* The same for calls or samples. Calls are counted exactly, whatever their lengths. */
void put_count(const struct report *report, struct table *table, uint64_t count,
               struct marks marks);
/* Appends to a function's name what people are to know of its row, such as "  (failed)". */
void put_remarks(struct output *name, struct marks marks);
/* The cells of MARK_COLUMNS, which end a row. */
void put_marks(struct table *table, struct marks marks);

void flat_take_calls(void *context, struct call_run *run);
void flat_take_call_bytes(void *context, struct call_bytes *bytes);
void print_flat(struct report *report);
void print_tree(struct report *report);
void print_callers(struct report *report);
void histograms_take_calls(void *context, struct call_run *run);
void print_histograms(struct report *report);

#endif
