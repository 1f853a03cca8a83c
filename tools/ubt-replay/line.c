#include "tools/ubt-replay/line.h"

#include "common/base/units.h"

enum {
    START_WIDTH = 9, /* without the unit */
    DURATION_WIDTH = 10,
    THREAD_WIDTH = 23, /* Linux's longest name and id */
    INDENT = 2,
    INDENTED_LEVELS_MAX = 40,
};

static void pad(struct output *out, size_t used, size_t width)
{
    output_repeat(out, ' ', used < width ? width - used : 0);
}

static void print_titles(struct printer *printer)
{
    output_format(printer->out, "%s%*s%*s  %-*s%s%s\n", printer->bold_titles ? "\033[1m" : "",
                  START_WIDTH + 3, "start", DURATION_WIDTH, "duration",
                  printer->shows_threads ? THREAD_WIDTH + 2 : 0,
                  printer->shows_threads ? "thread" : "", "function",
                  printer->bold_titles ? "\033[m" : "");
    printer->has_titles = true;
}

/* One unit for the whole column. Rounded down, so that a range from there has the whole call. */
static void put_start(struct output *out, uint64_t time)
{
    char text[32];
    char *const end = text + sizeof text;
    char *at = end;

    for (uint64_t rest = time / 1000; rest > 0 || end - at < 5; rest /= 10) {
        if (end - at == 3)
            *--at = '.';
        *--at = (char)('0' + rest % 10);
    }
    pad(out, (size_t)(end - at), START_WIDTH);
    output_span(out, (struct span){at, (size_t)(end - at)});
    output_text(out, " ms");
}

static void put_duration(struct output *out, const struct line *line)
{
    struct numeral duration = {""};

    if (line->marks & MARK_LOWER_BOUND && line->duration == 0)
        duration = (struct numeral){"unknown"};
    else if (line->kind == LINE_CALL || line->kind == LINE_CLOSE)
        duration = format_duration(line->duration);
    else if (line->kind == LINE_OPEN)
        duration = (struct numeral){"..."};
    output_char(out, ' ');
    pad(out, strlen(duration.text) + 1, DURATION_WIDTH);
    output_text(out, duration.text);
}

static void put_thread(const struct printer *printer, const struct line *line)
{
    const struct span comm =
        line->comm == NONE ? span_of("-") : names_text(printer->labels, line->comm);
    struct output *out = printer->out;

    output_escaped(out, comm, ESCAPE_TERMINAL);

    const uint64_t after_comm = output_offset(out);

    if (line->tid != NONE) {
        output_char(out, '/');
        output_decimal(out, line->tid);
    }
    pad(out, escape_width(comm) + (size_t)(output_offset(out) - after_comm), THREAD_WIDTH);
    output_text(out, "  ");
}

static void put_remarks(struct output *out, const struct line *line)
{
    if (line->calls > 1)
        output_format(out, "  x%s", format_count(line->calls).text);
    if (line->kind == LINE_ORPHAN)
        output_text(out, "  (returned; no entry)");
    if (line->marks & MARK_ENTRY_LOST)
        output_text(out, "  (entry lost)");
    if (line->marks & MARK_LOWER_BOUND && line->duration > 0)
        output_text(out, "  (at least)");
    if (line->marks & MARK_EXIT_LOST && !(line->marks & MARK_LOWER_BOUND))
        output_text(out, "  (exit lost)");
    if (line->marks & MARK_NEVER_RETURNED)
        output_text(out, "  (never returned)");
    if (line->marks & MARK_FAILED)
        output_text(out, "  (failed)");
    if (line->marks & MARK_MADE_UP)
        output_text(out, "  (made up)");
}

void print_line(struct printer *printer, const struct line *line)
{
    struct output *out = printer->out;

    if (!printer->has_titles)
        print_titles(printer);
    put_start(out, line->time);
    put_duration(out, line);
    output_text(out, "  ");
    if (printer->shows_threads)
        put_thread(printer, line);
    output_repeat(out, ' ', (size_t)min_u64(line->level, INDENTED_LEVELS_MAX) * INDENT);
    if (line->level >= INDENTED_LEVELS_MAX)
        output_format(out, "[%" PRIu32 "] ", line->level + 1);
    if (line->kind == LINE_CLOSE)
        output_text(out, "end of ");
    if (line->kind != LINE_EVENT)
        output_escaped(out, names_text(printer->labels, line->label), ESCAPE_TERMINAL);
    if (line->text)
        output_text(out, line->text);
    put_remarks(out, line);
    output_char(out, '\n');
}
