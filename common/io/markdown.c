#include "common/io/markdown.h"

#include "common/io/elide.h"

enum {
    CODE_WIDTH_MAX = 200
};

static size_t longest_run_of_backticks(struct span text)
{
    size_t longest = 0;

    for (size_t i = 0, run = 0; i < text.length; i++) {
        run = text.data[i] == '`' ? run + 1 : 0;
        longest = (size_t)max_u64(longest, run);
    }
    return longest;
}

/* Renderers disagree on whether a pipe after two backslashes ends the cell. */
static void put_cell_text(struct output *out, struct span text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] != '|')
            output_char(out, text.data[i]);
        else
            output_text(out, i > 0 && text.data[i - 1] == '\\' ? "\\x7c" : "\\|");
    }
}

static void put_code(struct output *out, struct span name, bool is_cell)
{
    struct output elided = {0};

    if (name.length == 0)
        return;
    output_escaped_elided(&elided, name, CODE_WIDTH_MAX);

    const struct span text = output_contents(&elided);
    const size_t fence = longest_run_of_backticks(text) + 1;
    /* A renderer takes one blank off each end, if both have one. */
    const char *padding = fence > 1 || span_starts_with(text, " ") ? " " : "";

    output_repeat(out, '`', fence);
    output_text(out, padding);
    if (is_cell)
        put_cell_text(out, text);
    else
        output_span(out, text);
    output_text(out, padding);
    output_repeat(out, '`', fence);
    output_free(&elided);
}

void markdown_code(struct output *out, struct span text)
{
    put_code(out, text, false);
}

void markdown_code_cell(struct output *out, struct span text)
{
    put_code(out, text, true);
}
