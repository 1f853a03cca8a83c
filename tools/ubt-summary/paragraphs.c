/* The paragraphs of a summary: what to cut, what failed, what is not known, and what to do next. */
#include "common/profile/heading.h"
#include "common/profile/summary/causes.h"
#include "common/profile/summary/next.h"
#include "tools/ubt-summary/print.h"

enum {
    CUTS = 3,
    CUT_PARTS = 50, /* a step of less than one part in so many is not worth a paragraph */
    NAME_WIDTH = 32,
    COMMAND_WIDTH = 60,
};

static void end_paragraph(struct page *page, size_t lines, enum tone tone, const char *heading)
{
    page->paragraph_lines = lines;
    page_print(page, tone, heading);
}

static void add_code_after(struct page *page, const char *words, struct span text, size_t width)
{
    if (text.length > 0) {
        page_add(page, "%s", words);
        page_add_code(page, text, width);
    }
}

static void print_cut(struct page *page, const struct summary *summary,
                      const struct summary_row *step)
{
    static const struct {
        const char *what;
        const char *remedy;
    } states[STATE_COUNT] = {
        [STATE_RUNNING] = {"computes", "do less, or do it off the path"},
        [STATE_RUNNABLE] = {"waits for a CPU", "start the others later"},
        [STATE_SLEEP] = {"waits for a timer", "wait for an event instead"},
        [STATE_IO] = {"waits for a device", "read less, or read ahead"},
        [STATE_BLOCKED] = {"is blocked", "'ubt wall' shows where"},
    };
    const struct step_cause cause = summary_step_cause(summary, step, COMMAND_WIDTH);
    const uint32_t parent = summary_node(summary, step->node)->parent;

    page_add_code(page, step->name, NAME_WIDTH);
    if (parent != summary->root) {
        add_code_after(page, ", under ", summary_name(summary, parent), NAME_WIDTH);
        page_add(page, ",");
    }
    page_add(page, " %s", states[step->state].what);
    add_code_after(page, ", most in ", cause.hot_function, NAME_WIDTH);
    if (cause.hot_function.length > 0)
        page_add(page, " (%s)", format_share(cause.hot_weight, cause.sampled_weight).text);
    add_code_after(page, ", longest behind ", cause.wait.ran, COMMAND_WIDTH);
    if (step->state != STATE_SLEEP)
        add_code_after(page, ", woken by ", cause.wait.interrupt, NAME_WIDTH);
    page_add(page, ": %s", states[step->state].remedy);
    add_code_after(page, cause.is_only_run ? ". Command: " : ". Longest: ", cause.command_line,
                   COMMAND_WIDTH);
    end_paragraph(page, 3, TONE_PLAIN, "cut");
}

static void print_cuts(struct page *page, const struct summary *summary)
{
    for (size_t i = 0, count = 0; i < summary->steps.list.count && count < CUTS; i++) {
        const struct summary_row *step = &summary->steps.list.items[i];

        if (step->state != STATE_COUNT && step->state != STATE_UNKNOWN &&
            step->node != summary->root && step->weight >= summary->total / CUT_PARTS) {
            print_cut(page, summary, step);
            count++;
        }
    }
}

static void add_others(struct page *page, const struct summary_rows *rows)
{
    if (rows->other_count > 0)
        page_add(page, ", and %s more", format_count(rows->other_count).text);
}

static void print_beside(struct page *page, const struct summary *summary)
{
    for (size_t i = 0; i < summary->beside.list.count; i++) {
        const struct summary_row *row = &summary->beside.list.items[i];

        add_code_after(page, i > 0 ? ", " : "", row->name, NAME_WIDTH);
        page_add(page, " %s%s", marks_prefix(row->marks),
                 format_duration(summary_mean(summary, row->weight)).text);
    }
    add_others(page, &summary->beside);
    end_paragraph(page, 2, TONE_PLAIN, "beside");
}

static void print_failures(struct page *page, const struct summary *summary)
{
    for (size_t i = 0; i < summary->failures.list.count; i++) {
        const struct summary_row *row = &summary->failures.list.items[i];
        const struct span why = summary_details(summary->input, row->node).failure;

        add_code_after(page, i > 0 ? ", " : "", row->name, NAME_WIDTH);
        add_code_after(page, " (", why, row->node == summary->root ? PAGE_WIDTH : NAME_WIDTH);
        page_add(page, "%s", why.length > 0 ? ")" : "");
    }
    add_others(page, &summary->failures);
    end_paragraph(page, 2, TONE_BAD, "failed");
}

static const char *separator(const struct page *page)
{
    return page->paragraph.used > 0 ? "; " : "";
}

static void print_unknown(struct page *page, const struct summary *summary)
{
    const struct findings *findings = &summary->input->profile.trace.findings;
    const enum bound_cause bound = heading_of(summary->measure).bound;

    if (bound != BOUND_NONE)
        page_add(page, "some figures are lower bounds, since %.*s",
                 SPAN_ARGS(reason_cause(span_of(bound_reason(bound)))));
    if (summary->unknown > 0)
        page_add(page, "%swhat took %s of the path", separator(page),
                 format_duration(summary_mean(summary, summary->unknown)).text);
    if (summary->uncertain.length > 0)
        page_add(page, "%swho ended some waits, so their steps are uncertain", separator(page));
    for (size_t i = 0; i < findings->list.count; i++)
        if (findings->list.items[i].severity == SEVERITY_DAMAGE &&
            !span_is(findings->list.items[i].key, "path_unknown"))
            page_add(page, "%s%.*s: %s", separator(page), SPAN_ARGS(findings->list.items[i].what),
                     format_count(findings->list.items[i].count).text);
    if (summary->input->profile.is_filtered)
        page_add(page, "%swhat a filter left out", separator(page));
    end_paragraph(page, 3, TONE_DOUBTFUL, "unknown");
}

static void print_next(struct page *page, const struct summary *summary)
{
    const struct next_step next = summary_next(summary);

    page_add(page, "%.*s", SPAN_ARGS(next.advice));
    if (page->is_markdown)
        add_code_after(page, " ", span_of(next.command), PAGE_WIDTH);
    end_paragraph(page, next.command ? 2 : 3, TONE_GOOD, "next");
    /* On a line of its own, a command can be copied. */
    if (next.command && !page->is_markdown)
        page_say(page, TONE_PLAIN, "", "  %s", next.command);
}

void print_paragraphs(struct page *page, const struct summary *summary)
{
    output_char(page->out, '\n');
    print_cuts(page, summary);
    print_beside(page, summary);
    print_failures(page, summary);
    print_unknown(page, summary);
    print_next(page, summary);
}
