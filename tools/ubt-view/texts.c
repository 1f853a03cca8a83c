/* The pages that are only text: the keys, and what is known of the trace. */
#include "common/profile/view_text.h"
#include "tools/ubt-view/browser.h"

static const char *const HELP[] = {
    "Up Down k j       move; also PgUp, PgDn, Space, Home and End",
    "Enter Right       callers and callees; in the tree, fold; in the graph, zoom",
    "Esc Left q        go back; on the first page q quits, as Ctrl-C does anywhere",
    "R  r              the table of functions; the same, at this function",
    "G                 the call tree",
    "f                 the flame graph, in which the arrows go from box to box",
    "g +               the callers and callees of this function",
    "a O               its source, with the cost of each line",
    "/                 search; the table shows only the functions that match",
    "> N  < P          the next match; the one before",
    "s                 sort by the next column",
    "t                 choose a thread",
    "Tab Shift-Tab     show the next event; the one before",
    "i I               facts about the trace, and what is wrong with it",
    "? h F1            these keys",
    "In the tree:",
    "+ Right Left      fold or unfold; unfold; fold, or go to the caller",
    "e  c  E  C        unfold or fold all of this branch; of the tree",
    "u  l  n  p        the caller; the costliest callee; a sibling, next or before",
};

/* Breaks the text at blanks, into rows that fit the screen. */
static void add_paragraph(struct browser *browser, struct span text)
{
    const size_t room = (size_t)max_u64(browser->screen.size.columns, 2) - 1;

    do {
        struct span line = {text.data, (size_t)min_u64(text.length, room)};
        struct span word;

        if (line.length < text.length)
            span_take_last(&line, " ", &word);
        line.length += line.length == 0 && text.length > 0;
        array_push(&browser->rows, (struct row){pool_copy(&browser->texts, line),
                                                browser->rows.count, .label = NONE});
        text = span_trim(span_after(text, line.length));
    } while (text.length > 0);
}

/* Leaves `text` empty. */
static void add_built(struct browser *browser, struct output *text)
{
    add_paragraph(browser, output_contents(text));
    output_clear(text);
}

void rows_make_help(struct browser *browser)
{
    for (size_t i = 0; i < COUNT_OF(HELP); i++)
        add_paragraph(browser, span_of(HELP[i]));
}

void rows_make_facts(struct browser *browser)
{
    const struct trace *trace = &browser->profile->trace;
    struct output text = {0};

    put_headline(&text, browser->profile, &browser->measure, &browser->heading);
    add_built(browser, &text);
    if (browser->heading.bound != BOUND_NONE) {
        put_bound_line(&text, browser->heading.bound);
        add_built(browser, &text);
    }
    for (size_t i = 0; i < trace->part.facts.count; i++) {
        output_format(&text, "%.*s: ", SPAN_ARGS(trace->part.facts.items[i].key));
        output_span(&text, trace->part.facts.items[i].value);
        add_built(browser, &text);
    }
    for (size_t i = 0; i < trace->findings.list.count; i++) {
        const struct finding *finding = &trace->findings.list.items[i];

        add_built(browser, &text);
        output_format(&text, "%.*s: %" PRIu64 "; ", SPAN_ARGS(finding->what), finding->count);
        output_span(&text, finding->meaning);
        add_built(browser, &text);
    }
    output_free(&text);
}
