#include "common/io/elide.h"

enum {
    DEPTH_KEPT_MAX = 3
};

static const char ELLIPSIS[] = "...";

/* Not the bracket of Rust's <Type as Trait>, of an operator, or of a tree's arrow. */
static bool opens_arguments(struct span text, size_t at, size_t depth)
{
    const struct span before = {text.data, at};

    if (text.data[at] != '<' || span_ends_with(before, "operator") ||
        span_ends_with(before, "operator<"))
        return false;
    return depth > 0 || (at > 0 && !strchr(" :", text.data[at - 1])) ||
           span_ends_with(before, "< ");
}

/* Writes the name with a limited depth of template arguments. False if a bracket is left open. */
static bool write_levels(struct output *out, struct span text, size_t kept)
{
    size_t depth = 0;

    for (size_t i = 0; i < text.length; i++) {
        const bool opens = opens_arguments(text, i, depth);

        if (text.data[i] == '>' && depth > 0 && text.data[i - 1] != '-')
            depth--;
        if (depth <= kept)
            output_char(out, text.data[i]);
        if (opens && depth++ == kept)
            output_text(out, ELLIPSIS);
    }
    return depth == 0;
}

/* How many bytes the first `count` characters take. */
static size_t bytes_of(struct span text, size_t count)
{
    struct span rest = text;
    char character[ESCAPE_SIZE];

    for (; count > 0; count--)
        escape_character(&rest, ESCAPE_TERMINAL, character);
    return text.length - rest.length;
}

static void write_ends(struct output *out, struct span text, size_t width)
{
    const size_t length = escape_width(text);
    const size_t kept = width - strlen(ELLIPSIS);

    if (length <= width) {
        output_span(out, text);
        return;
    }
    output_span(out, (struct span){text.data, bytes_of(text, kept / 2)});
    output_text(out, ELLIPSIS);
    output_span(out, span_after(text, bytes_of(text, length - (kept - kept / 2))));
}

void output_elided(struct output *out, struct span text, size_t width)
{
    struct output shorter = {0};
    struct span best = text;

    for (size_t kept = DEPTH_KEPT_MAX + 1; kept-- > 0 && escape_width(best) > width;) {
        output_clear(&shorter);
        best = write_levels(&shorter, text, kept) ? output_contents(&shorter) : text;
    }
    write_ends(out, best, width);
    output_free(&shorter);
}

void output_escaped_elided(struct output *out, struct span text, size_t width)
{
    struct output escaped = {0};

    output_escaped(&escaped, text, ESCAPE_TERMINAL);
    output_elided(out, output_contents(&escaped), width);
    output_free(&escaped);
}
