/* The headline and the tables of a summary. */
#include "common/io/elide.h"
#include "common/profile/measure_columns.h"
#include "common/profile/summary/remedies.h"
#include "tools/ubt-summary/print.h"

enum {
    PHASE_WIDTH = 12,
    NAME_WIDTH = 20, /* of an event or a unit of measure, in the headline */
};

static void add_weight(struct page *page, const struct summary *summary)
{
    const struct measure *measure = summary->measure;
    const uint64_t total = summary_mean(summary, summary->total);

    page_add(page, "%s", marks_prefix(measure_marks(measure)));
    if (summary->kind == SUMMARY_EVENTS || measure->kind == MEASURE_LIST ||
        span_equal(measure->name, measure->unit)) {
        page_add(page, "%s", format_count(total).text);
    } else if (measure_is_time(measure)) {
        page_add(page, "%s", format_duration(total).text);
    } else {
        page_add(page, "%s ", format_count(total).text);
        page_add_code(page, measure->unit, NAME_WIDTH);
    }
}

static void print_headline(struct page *page, const struct summary *summary)
{
    const struct measure *measure = summary->measure;
    const uint64_t span = summary->input->span;

    if (summary->kind == SUMMARY_BOOT || summary->kind == SUMMARY_PATH)
        page_add(page, summary->kind == SUMMARY_BOOT ? "boot" : "critical path");
    else if (summary->kind == SUMMARY_EVENTS)
        page_add(page, "events");
    else if (measure_counts_calls(measure))
        page_add(page, measure->kind == MEASURE_LIST ? "listed calls" : "traced time");
    else
        page_add_code(page, measure->name, NAME_WIDTH);
    page_add(page, ": ");
    add_weight(page, summary);
    if (summary->runs > 1)
        page_add(page, ", the mean of %s", format_count(summary->runs).text);
    if (measure_marks(measure).failed)
        page_add(page, ", failed");
    if (!measure_counts_calls(measure) && span > 0)
        page_add(page, ", in %s", format_duration(span).text);
    page_print_title(page);
}

static struct table begin_table(const struct page *page, const struct column *columns, size_t count)
{
    output_char(page->out, '\n');

    struct table table =
        table_begin(page->out, page->is_markdown ? TABLE_MARKDOWN : TABLE_TEXT, columns, count);

    table.bold_titles = page->coloured;
    table.screen_width = PAGE_WIDTH;
    table.never_wraps = true;
    return table;
}

static void put_weight(struct table *table, const struct summary *summary, uint64_t weight,
                       struct marks marks)
{
    table_mark_bound(table, marks.bound != BOUND_NONE);
    table_number(table, summary_mean(summary, weight));
    table_share(table, weight, summary->total);
}

static void put_boot_step(struct table *table, const struct summary *summary,
                          const struct summary_row *step)
{
    struct output phase = {0};

    output_escaped_elided(&phase, summary_name(summary, step->phase), PHASE_WIDTH);
    table_text(table, output_contents(&phase));
    if (step->node != step->phase)
        table_text(table, step->name);
    else if ((span_is(step->name, USERSPACE_PHASE) || step->node == summary->root) &&
             summary->input->has_units)
        table_words(table, "(units, which run side by side)");
    else
        table_words(table, "(in no step)");
    output_free(&phase);
}

/* The innermost first, as in ubt-diff, where the eye finds it. */
static void put_path_step(struct table *table, const struct summary *summary,
                          const struct summary_row *step)
{
    struct output name = {0};

    table_words(table, step->state == STATE_COUNT ? "" : time_state_name(step->state));
    for (uint32_t node = step->node; node != summary->root;
         node = summary_node(summary, node)->parent) {
        output_text(&name, node == step->node ? "" : " < ");
        output_span(&name, summary_name(summary, node));
    }
    if (step->node == summary->root)
        table_words(table, time_state_name(STATE_UNKNOWN));
    else
        table_text(table, output_contents(&name));
    output_free(&name);
}

static void put_name(struct table *table, const struct summary *summary,
                     const struct summary_row *row)
{
    (void)summary;
    table_words(table, "");
    table_text(table, row->name);
}

/* The titles of a table, and what fills its last two columns. */
struct row_layout {
    const char *weight;
    const char *detail; /* NULL leaves the column out */
    const char *name;
    void (*put)(struct table *table, const struct summary *summary, const struct summary_row *row);
};

static void print_rows(const struct page *page, const struct summary *summary,
                       const struct summary_rows *rows, struct row_layout layout)
{
    const bool is_time = summary->kind != SUMMARY_EVENTS &&
                         summary->measure->kind != MEASURE_LIST &&
                         measure_is_time(summary->measure);
    const struct column columns[] = {
        {NULL, layout.weight, is_time ? COLUMN_DURATION : COLUMN_COUNT},
        {NULL, "share", COLUMN_SHARE},
        {NULL, layout.detail, COLUMN_TEXT},
        {NULL, layout.name, COLUMN_TEXT}};

    if (rows->list.count == 0)
        return;

    struct table table = begin_table(page, columns, COUNT_OF(columns));

    for (size_t i = 0; i < rows->list.count; i++) {
        put_weight(&table, summary, rows->list.items[i].weight, rows->list.items[i].marks);
        layout.put(&table, summary, &rows->list.items[i]);
    }
    if (rows->other_count > 0 || rows->others.weight > 0) {
        char *others = format_string("(%s more)", format_count(rows->other_count).text);

        put_weight(&table, summary, rows->others.weight, rows->others.marks);
        table_words(&table, "");
        table_words(&table, rows == &summary->phases ? "(the rest)" : others);
        free(others);
    }
    table_end(&table);
}

static void print_remedies(const struct page *page, const struct summary *summary)
{
    static const struct column columns[] = {{NULL, "cost", COLUMN_DURATION},
                                            {NULL, "cause", COLUMN_TEXT},
                                            {NULL, "known remedy", COLUMN_TEXT}};
    struct remedy remedies[REMEDIES_MAX];
    const size_t count = summary_remedies(summary, remedies);

    if (count == 0)
        return;

    struct table table = begin_table(page, columns, COUNT_OF(columns));

    for (size_t i = 0; i < count; i++) {
        table_number(&table, summary_mean(summary, remedies[i].cost));
        table_words(&table, remedies[i].cause);
        table_words(&table, remedies[i].change);
    }
    table_end(&table);
}

static void print_profile(const struct page *page, const struct summary *summary)
{
    const bool has_threads =
        summary->root == TREE_ROOT && summary->phases.list.count > 0 &&
        !measure_counts_calls(summary->measure) &&
        profile_names_thread(&summary->input->profile,
                             summary_node(summary, summary->phases.list.items[0].node)->label);

    print_rows(
        page, summary, &summary->phases,
        (struct row_layout){"total", NULL, has_threads ? "thread" : "outer function", put_name});
    print_rows(page, summary, &summary->steps,
               (struct row_layout){summary->measure->kind == MEASURE_LIST ? "calls" : "self", NULL,
                                   "function", put_name});
}

void print_tables(struct page *page, const struct summary *summary)
{
    const bool has_states = summary->phases.list.count > 0;

    print_headline(page, summary);
    switch (summary->kind) {
    case SUMMARY_BOOT:
        print_rows(page, summary, &summary->phases,
                   (struct row_layout){"time", NULL, "phase", put_name});
        print_rows(page, summary, &summary->steps,
                   (struct row_layout){"time", "phase", "step", put_boot_step});
        print_remedies(page, summary);
        break;
    case SUMMARY_PATH:
        print_rows(page, summary, &summary->phases,
                   (struct row_layout){"time", NULL, "state", put_name});
        print_rows(page, summary, &summary->steps,
                   (struct row_layout){"max gain", has_states ? "mostly" : NULL,
                                       has_states ? "step < what waited for it" : "step",
                                       put_path_step});
        break;
    case SUMMARY_PROFILE:
        print_profile(page, summary);
        break;
    case SUMMARY_EVENTS:
        print_rows(page, summary, &summary->phases,
                   (struct row_layout){"count", NULL, "event", put_name});
        break;
    }
}
