/* The options that every sink with a table takes. */
#ifndef UBT_TOOL_TABLE_OPTIONS_H
#define UBT_TOOL_TABLE_OPTIONS_H

#include "common/io/table.h"
#include "common/tool/tool.h"

enum {
    OPTION_TSV = OPTION_LONG_ONLY + 600,
    OPTION_JSON,
    OPTION_MARKDOWN,
};

/* Rows for a tool's table of options. */
/* clang-format off */
#define TABLE_STYLE_OPTIONS \
    {OPTION_TSV, "tsv", NULL, "print tab-separated values, with a header line"}, \
    {OPTION_JSON, "json", NULL, "print a JSON array of objects"}
#define TABLE_OPTIONS {'n', "rows", "N", "print only the first N rows (0: all)"}, TABLE_STYLE_OPTIONS
#define MARKDOWN_OPTION {OPTION_MARKDOWN, "markdown", NULL, "print Markdown, for a merge request"}
/* clang-format on */

/* A zeroed struct holds the defaults. */
struct table_options {
    enum table_style style;
    uint64_t rows; /* 0 if -n was not given; UINT64_MAX for all */
};

/* False if the option is not one of these. */
bool table_take_option(struct table_options *options, const struct given_option *option);
/* How many rows to print: what -n says, else `for_people` as text and all of them for scripts. */
uint64_t table_row_limit(const struct table_options *options, uint64_t for_people);
/* A table on the tool's output. On a terminal, unless -n is given, it ends with the screen. */
struct table tool_table(const struct tool *tool, const struct table_options *options,
                        const struct column *columns, size_t column_count);

#endif
