/* A comparison as a table, as Markdown, or as folded stacks. */
#ifndef UBT_DIFF_PRINT_H
#define UBT_DIFF_PRINT_H

#include "common/profile/diff/comparison.h"
#include "common/tool/table_options.h"

struct diff_view {
    struct table_options table;
    enum figure sort;
    bool by_path;
};

void print_table(const struct tool *tool, const struct comparison *comparison,
                 const struct diff_view *view);
void print_markdown(struct output *out, const struct comparison *comparison,
                    const struct diff_view *view);
/* `unit` is in nanoseconds, or 0 for the measure's usual one. */
void print_folded(struct output *out, const struct comparison *comparison, uint64_t unit);

#endif
