#include "common/tool/table_options.h"

#include <unistd.h>

#include "common/io/terminal_size.h"

enum {
    /* For a heading, the line that says how many rows are left, and the prompt. */
    LINES_AROUND_TABLE = 7,
    TABLE_LINES_LEAST = 6,
};

bool table_take_option(struct table_options *options, const struct given_option *option)
{
    const int key = option->spec->key;
    const enum table_style style = key == OPTION_TSV    ? TABLE_TSV
                                   : key == OPTION_JSON ? TABLE_JSON
                                                        : TABLE_MARKDOWN;

    if (key == 'n') {
        options->rows = option_number(option, 0, UINT32_MAX);
        options->rows = options->rows > 0 ? options->rows : UINT64_MAX;
        return true;
    }
    if (key != OPTION_TSV && key != OPTION_JSON && key != OPTION_MARKDOWN)
        return false;
    if (options->style != TABLE_TEXT && options->style != style)
        tool_refuse_usage("%s cannot be combined",
                          style == TABLE_MARKDOWN || options->style == TABLE_MARKDOWN
                              ? "--markdown and --tsv or --json"
                              : "--tsv and --json");
    options->style = style;
    return true;
}

uint64_t table_row_limit(const struct table_options *options, uint64_t for_people)
{
    if (options->rows > 0)
        return options->rows;
    return table_is_for_people(options->style) ? for_people : UINT64_MAX;
}

struct table tool_table(const struct tool *tool, const struct table_options *options,
                        const struct column *columns, size_t column_count)
{
    struct table table = table_begin(tool->out, options->style, columns, column_count);

    table.bold_titles = tool_wants_colour(tool);
    if (isatty(tool->out->fd)) {
        const struct terminal_size size = terminal_size(tool->out->fd);

        table.screen_width = size.columns;
        if (options->rows == 0)
            table.screen_lines =
                (size_t)max_u64(size.lines, LINES_AROUND_TABLE + TABLE_LINES_LEAST) -
                LINES_AROUND_TABLE;
    }
    return table;
}
