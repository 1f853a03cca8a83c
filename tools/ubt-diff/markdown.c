/* A comparison for a merge request: one sentence, the phases, and the changes that are real. */
#include "common/io/page.h"
#include "common/profile/diff/change_view.h"
#include "tools/ubt-diff/cells.h"
#include "tools/ubt-diff/print.h"

enum {
    ROWS = 10,
    PHASES_MAX = 12, /* a call with more callees has steps, and not phases */
};

/* The only outermost call that is not beside another, or TREE_ROOT. */
static uint32_t find_whole(const struct comparison *comparison)
{
    const struct tree *tree = &comparison->tree;
    uint32_t found = TREE_ROOT;

    for (uint32_t node = 1; node < tree->nodes.count; node++) {
        if (tree->nodes.items[node].parent != TREE_ROOT ||
            change_is_beside(&comparison->paths.list.items[node]))
            continue;
        if (found != TREE_ROOT)
            return TREE_ROOT;
        found = node;
    }
    return comparison->measure->kind == MEASURE_CALLS ? found : TREE_ROOT;
}

static struct span name_of(const struct comparison *comparison, uint32_t node)
{
    return names_text(&comparison->labels, comparison->tree.nodes.items[node].label);
}

/* The names that ubt gives, such as "boot", need no code span. */
static void add_name(struct page *page, struct span name)
{
    if (span_count_between(name, 'a', 'z') == name.length)
        page_add(page, "%.*s", SPAN_ARGS(name));
    else
        page_add_code(page, name, PAGE_WIDTH);
}

static void add_total(struct page *page, const struct comparison *comparison, enum side side)
{
    const struct marks marks = comparison->paths.list.items[TREE_ROOT].marks[side];
    const uint64_t total = comparison_totals(comparison)[side];

    if (measure_is_time(comparison->measure)) {
        page_add(page, "%s%s", marks_prefix(marks), format_duration(total).text);
    } else {
        page_add(page, "%s%s ", marks_prefix(marks), format_count(total).text);
        add_name(page, comparison->measure->unit);
    }
    page_add(page, "%s", marks.failed ? " (failed)" : "");
}

static void add_sentence(struct page *page, const struct comparison *comparison, uint32_t whole,
                         struct noise noise)
{
    const struct marks *marks = comparison->paths.list.items[TREE_ROOT].marks;
    const uint64_t *totals = comparison_totals(comparison);

    if (whole != TREE_ROOT)
        add_name(page, name_of(comparison, whole));
    else if (comparison->measure->kind == MEASURE_CALLS)
        page_add(page, "traced time");
    else
        add_name(page, comparison->measure->name);
    page_add(page, ": ");
    add_total(page, comparison, OLD);
    page_add(page, " to ");
    add_total(page, comparison, NEW);
    if (totals[OLD] > 0 && distance(totals) > 0)
        page_add(page, " (%s%s%s)", totals[NEW] < totals[OLD] ? "-" : "+",
                 format_share(distance(totals), totals[OLD]).text,
                 marks[OLD].bound != BOUND_NONE || marks[NEW].bound != BOUND_NONE
                     ? " in the known part"
                     : "");
    if (comparison->has_runs)
        page_add(page, ", %s%s", format_p_value(noise.p).text,
                 noise.verdict == CHANGE_REAL    ? ""
                 : noise.verdict == CHANGE_NOISE ? ", which may be noise"
                                                 : ", from too few runs to tell");
}

static void print_phases(struct output *out, const struct comparison *comparison, uint32_t whole)
{
    static const struct column columns[] = {{NULL, "phase", COLUMN_TEXT},
                                            {NULL, "old", COLUMN_DURATION},
                                            {NULL, "new", COLUMN_DURATION},
                                            {NULL, "change", COLUMN_DURATION}};
    ARRAY(uint32_t) phases = {0};

    for (uint32_t node = 1; whole != TREE_ROOT && node < comparison->tree.nodes.count; node++)
        if (comparison->tree.nodes.items[node].parent == whole)
            array_push(&phases, node);
    if (phases.count > 1 && phases.count <= PHASES_MAX) {
        output_char(out, '\n');

        struct table table = table_begin(out, TABLE_MARKDOWN, columns, COUNT_OF(columns));

        for (size_t i = 0; i < phases.count; i++) {
            table_text(&table, name_of(comparison, phases.items[i]));
            put_figure(&table, &comparison->paths.list.items[phases.items[i]], FIGURE_TOTAL);
        }
        table_end(&table);
    }
    array_free(&phases);
}

static void print_changes(struct output *out, const struct comparison *comparison,
                          const struct diff_view *view, const struct change_view *rows,
                          size_t count)
{
    const char *const changes[FIGURE_COUNT] = {"change in self", "change in total",
                                               "change in count"};
    const enum column_kind kind = view->sort != FIGURE_CALLS && measure_is_time(comparison->measure)
                                      ? COLUMN_DURATION
                                      : COLUMN_COUNT;
    const struct column columns[] = {
        {NULL, view->by_path ? "function < callers" : "function", COLUMN_TEXT},
        {NULL, "old", kind},
        {NULL, "new", kind},
        {NULL, changes[view->sort], kind},
        {NULL, comparison->has_runs ? "chance" : NULL, COLUMN_TEXT},
        {NULL, "note", COLUMN_TEXT}};
    struct table table = table_begin(out, TABLE_MARKDOWN, columns, COUNT_OF(columns));
    struct output path = {0};

    for (size_t i = 0; i < count; i++) {
        const struct change_view_row *row = change_view_row(rows, i);

        output_clear(&path);
        if (view->by_path)
            put_path(&path, comparison, row->change->id, true);
        table_text(&table, view->by_path ? output_contents(&path) : row->name);
        put_figure(&table, row->change, view->sort);
        table_words(&table, format_p_value(row->noise.p).text);
        put_notes(&table, row->change);
    }
    table_end(&table);
    output_free(&path);
}

/* Without runs, every change counts. */
static size_t count_real(const struct change_view *rows)
{
    size_t count = 0;

    while (count < change_view_count(rows) &&
           change_view_row(rows, count)->noise.verdict == CHANGE_REAL)
        count++;
    return count;
}

void print_markdown(struct output *out, const struct comparison *comparison,
                    const struct diff_view *view)
{
    struct change_view *rows =
        change_view_new(comparison, (struct change_view_options){view->sort, view->by_path,
                                                                 .omits_unchanged = true});
    struct page page = {.out = out, .is_markdown = true};
    const uint32_t whole = find_whole(comparison);
    const size_t real = count_real(rows);
    const size_t shown = (size_t)min_u64(real, table_row_limit(&view->table, ROWS));

    if (comparison->measure->kind == MEASURE_LIST)
        page_add(&page, "function lists: calls, but no times");
    else
        add_sentence(&page, comparison, whole, change_view_total_noise(rows));
    page_print_title(&page);
    print_phases(out, comparison, whole);
    output_char(out, '\n');
    if (shown > 0) {
        print_changes(out, comparison, view, rows, shown);
        output_char(out, '\n');
    }
    if (comparison->has_runs)
        output_format(out,
                      "Medians of %zu old and %zu new runs. Changes that stand out from the noise",
                      runs_count(comparison, OLD), runs_count(comparison, NEW));
    else
        output_text(out, "Without `--runs`, noise is not told apart. Changes");
    output_format(out, ": %s%s.\n", format_count(real).text,
                  shown < real ? ", of which these are the largest" : "");
    output_free(&page.paragraph);
    change_view_free(rows);
}
