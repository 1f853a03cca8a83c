#include "formats/boot/line/log_lines.h"

#include "formats/boot/line/colours.h"
#include "formats/encoding/text/terminal.h"

struct log_lines log_lines_open(struct input *in, struct findings *findings)
{
    struct log_lines log = {.entries = journal_entries_open(in, findings)};

    if (!log.entries) {
        log.wrapping = wrapping_learn(in);
        log.lines = lines_open(in);
    }
    return log;
}

void log_lines_close(struct log_lines *log)
{
    journal_entries_close(log->entries);
    lines_close(&log->lines);
    output_free(&log->cleaned);
    output_free(&log->unquoted);
    output_free(&log->uncoloured);
}

/* A live capture is usually stopped with Ctrl-C at a prompt, which has no line end. */
static bool is_prompt(struct span line)
{
    return span_ends_with(line, ": ") || span_ends_with(line, "# ") || span_ends_with(line, "$ ") ||
           span_ends_with(line, "> ");
}

/* Sets `rest`, and `stamp` to the wrapping's time. Skips the wrapper's own lines. */
static bool next_line(struct log_lines *log, struct stamp *stamp)
{
    while (lines_next(&log->lines, &log->rest)) {
        /* A log that was pasted from a web page has no-break spaces, which start with 0xc2. */
        log->rest = log->rest.length > 0 && memchr(log->rest.data, 0xc2, log->rest.length)
                        ? terminal_clean_line(log->rest, &log->cleaned)
                        : terminal_without_escapes(log->rest, &log->cleaned);
        /* A serial line is noisy as a board powers down. */
        log->ends_in_line =
            log->lines.unfinished && !is_prompt(log->rest) && looks_like_text(log->rest);
        if (log->wrapping.length == 0)
            return true;
        if (wrapping_remove(&log->wrapping, &log->rest, &log->unquoted, stamp)) {
            if (log->rest.data == output_contents(&log->unquoted).data)
                log->rest = terminal_clean_line(log->rest, &log->cleaned);
            return true;
        }
    }
    return false;
}

bool log_lines_next(struct log_lines *log, struct prefix *prefix, struct span *text)
{
    struct stamp stamp = {.time = NO_TIME};

    if (log->entries)
        return journal_entries_next(log->entries, prefix, text);
    if (log->rest.length == 0) {
        if (!next_line(log, &stamp))
            return false;
        log->rest = colours_remove(log->rest, &log->uncoloured);
    }
    *text = prefix_take_message(&log->prefixes, &log->rest, prefix);
    if (stamp.time == NO_TIME)
        return true;
    if (prefix->host_may_be_loader)
        prefix->loader = bounded_time(prefix->host);
    prefix->host = stamp.time;
    prefix->host_decimals = stamp.decimals;
    prefix->host_may_be_loader = prefix->host_at_line_start = prefix->is_wall_time = false;
    return true;
}
