#include "formats/ftrace/text/line.h"

#include "formats/encoding/text/scan.h"
#include "formats/linux/tracepoint/common_flags.h"

enum {
    COMM_LENGTH_MAX = 16,
    TASK_COLUMN_MAX = 160, /* with the name of an instance before it */
    FLAGS_LENGTH_MAX = 8,
    VERBOSE_COLUMNS = 7, /* from the tid to the time */
};

static ALWAYS_INLINE void set_comm(struct ftrace_line *line, struct span comm)
{
    line->comm = span_is(comm, "<...>") ? (struct span){0} : comm;
}

/* The positions of these letters differ between kernels, but no other flag uses them. */
static ALWAYS_INLINE uint8_t context_of(struct span flags)
{
    static const uint8_t CONTEXTS[UINT8_MAX + 1] = {['s'] = CONTEXT_SOFTIRQ,
                                                    ['h'] = CONTEXT_HARDIRQ,
                                                    ['H'] = CONTEXT_HARDIRQ,
                                                    ['z'] = CONTEXT_HARDIRQ,
                                                    ['Z'] = CONTEXT_HARDIRQ};
    uint8_t context = 0;

    for (size_t i = 2; i < flags.length; i++)
        context |= CONTEXTS[(uint8_t)flags.data[i]];
    return context != 0 ? context : CONTEXT_TASK;
}

/* "(  97)", or dashes if the process is unknown. */
static bool take_tgid(struct span *text, struct ftrace_line *line)
{
    scan_blanks(text);
    if (!scan_id(text, &line->pid))
        while (scan_char(text, '-'))
            continue;
    return scan_char(text, ')') && scan_blanks(text) > 0;
}

/* "12.345678:", a count of ticks, or the latency layout's "123us+:". */
static ALWAYS_INLINE bool take_stamp(struct span *text, struct ftrace_line *line)
{
    struct span rest = *text;

    if (LIKELY(scan_time(&rest, SECOND_DIGITS, &line->time) && scan_char(&rest, ':'))) {
        *text = rest;
        return true;
    }
    if (!scan_decimal(text, &line->time) || line->time > TIME_MAX / 2)
        return false;
    line->counts_ticks = !span_take_prefix(text, "us");
    if (!line->counts_ticks) {
        if (line->time > TIME_MAX / 2000)
            return false;
        line->time *= 1000;
        if (text->length > 0 && text->data[0] != ':')
            scan_skip(text, 1);
    }
    return scan_char(text, ':');
}

/* What follows the dash: "TID (TGID) [CPU] FLAGS TIME: BODY", or "TID CPUFLAGS TIME: BODY". */
static ALWAYS_INLINE bool parse_columns(struct span text, struct ftrace_line *line)
{
    line->pid = NONE;
    line->counts_ticks = false;
    line->context = CONTEXT_UNKNOWN;
    if (!scan_id(&text, &line->tid) || scan_blanks(&text) == 0 ||
        (scan_char(&text, '(') && !take_tgid(&text, line)))
        return false;

    const bool is_bracketed = scan_char(&text, '[');

    if (!scan_id(&text, &line->cpu) || (is_bracketed && !scan_char(&text, ']')))
        return false;
    if (is_bracketed)
        scan_blanks(&text);
    if (text.length > 0 && !is_digit(text.data[0])) {
        const struct span flags = scan_word(&text);

        if (flags.length > FLAGS_LENGTH_MAX || flags.length == 0)
            return false;
        line->context = context_of(flags);
        scan_blanks(&text);
    }
    if (!take_stamp(&text, line) || !scan_char(&text, ' '))
        return false;
    if (UNLIKELY(text.length > 0 && text.data[0] == ' '))
        scan_blanks(&text);
    line->body = text;
    return true;
}

/* Android prints a process's full name. This distinguishes that from a log's prefix. */
static bool is_long_name(struct span comm)
{
    return span_find(comm, " ") == comm.length ||
           (is_letter(comm.data[0]) && span_find(comm, "  ") == comm.length &&
            span_find(comm, ": ") == comm.length && span_find(comm, "| ") == comm.length);
}

/* A name may hold dashes and digits, so each dash is tried. */
static ALWAYS_INLINE bool parse_event(struct span text, struct ftrace_line *line)
{
    const struct span start = {text.data, (size_t)min_u64(text.length, TASK_COLUMN_MAX)};

    for (size_t dash = 0; (dash = find_near(start, dash, '-')) < start.length; dash++) {
        if (!parse_columns(span_after(text, dash + 1), line))
            continue;

        struct span comm = {text.data, dash};

        /* trace-cmd puts "INSTANCE: " before the padded name. */
        if (UNLIKELY(comm.length > COMM_LENGTH_MAX)) {
            struct span rest = comm;

            if (span_ends_with(span_take_word(&rest), ":") && scan_blanks(&rest) > 0)
                comm = rest;
        }
        set_comm(line, comm);
        return LIKELY(comm.length <= COMM_LENGTH_MAX) || is_long_name(comm);
    }
    return false;
}

bool ftrace_line_parse_task(struct span text, struct ftrace_line *line)
{
    text = span_trim(text);

    size_t dash = text.length;

    while (dash > 0 && is_digit(text.data[dash - 1]))
        dash--;

    struct span digits = span_after(text, dash);

    if (dash == 0 || text.data[dash - 1] != '-' || !scan_id(&digits, &line->tid))
        return false;
    set_comm(line, (struct span){text.data, dash - 1});
    return true;
}

/* The column up to the next bar, without its blanks. False if there is no bar. */
static bool take_column(struct span *text, struct span *column)
{
    const size_t length = text->length;

    *column = span_take_until(text, '|');
    if (column->length == length)
        return false;
    scan_blanks(column);
    *column = without_last_blanks(*column);
    return true;
}

/* "+ 12.345 us", or "$ 3578803 us". */
static bool parse_duration(struct span column, uint64_t *duration)
{
    if (column.length > 1 && !is_digit(column.data[0]) && column.data[1] == ' ')
        scan_skip(&column, 1);
    scan_blanks(&column);
    if (!scan_time(&column, MICROSECOND_DIGITS, duration)) {
        if (!scan_decimal(&column, duration) || *duration > TIME_MAX / 2000)
            return false;
        *duration *= 1000;
    }
    scan_blanks(&column);
    return span_is(column, "us");
}

/* "NAME(" or "NAME [MODULE](". */
static bool starts_with_call(struct span text)
{
    size_t length = 0;

    while (length < text.length && (is_letter(text.data[length]) || is_digit(text.data[length]) ||
                                    strchr("_.$:+/", text.data[length])))
        length++;
    text = span_after(text, length);
    if (span_take_prefix(&text, " ["))
        span_take_until(&text, ']');
    return length > 0 && span_starts_with(text, "(");
}

bool ends_call(struct span text)
{
    return span_ends_with(text, ";") || span_ends_with(text, "{") || span_ends_with(text, "}") ||
           span_ends_with(text, "*/");
}

static bool is_call_or_comment(struct span text)
{
    scan_blanks(&text);
    return span_starts_with(text, "}") || span_starts_with(text, "/*") ||
           (starts_with_call(text) && ends_call(text));
}

/* trace-cmd appends "(ret=0x0)", and with fgraph:depth the depth in brackets. */
static struct span without_annotations(struct span text)
{
    struct span annotation;

    for (struct span rest = text;
         span_ends_with(rest, ")") && span_take_last(&rest, " (", &annotation);) {
        rest = without_last_blanks(rest);
        if (ends_call(rest))
            return rest;
    }
    return text;
}

bool ftrace_line_parse_calls(struct span text, struct ftrace_line *line)
{
    struct span rest = text;
    struct span column;

    line->duration = NO_TIME;
    if (take_column(&rest, &column) &&
        (column.length == 0 || parse_duration(column, &line->duration)))
        text = rest;
    else
        line->duration = NO_TIME;
    line->body = without_annotations(text);
    return is_call_or_comment(line->body);
}

static bool is_flags(struct span column)
{
    return column.length >= 3 && column.length <= FLAGS_LENGTH_MAX &&
           strchr(".dDXb", column.data[0]) && !memchr(column.data, ' ', column.length);
}

/* "TIME | CPU) TASK | FLAGS | DURATION | CALLS", of which options remove any but the last. */
static enum ftrace_line_kind parse_graph(struct span text, struct ftrace_line *line)
{
    struct span rest = text;
    struct span column;
    uint64_t time;

    if (take_column(&rest, &column) && scan_time(&column, SECOND_DIGITS, &time) &&
        column.length == 0) {
        line->time = time;
        text = rest;
    }
    /* The latency tracers have a column of relative times, "12 us |". */
    rest = text;
    if (take_column(&rest, &column) && !memchr(column.data, '.', column.length) &&
        parse_duration(column, &time) && span_find(rest, "|") < rest.length) {
        line->time = line->time == NO_TIME ? time : line->time;
        text = rest;
    }
    rest = text;
    scan_blanks(&rest);
    if (scan_id(&rest, &line->cpu) && scan_char(&rest, ')'))
        text = rest;
    else
        line->cpu = NONE;

    const size_t arrow = span_find(text, " => ");

    if (line->cpu != NONE && arrow < text.length && span_find(text, "|") == text.length &&
        ftrace_line_parse_task((struct span){text.data, arrow}, line)) {
        line->body = span_after(text, arrow + strlen(" => "));
        return LINE_BANNER;
    }
    rest = text;
    if (take_column(&rest, &column) && column.length <= 2 * (size_t)COMM_LENGTH_MAX &&
        ftrace_line_parse_task(column, line))
        text = rest;
    rest = text;
    if (take_column(&rest, &column) && is_flags(column)) {
        line->context = context_of(column);
        text = rest;
    }
    rest = span_trim(text);
    if (span_starts_with(rest, "==========>") || span_starts_with(rest, "<=========="))
        return LINE_IGNORED;
    if (!ftrace_line_parse_calls(text, line))
        return LINE_FOREIGN;
    /* A line with no columns could equally be C source. */
    return line->cpu != NONE || line->body.data != text.data || line->time != NO_TIME
               ? LINE_GRAPH
               : LINE_FOREIGN;
}

static struct span take_last_word(struct span *text)
{
    size_t start = (*text = without_last_blanks(*text)).length;

    while (start > 0 && !is_blank(text->data[start - 1]))
        start--;

    const struct span word = span_after(*text, start);

    text->length = start;
    return word;
}

/* The option verbose: "COMM TID CPU FLAGS PREEMPT INDEX [CLOCK] 16.593ms (+0.229ms): BODY". */
static bool parse_verbose(struct span text, struct ftrace_line *line)
{
    struct span head = {text.data, span_find(text, "ms (+")};
    struct span body = span_after(text, head.length);
    struct span words[VERBOSE_COLUMNS];
    struct ftrace_line parsed = {.pid = NONE};
    uint64_t flags;

    body = span_after(body, span_find(body, "ms): "));
    for (size_t i = COUNT_OF(words); i > 0; i--)
        words[i - 1] = take_last_word(&head);
    if (!span_take_prefix(&body, "ms): ") || !scan_id(&words[0], &parsed.tid) ||
        !scan_id(&words[1], &parsed.cpu) || !span_starts_with(words[VERBOSE_COLUMNS - 2], "[") ||
        !scan_time(&words[VERBOSE_COLUMNS - 1], MILLISECOND_DIGITS, &parsed.time))
        return false;
    set_comm(&parsed, without_last_blanks(head));
    if (span_to_decimal(words[2], &flags))
        parsed.context = context_of_common_flags(flags);
    parsed.body = body;
    *line = parsed;
    return true;
}

/* "KEPT/WRITTEN" */
static enum ftrace_line_kind parse_entries(struct span text, struct ftrace_line *line)
{
    uint64_t kept, written;

    if (!scan_decimal(&text, &kept) || !scan_char(&text, '/') || !scan_decimal(&text, &written) ||
        written <= kept)
        return LINE_IGNORED;
    line->count = written - kept;
    return LINE_ENTRIES;
}

static enum ftrace_line_kind parse_comment(struct span text, struct ftrace_line *line)
{
    if (span_take_prefix(&text, "# tracer: ")) {
        line->body = text;
        return LINE_TRACER;
    }
    if (span_take_prefix(&text, "##### CPU ") && scan_id(&text, &line->cpu))
        return LINE_STARTED;
    if (span_take_prefix(&text, "# entries-in-buffer/entries-written: "))
        return parse_entries(text, line);
    if (span_take_prefix(&text, "# latency: ")) {
        span_take_until(&text, '#');
        return parse_entries(text, line);
    }
    return LINE_IGNORED;
}

/* The kernel's "1 [LOST 12 EVENTS]" and trace-cmd's "1 [12 EVENTS DROPPED]", or with no count. */
static enum ftrace_line_kind parse_loss(struct span text, struct ftrace_line *line)
{
    if (!scan_id(&text, &line->cpu) || !span_take_prefix(&text, " ["))
        return LINE_FOREIGN;
    span_take_prefix(&text, "LOST ");
    if (scan_decimal(&text, &line->count))
        scan_blanks(&text);
    return span_starts_with(text, "EVENTS") ? LINE_LOST : LINE_FOREIGN;
}

/* What trace-cmd and atrace print before the records, and function_graph's rulers and overruns. */
static bool is_ignored(struct span text)
{
    struct span rest = text;
    uint32_t cpu;

    if (span_take_prefix(&rest, "CPU ") && scan_id(&rest, &cpu))
        return span_is(rest, " is empty");
    return text.length == 0 || span_starts_with(text, "version = ") || span_is(text, "TRACE:") ||
           span_starts_with(text, "capturing trace...") || span_starts_with(text, "----------") ||
           span_starts_with(text, "(Overruns: ");
}

static enum ftrace_line_kind parse_other(struct span whole, struct ftrace_line *line)
{
    struct span text = span_trim(whole);

    *line = (struct ftrace_line){.cpu = NONE, .pid = NONE, .tid = NONE, .time = NO_TIME};
    if (span_starts_with(text, "#") && !is_digit(text.data[text.length > 2 ? 2 : 0]))
        return parse_comment(text, line);
    if (span_take_prefix(&text, "=> ")) {
        line->body = span_trim(text);
        return LINE_CALLER;
    }
    if (span_take_prefix(&text, "cpus="))
        return scan_decimal(&text, &line->count) && text.length == 0 ? LINE_TRACER : LINE_FOREIGN;
    if (span_take_prefix(&text, "CPU:"))
        return parse_loss(text, line);
    if (parse_verbose(text, line))
        return LINE_EVENT;
    return is_ignored(text) ? LINE_IGNORED : parse_graph(without_last_blanks(whole), line);
}

void ftrace_line_parse(struct span text, struct ftrace_line *line)
{
    struct span rest = text;

    scan_blanks(&rest);
    line->kind = LIKELY(parse_event(rest, line)) ? LINE_EVENT : parse_other(text, line);
}
