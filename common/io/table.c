#include "common/io/table.h"

#include "common/base/units.h"
#include "common/io/elide.h"
#include "common/io/markdown.h"

enum {
    GAP = 2,
    /*
     * Limits padding, so that one long name does not push later columns off the screen in every
     * row.
     */
    PADDED_WIDTH_MAX = 48,
};

static bool is_shown(const struct table *table, size_t column)
{
    return table_is_for_people(table->style) ? table->columns[column].title
                                             : table->columns[column].key;
}

static void put_markdown_titles(const struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (is_shown(table, i))
            output_format(table->out, "| %s ", table->columns[i].title);
    output_text(table->out, "|\n");
    for (size_t i = 0; i < table->column_count; i++)
        if (is_shown(table, i))
            output_text(table->out, table->columns[i].kind == COLUMN_TEXT ? "|:--" : "|--:");
    output_text(table->out, "|\n");
}

struct table table_begin(struct output *out, enum table_style style, const struct column *columns,
                         size_t column_count)
{
    struct table table = {out, style, columns, .column_count = column_count};
    const char *separator = "";

    for (size_t i = 0; i < column_count; i++) {
        if (is_shown(&table, i) && style == TABLE_TEXT)
            output_span(&table.cells,
                        (struct span){columns[i].title, strlen(columns[i].title) + 1});
        if (is_shown(&table, i) && style == TABLE_TSV) {
            output_format(out, "%s%s", separator, columns[i].key);
            separator = "\t";
        }
    }
    if (style == TABLE_MARKDOWN)
        put_markdown_titles(&table);
    else if (style != TABLE_TEXT)
        output_char(out, style == TABLE_TSV ? '\n' : '[');
    return table;
}

/* Where the value of a cell that is shown goes. */
static struct output *begin_cell(struct table *table)
{
    const bool first = !table->row_begun;

    table->row_begun = true;
    if (table->style == TABLE_TEXT)
        return &table->cells;
    if (table->style == TABLE_TSV) {
        output_text(table->out, first ? "" : "\t");
        return table->out;
    }
    if (table->style == TABLE_MARKDOWN) {
        output_text(table->out, first ? "| " : " | ");
        return table->out;
    }
    if (first)
        output_text(table->out, table->rows > 0 ? ",\n{" : "\n{");
    output_format(table->out, "%s\"%s\":", first ? "" : ",", table->columns[table->column].key);
    return table->out;
}

static void end_cell(struct table *table)
{
    if (table->style == TABLE_TEXT && is_shown(table, table->column))
        output_char(&table->cells, '\0');
    table->cell_is_bound = false;
    if (++table->column < table->column_count)
        return;
    if (table->style == TABLE_MARKDOWN)
        output_text(table->out, " |\n");
    else if (table->style != TABLE_TEXT)
        output_char(table->out, table->style == TABLE_TSV ? '\n' : '}');
    table->column = 0;
    table->row_begun = false;
    table->row_has_bound = false;
    table->rows++;
}

void table_text(struct table *table, struct span text)
{
    const char *quote = table->style == TABLE_JSON ? "\"" : "";

    if (is_shown(table, table->column)) {
        struct output *out = begin_cell(table);

        output_text(out, quote);
        if (table->style == TABLE_TSV)
            output_tsv_cell(out, text);
        else if (table->style == TABLE_MARKDOWN)
            markdown_code_cell(out, text);
        else
            output_escaped(out, text, table->style == TABLE_JSON ? ESCAPE_JSON : ESCAPE_TERMINAL);
        output_text(out, quote);
    }
    end_cell(table);
}

void table_words(struct table *table, const char *words)
{
    if (table->style != TABLE_MARKDOWN || !is_shown(table, table->column)) {
        table_text(table, span_of(words));
        return;
    }
    output_escaped(begin_cell(table), span_of(words), ESCAPE_MARKDOWN);
    end_cell(table);
}

static void put_number(struct table *table, const char *sign, uint64_t value)
{
    const enum column_kind kind = table->columns[table->column].kind;

    if (is_shown(table, table->column)) {
        struct output *out = begin_cell(table);

        if (table->cell_is_bound && table_is_for_people(table->style))
            output_text(out, ">=");
        output_text(out, sign);
        if (!table_is_for_people(table->style) || kind == COLUMN_ID || kind == COLUMN_TEXT)
            output_decimal(out, value);
        else if (kind == COLUMN_DURATION)
            output_text(out, format_duration(value).text);
        else if (kind == COLUMN_SHARE)
            output_text(out, format_share(value, MILLION).text);
        else
            output_text(out, format_count(value).text);
    }
    end_cell(table);
}

void table_number(struct table *table, uint64_t value)
{
    put_number(table, "", value);
}

void table_change(struct table *table, uint64_t from, uint64_t to)
{
    if (to < from)
        put_number(table, "-", from - to);
    else
        put_number(table, to > from && table_is_for_people(table->style) ? "+" : "", to - from);
}

void table_share(struct table *table, uint64_t part, uint64_t whole)
{
    put_number(table, "", whole > 0 ? scale_u64(part, MILLION, whole) : 0);
}

void table_mark_bound(struct table *table, bool is_bound)
{
    table->cell_is_bound = is_bound;
    table->row_has_bound |= is_bound;
}

void table_lower_bound(struct table *table)
{
    table_number(table, table->row_has_bound);
}

void table_blank(struct table *table)
{
    if (is_shown(table, table->column))
        output_text(begin_cell(table), table->style == TABLE_JSON ? "null" : "-");
    end_cell(table);
}

static size_t line_limit(const struct table *table)
{
    return table->screen_lines > 0 ? table->screen_lines : SIZE_MAX;
}

static void measure_columns(const struct table *table, size_t *widths)
{
    struct span cells = output_contents(&table->cells);

    for (size_t row = 0; cells.length > 0 && row < line_limit(table); row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            const size_t width =
                is_shown(table, i) ? escape_width(span_take_until(&cells, '\0')) : 0;

            widths[i] = (size_t)max_u64(widths[i], min_u64(width, PADDED_WIDTH_MAX));
        }
    }
}

/*
 * How wide a cell may be: the last, when it starts at `start`, gets the rest of the screen. Names
 * of an ordinary length stay whole however narrow that is, and a tree's indent is not counted.
 */
static size_t width_limit(const struct table *table, size_t column, size_t start)
{
    if (table->columns[column].kind != COLUMN_TEXT)
        return SIZE_MAX;
    for (size_t i = column + 1; i < table->column_count; i++)
        if (is_shown(table, i))
            return PADDED_WIDTH_MAX;

    const size_t least = table->never_wraps ? ELIDED_WIDTH_MIN : PADDED_WIDTH_MAX;

    return (size_t)max_u64(table->screen_width, start + least) - start;
}

static struct span fit_cell(const struct table *table, size_t column, size_t start,
                            struct span cell, struct output *fitted)
{
    size_t indent = 0;

    if (table->screen_width == 0 || table->keeps_texts)
        return cell;
    while (indent < cell.length && cell.data[indent] == ' ')
        indent++;
    output_clear(fitted);
    output_repeat(fitted, ' ', indent);
    output_elided(fitted, span_after(cell, indent), width_limit(table, column, start + indent));
    return output_contents(fitted);
}

/* Padding is written only when text follows it, so that no line ends in blanks. */
static void format_row(const struct table *table, const size_t *widths, struct span *cells,
                       struct output *line)
{
    struct output fitted = {0};
    size_t pending_blanks = 0;
    size_t start = 0;

    for (size_t i = 0; i < table->column_count; i++) {
        if (!is_shown(table, i))
            continue;

        const struct span cell = fit_cell(table, i, start, span_take_until(cells, '\0'), &fitted);
        const size_t padding = widths[i] - (size_t)min_u64(escape_width(cell), widths[i]);
        const bool aligned_left = table->columns[i].kind == COLUMN_TEXT;

        pending_blanks += aligned_left ? 0 : padding;
        if (cell.length > 0) {
            output_repeat(line, ' ', pending_blanks);
            output_span(line, cell);
            pending_blanks = 0;
        }
        pending_blanks += GAP + (aligned_left ? padding : 0);
        start += widths[i] + GAP;
    }
    output_free(&fitted);
}

/* A row that is wider than the screen wraps. */
static size_t lines_of_row(const struct table *table, struct span row)
{
    if (table->screen_width == 0 || row.length == 0)
        return 1;
    return (escape_width(row) - 1) / table->screen_width + 1;
}

static void print_text(const struct table *table)
{
    size_t *widths = allocate(table->column_count, sizeof *widths);
    struct span cells = output_contents(&table->cells);
    struct output row = {0};
    uint64_t printed = 0; /* the titles too */

    measure_columns(table, widths);
    for (size_t lines = 0; cells.length > 0; printed++) {
        const bool bold = table->bold_titles && printed == 0;

        output_clear(&row);
        format_row(table, widths, &cells, &row);
        lines += lines_of_row(table, output_contents(&row));
        if (lines > line_limit(table) && printed > 1)
            break;
        output_text(table->out, bold ? "\033[1m" : "");
        output_span(table->out, output_contents(&row));
        output_text(table->out, bold ? "\033[m\n" : "\n");
    }

    const uint64_t more = table->more_rows + table->rows + 1 - printed;

    if (more > 0)
        output_format(table->out, "and %s more; -n 0 shows all\n", format_count(more).text);
    output_free(&row);
    free(widths);
}

void table_end(struct table *table)
{
    if (table->style == TABLE_TEXT)
        print_text(table);
    if (table->style == TABLE_JSON)
        output_text(table->out, table->rows > 0 ? "\n]\n" : "]\n");
    output_free(&table->cells);
}
