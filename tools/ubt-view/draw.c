/* Draws the page: a heading, its rows or its flame graph, and a status line. */
#include "common/base/units.h"
#include "common/io/elide.h"
#include "common/profile/measure_columns.h"
#include "common/profile/profile_threads.h"
#include "common/profile/view_text.h"
#include "tools/ubt-view/browser.h"

enum {
    DURATION_WIDTH = 8,
    SHARE_WIDTH = 6,
    LINE_WIDTH = 5,
    ROW_BLANKS = 7, /* between the cells of a row, and for the cursor */
    NAME_WIDTH_LEAST = 12,
    NAME_ROOM = 24, /* that a tree's indent leaves, and that is worth shortening a name for */
    HOT_DIVISOR = 20,
    WARM_DIVISOR = 200,
};

static const char *const PAGE_NAMES[] = {"functions", "tree",    "flame graph", "callers",
                                         "source",    "threads", "facts",       "keys"};

/* The widths hold any figure of the measure, so that the columns stay put while rows scroll. */
struct table_layout {
    size_t weight_width, count_width;
    bool is_brief;          /* without the self weight and the count, to leave room for source */
    uint32_t hidden_levels; /* of a tree that is too deep at the cursor to indent in full */
};

static bool is_text_page(const struct browser_page *page)
{
    return page->kind == PAGE_FACTS || page->kind == PAGE_HELP;
}

size_t browser_body_lines(const struct browser *browser)
{
    const size_t others = 3 + (size_t)(browser->heading.bound != BOUND_NONE);

    return (size_t)max_u64(browser->screen.size.lines, others + 1) - others;
}

static void draw_line(struct screen *screen, enum style style, struct output *text)
{
    screen_style(screen, style);
    screen_text(screen, output_contents(text));
    screen_end_line(screen);
    output_clear(text);
}

static struct numeral format_weight(const struct measure *measure, uint64_t weight)
{
    return measure_is_time(measure) ? format_duration(weight) : format_count(weight);
}

static struct numeral share_of(const struct measure *measure, uint64_t weight, uint64_t beside,
                               struct marks marks)
{
    const uint64_t total = measure_total(measure);
    const uint64_t part = measure_share_weight(measure, weight, beside, marks);

    return format_share(total > 0 ? scale_u64(part, MILLION, total) : 0, MILLION);
}

static void put_cell(struct output *out, size_t width, bool is_bound, const char *text)
{
    const size_t length = strlen(text) + (is_bound ? strlen(">=") : 0);

    output_repeat(out, ' ', width - (size_t)min_u64(length, width));
    output_format(out, "%s%s ", is_bound ? ">=" : "", text);
}

static struct table_layout layout_of(const struct browser *browser)
{
    const struct measure *measure = &browser->measure;
    const struct browser_page *page = browser_page(browser);
    const size_t mark = browser->heading.bound != BOUND_NONE ? strlen(">=") : 0;
    const size_t weight = strlen(format_weight(measure, tree_total(&measure->tree)).text);
    const size_t count =
        strlen(format_count(browser->heading.count + browser->heading.beside_count).text);
    struct table_layout layout = {
        (size_t)max_u64(weight, measure_is_time(measure) ? DURATION_WIDTH : strlen("total")) + mark,
        (size_t)max_u64(count + (measure->kind == MEASURE_SAMPLES ? mark : 0),
                        strlen(measure_counted(measure))),
        .is_brief = page->kind == PAGE_SOURCE};
    const size_t used =
        2 * (layout.weight_width + SHARE_WIDTH) + layout.count_width + ROW_BLANKS + NAME_ROOM;
    const uint64_t levels = (max_u64(browser->screen.size.columns, used + 4) - used) / 2;

    /* In steps, so that the rows do not shift with every move. */
    if (page->kind == PAGE_TREE && rows_count(browser) > 0)
        layout.hidden_levels =
            (uint32_t)((max_u64(rows_at(browser, page->cursor).depth, 2) - 2) / levels * levels);
    return layout;
}

static void put_titles(struct output *out, const struct browser *browser,
                       const struct table_layout *layout)
{
    const enum page_kind kind = browser_page(browser)->kind;

    output_char(out, ' ');
    if (!layout->is_brief)
        put_cell(out, layout->weight_width, false, "self");
    put_cell(out, SHARE_WIDTH, false, layout->is_brief ? "self" : "share");
    put_cell(out, layout->weight_width, false, "total");
    put_cell(out, SHARE_WIDTH, false, "share");
    if (layout->is_brief) {
        output_text(out, " line  source");
        return;
    }
    put_cell(out, layout->count_width, false, measure_counted(&browser->measure));
    output_text(out, kind == PAGE_THREADS ? " thread" : " function");
}

static void put_figures(struct output *out, const struct measure *measure,
                        const struct table_layout *layout, const struct row *row)
{
    const struct flat_row *sums = &row->sums;
    const bool is_bound = sums->marks.bound != BOUND_NONE;
    const size_t start = out->used;

    if (!layout->is_brief)
        put_cell(out, layout->weight_width, is_bound, format_weight(measure, sums->self).text);
    put_cell(out, SHARE_WIDTH, false,
             share_of(measure, sums->self, sums->self_beside, sums->marks).text);
    put_cell(out, layout->weight_width, is_bound, format_weight(measure, sums->total).text);
    put_cell(out, SHARE_WIDTH, false,
             share_of(measure, sums->total, sums->total_beside, sums->marks).text);
    if (!layout->is_brief && measure->lacks_counts)
        put_cell(out, layout->count_width, false, "-");
    else if (!layout->is_brief)
        put_cell(out, layout->count_width, is_bound && measure->kind == MEASURE_SAMPLES,
                 format_count(sums->count).text);
    if (!row->has_figures)
        memset(out->buffer + start, ' ', out->used - start);
}

static void put_indent(struct output *out, const struct browser *browser,
                       const struct table_layout *layout, const struct row *row)
{
    const uint32_t node = (uint32_t)row->key;
    const uint32_t level = row->depth - 1;
    const size_t most = browser->screen.size.columns -
                        (size_t)min_u64(out->used + NAME_ROOM, browser->screen.size.columns);
    const size_t indent = 2 * (size_t)(level - min_u64(level, layout->hidden_levels));

    output_repeat(out, ' ', (size_t)min_u64(indent, most));
    if (indent > most || (layout->hidden_levels > 0 && indent == 0))
        output_format(out, "[%" PRIu32 "] ", row->depth);
    if (browser->tree.nodes.items[node].first_child == NONE)
        output_text(out, "  ");
    else
        output_text(out, rows_node_is_open(browser, node) ? "- " : "+ ");
}

/* A name is shortened, so that its remarks show. In little room it is only cut, as source is. */
static void draw_name(struct screen *screen, const struct row *row, size_t end)
{
    struct output remarks = {0};
    struct output name = {0};

    put_flat_remarks(&remarks, &row->sums);

    const size_t room = (size_t)(max_u64(end, screen->column + remarks.used + NAME_WIDTH_LEAST) -
                                 screen->column - remarks.used);

    output_escaped_elided(&name, row->text,
                          row->label == NONE || room < NAME_ROOM ? SIZE_MAX : room);
    screen_text_until(screen, output_contents(&name), (size_t)min_u64(screen->column + room, end));
    screen_text_until(screen, output_contents(&remarks), end);
    output_free(&remarks);
    output_free(&name);
}

static enum style style_of_figures(const struct browser *browser, const struct row *row)
{
    const uint64_t total = measure_total(&browser->measure);

    if (row->sums.self > total / HOT_DIVISOR)
        return STYLE_HOT;
    return row->sums.self > total / WARM_DIVISOR ? STYLE_WARM : STYLE_PLAIN;
}

static enum style style_of_name(const struct browser *browser, const struct row *row,
                                enum style otherwise)
{
    if (browser_page(browser)->kind != PAGE_FUNCTIONS && browser_matches(browser, row->text))
        return STYLE_MATCH;
    return row->sums.marks.failed ? STYLE_FAILED : otherwise;
}

static void draw_row(struct browser *browser, const struct table_layout *layout, size_t index,
                     struct output *text)
{
    struct screen *screen = &browser->screen;
    const struct browser_page *page = browser_page(browser);
    const struct row row = rows_at(browser, index);
    const bool is_selected = index == page->cursor;

    output_char(text, is_selected ? '>' : ' ');
    if (!is_text_page(page) && !row.is_title) {
        put_figures(text, &browser->measure, layout, &row);
        if (row.line > 0)
            output_format(text, "%*" PRIu32 " ", LINE_WIDTH, row.line);
        output_char(text, ' ');
    }
    if (page->kind == PAGE_TREE)
        put_indent(text, browser, layout, &row);
    screen_style(screen, is_selected ? STYLE_SELECTED : style_of_figures(browser, &row));
    screen_text(screen, output_contents(text));
    output_clear(text);
    if (!is_selected)
        screen_style(screen, style_of_name(browser, &row, row.is_title ? STYLE_BOLD : STYLE_PLAIN));
    draw_name(screen, &row, screen->size.columns);
    if (!is_selected)
        screen_style(screen, STYLE_PLAIN);
    screen_end_line(screen);
}

/* Keeps `place`, of `count` rows or levels, on the screen. */
static void scroll_to(struct browser *browser, size_t place, size_t count)
{
    struct browser_page *page = browser_page(browser);
    const size_t lines = browser_body_lines(browser);

    page->top = (size_t)min_u64(min_u64(page->top, place), count - min_u64(count, lines));
    if (place >= page->top + lines)
        page->top = place - lines + 1;
}

static void draw_rows(struct browser *browser, struct output *text)
{
    const struct browser_page *page = browser_page(browser);
    const struct table_layout layout = layout_of(browser);

    if (!is_text_page(page))
        put_titles(text, browser, &layout);
    draw_line(&browser->screen, STYLE_BOLD, text);
    scroll_to(browser, page->cursor, rows_count(browser));
    for (size_t i = page->top; i < page->top + browser_body_lines(browser); i++) {
        if (i < rows_count(browser))
            draw_row(browser, &layout, i, text);
        else
            screen_end_line(&browser->screen);
    }
}

static void draw_box(struct browser *browser, size_t index)
{
    struct screen *screen = &browser->screen;
    const struct grid_box *box = &browser->flame.boxes.items[index];
    const struct row row = rows_at(browser, index);
    const bool is_selected = index == browser_page(browser)->cursor;
    const enum style colour = STYLE_FLAME + row.label % FLAME_STYLES;

    screen_pad(screen, box->start);
    screen_style(screen, is_selected ? STYLE_SELECTED : style_of_name(browser, &row, colour));
    screen_text_until(screen, span_of(is_selected ? ">" : "|"), box->start + box->width);
    draw_name(screen, &row, box->start + box->width);
    screen_pad(screen, box->start + box->width);
    screen_style(screen, STYLE_PLAIN);
}

/* The root is at the top, under a line with the figures of the selected box. */
static void draw_flame(struct browser *browser, struct output *text)
{
    const struct browser_page *page = browser_page(browser);
    const struct flame_view *flame = &browser->flame;
    const struct row selected = rows_at(browser, page->cursor);
    const struct flat_row *sums = &selected.sums;
    size_t next = 0;

    output_text(text, marks_prefix(sums->marks));
    measure_put_weight(text, &browser->measure, sums->total);
    output_format(text, "  %s  ", share_of(&browser->measure, sums->total, 0, sums->marks).text);
    screen_text(&browser->screen, output_contents(text));
    output_clear(text);
    draw_name(&browser->screen, &selected, browser->screen.size.columns);
    screen_end_line(&browser->screen);
    scroll_to(browser, selected.depth, (size_t)array_last(&flame->boxes)->depth + 1);
    for (size_t depth = page->top; depth < page->top + browser_body_lines(browser); depth++) {
        for (; next < flame->boxes.count && flame->boxes.items[next].depth <= depth; next++)
            if (flame->boxes.items[next].depth == depth)
                draw_box(browser, next);
        screen_end_line(&browser->screen);
    }
}

static void put_status(struct output *out, const struct browser *browser)
{
    const struct browser_page *page = browser_page(browser);
    const char *const sorts[] = {"self", "total", measure_counted(&browser->measure), "name"};

    output_text(out, PAGE_NAMES[page->kind]);
    if (page->kind != PAGE_FLAME && page->kind != PAGE_SOURCE && !is_text_page(page))
        output_format(out, " by %s",
                      sorts[page->kind == PAGE_FUNCTIONS ? browser->sort : browser->tree_sort]);
    if (page->kind != PAGE_FLAME)
        output_format(out, ", %zu of %zu", page->cursor + (rows_count(browser) > 0),
                      rows_count(browser));
    if (browser->is_snapshot)
        output_text(out, ", live");
    if (browser->thread != NONE)
        output_format(out, ", thread %.*s",
                      SPAN_ARGS(profile_name(browser->profile, browser->thread)));
    if (browser->search.used > 0)
        output_format(out, ", search %s", (const char *)browser->search.buffer);
}

static void draw_status(struct browser *browser, struct output *text)
{
    static const char HINT[] = "  ? keys  q back";
    struct screen *screen = &browser->screen;
    const bool has_hint = !browser->is_typing && !browser->notice;
    const size_t end = screen->size.columns -
                       (size_t)min_u64(has_hint ? strlen(HINT) : 0, screen->size.columns / 2);

    if (browser->is_typing)
        output_format(text, "/%s_",
                      browser->search.used > 0 ? (const char *)browser->search.buffer : "");
    else if (browser->notice)
        output_text(text, browser->notice);
    else
        put_status(text, browser);
    screen_style(screen, STYLE_SELECTED);
    screen_text_until(screen, output_contents(text), end);
    screen_pad(screen, end);
    screen_text(screen, span_of(browser->pages.count > 1 ? HINT : "  ? keys  q quit"));
    screen_end_line(screen);
}

void browser_draw(struct browser *browser)
{
    struct screen *screen = &browser->screen;
    struct output text = {0};

    screen_begin(screen);
    put_headline(&text, browser->profile, &browser->measure, &browser->heading);
    draw_line(screen, STYLE_BOLD, &text);
    if (browser->heading.bound != BOUND_NONE) {
        put_bound_line(&text, browser->heading.bound);
        draw_line(screen, STYLE_PLAIN, &text);
    }
    if (browser_page(browser)->kind == PAGE_FLAME)
        draw_flame(browser, &text);
    else
        draw_rows(browser, &text);
    draw_status(browser, &text);
    output_free(&text);
    output_flush(screen->out);
}
