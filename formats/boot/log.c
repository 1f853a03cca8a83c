/* Collects a log's lines, and finds where one boot ends and the next begins. */
#include "common/base/diag.h"
#include "common/base/patterns.h"
#include "common/io/lines.h"
#include "formats/boot/extras.h"
#include "formats/encoding/text/scan.h"
#include "formats/encoding/text/terminal.h"

static const struct finding_kind UNMATCHED_MARKS = {
    "unmatched_marks", SEVERITY_DAMAGE, "milestones that match no line",
    "the calls that begin or end there are missing; check the expression of --mark"};

/* What has been seen so far in the current boot. */
struct boot_progress {
    bool has_banner; /* of U-Boot proper; some boards run two SPLs */
    bool has_report;
    bool has_version, has_steps;
    bool has_ended;
    bool awaits_replay; /* dmesg was typed, and has yet to print the kernel's first line */
    bool is_replaying;
    int64_t highest_stamp;
    int64_t finished;       /* the stamp of systemd's "Startup finished", or 0 */
    int64_t replayed_until; /* lines up to this stamp are known already */
};

struct log_reading {
    struct boot *boot;
    struct writer *writer;
    const struct read_options *options;
    struct lines lines;
    struct prefix_state prefixes;
    struct bootstage_report report;
    size_t report_margin; /* the width of any prefix before its heading, such as a quote's ">" */
    struct boot_progress progress;
    ARRAY(bool) marked; /* by --mark */
    struct boot_extras extras;
    uint64_t boots;
};

static void count_unmatched_marks(struct log_reading *log)
{
    for (size_t i = 0; i < log->options->mark_count; i++)
        findings_add(&log->writer->findings, &UNMATCHED_MARKS, !log->marked.items[i], "%.*s",
                     SPAN_ARGS(log->options->marks[i].name));
}

static void end_boot(struct log_reading *log)
{
    const bool is_boot = boot_write(log->boot, log->writer, log->options);

    if (is_boot) {
        count_unmatched_marks(log);
        log->boots++;
    }
    boot_extras_write(&log->extras, log->writer, is_boot ? log->boot : NULL);
    boot_clear(log->boot);
    log->progress = (struct boot_progress){0};
    log->marked.count = 0;
    array_extend(&log->marked, log->options->mark_count);
}

/* If a boot has two bootstage reports, keeps the one with more marks. */
static void keep_report(struct log_reading *log)
{
    struct bootstage *kept = &log->boot->bootstage;
    struct bootstage *next = &log->report.records;

    if (!bootstage_is_same_boot(kept, next))
        end_boot(log);
    log->progress.has_report = true;
    if (next->marks.count > kept->marks.count ||
        (next->marks.count == kept->marks.count && next->lost <= kept->lost)) {
        bootstage_free(kept);
        *kept = *next;
        *next = (struct bootstage){0};
    }
    bootstage_free(next);
}

static void close_report(struct log_reading *log)
{
    if (log->report.section != REPORT_CLOSED) {
        report_close(&log->report);
        keep_report(log);
    }
}

static bool has_kernel(const struct boot_progress *progress)
{
    return progress->has_version || progress->has_steps || progress->highest_stamp > 0;
}

/* U-Boot's "version" prints its banner too, and "cat /proc/version" the kernel's. */
static bool follows_command(const struct boot *boot, const char *end)
{
    for (size_t i = boot->lines.count; i-- > 0 && i + 3 >= boot->lines.count;)
        if (boot->lines.items[i].text_length > 0)
            return span_ends_with(boot_line_text(boot, &boot->lines.items[i]), end);
    return false;
}

static bool begins_boot(const struct log_reading *log, const struct boot_line *line)
{
    const struct boot_progress *progress = &log->progress;
    const int64_t stamp = line->prefix.stamp;

    switch (line->message.kind) {
    case MESSAGE_NEXT_BOOT:
        return true;
    case MESSAGE_BANNER:
        return has_kernel(progress) || ((progress->has_report || progress->has_banner) &&
                                        !follows_command(log->boot, "> version"));
    case MESSAGE_REPORT:
        return has_kernel(progress);
    case MESSAGE_STARTING_KERNEL:
        return has_kernel(progress) && line->message.number;
    case MESSAGE_FIRST_CPU:
    case MESSAGE_VERSION:
        return !progress->awaits_replay &&
               (progress->has_version || progress->has_steps ||
                (stamp != NO_TIME && stamp < progress->highest_stamp - ONE_SECOND));
    default:
        if (line->prefix.source == SOURCE_SYSTEMD)
            return stamp != NO_TIME && stamp < progress->finished - ONE_SECOND &&
                   !progress->is_replaying;
        if (line->prefix.source != SOURCE_KERNEL)
            return progress->has_ended && line->prefix.source == SOURCE_UNKNOWN;
        /* Stamps from different CPUs can be out of order, but not by this much. */
        return stamp != NO_TIME && stamp < progress->highest_stamp / 2 - ONE_SECOND &&
               !progress->is_replaying;
    }
}

/*
 * dmesg prints the kernel's log from its start, so the earlier console lines are kept only to align
 * the clocks.
 */
static void forget_kernel_lines(struct log_reading *log)
{
    for (size_t i = 0; i < log->boot->lines.count; i++) {
        struct boot_line *line = &log->boot->lines.items[i];

        if (line->prefix.stamp != NO_TIME) {
            line->message.kind = line->message.kind == MESSAGE_CONSOLE ? MESSAGE_CONSOLE : 0;
            line->text_length = 0;
        }
    }
    log->progress.awaits_replay = log->progress.has_version = log->progress.has_steps = false;
    log->progress.highest_stamp = 0;
    log->progress.replayed_until = NO_TIME;
}

static void note_progress(struct log_reading *log, const struct boot_line *line)
{
    struct boot_progress *progress = &log->progress;

    if (line->prefix.source == SOURCE_KERNEL)
        progress->highest_stamp = later_of(progress->highest_stamp, line->prefix.stamp);
    switch (line->message.kind) {
    case MESSAGE_BANNER:
        progress->has_banner = line->message.number;
        break;
    case MESSAGE_REPORT:
        log->report.section = REPORT_MARKS;
        log->report.announced = line->message.number;
        log->report_margin = line->message.name.start;
        break;
    case MESSAGE_DMESG:
        /* Two runs of dmesg that are pasted together may be of two boots. */
        progress->awaits_replay = !(progress->is_replaying && progress->has_version);
        progress->is_replaying = true;
        progress->replayed_until = has_kernel(progress) ? progress->highest_stamp : NO_TIME;
        break;
    case MESSAGE_VERSION:
        progress->has_version = true;
        break;
    case MESSAGE_CALLING:
    case MESSAGE_RETURNED:
    case MESSAGE_RUN_INIT:
        progress->has_steps = true;
        break;
    case MESSAGE_STARTUP_FINISHED:
        progress->finished = later_of(0, line->prefix.stamp);
        break;
    case MESSAGE_REBOOT:
        progress->has_ended = true;
        progress->awaits_replay = progress->is_replaying = false;
        break;
    default:
        break;
    }
}

static void match_marks(struct log_reading *log, const struct boot_line *line)
{
    struct boot *boot = log->boot;

    output_char(&boot->text, '\0');
    for (size_t i = 0; i < log->options->mark_count; i++) {
        struct read_mark *mark = &log->options->marks[i];

        if (!log->marked.items[i] &&
            patterns_match(&mark->pattern, (const char *)boot->text.buffer + line->text_start)) {
            log->marked.items[i] = true;
            array_push(&boot->milestones,
                       (struct milestone){mark->name, boot->lines.count - 1, NO_TIME});
        }
    }
}

static void keep_line(struct log_reading *log, struct boot_line *line, struct span text)
{
    struct boot *boot = log->boot;

    line->text_start = boot->text.used;
    line->text_length = (uint32_t)min_u64(text.length, UINT16_MAX);
    output_span(&boot->text, (struct span){text.data, line->text_length});
    array_push(&boot->lines, *line);
    if (log->options->mark_count > 0 && text.length > 0)
        match_marks(log, line);
}

/* Rows of a bootstage report do not become events: they are printed after the times they give. */
static bool is_report_row(struct log_reading *log, const struct boot_line *line, struct span text)
{
    if (line->message.kind == MESSAGE_BANNER || line->message.kind == MESSAGE_REPORT ||
        is_kernel_line(line)) {
        close_report(log);
        return false;
    }

    if (log->report_margin > 0 && text.length > 0 && !is_digit(text.data[0]) &&
        !span_starts_with(text, "Accumulated"))
        text = span_trim(span_after(text, (size_t)min_u64(log->report_margin, text.length)));

    const bool is_row = report_take_line(&log->report, text);

    if (log->report.section == REPORT_CLOSED)
        keep_report(log);
    return is_row;
}

/* Two consoles on one serial line print each of the kernel's lines twice. */
static bool repeats_last_line(const struct boot *boot, const struct boot_line *line,
                              struct span text)
{
    if (line->message.kind == MESSAGE_OTHER || line->prefix.stamp == NO_TIME ||
        boot->lines.count == 0)
        return false;

    const struct boot_line *last = array_last(&boot->lines);

    return last->prefix.stamp == line->prefix.stamp && span_equal(boot_line_text(boot, last), text);
}

static void take_message(struct log_reading *log, struct boot_line *line, struct span text)
{
    struct boot_progress *progress = &log->progress;

    if (log->report.section != REPORT_CLOSED && is_report_row(log, line, text))
        text.length = 0;
    if ((text.length == 0 && line->prefix.host == NO_TIME) ||
        repeats_last_line(log->boot, line, text))
        return;
    if (line->message.kind == MESSAGE_VERSION && line->prefix.source == SOURCE_UNKNOWN &&
        follows_command(log->boot, "/proc/version"))
        line->message.kind = MESSAGE_OTHER;
    if (begins_boot(log, line))
        end_boot(log);
    if (progress->awaits_replay && is_kernel_start(line))
        forget_kernel_lines(log);
    progress->awaits_replay &= line->prefix.stamp <= 0;
    line->is_replayed = progress->is_replaying;
    if (line->is_replayed && line->prefix.stamp != NO_TIME &&
        line->prefix.stamp <= progress->replayed_until)
        return;
    if (log->prefixes.skipped_records > 0) {
        struct boot_line loss = {
            .prefix = {.stamp = NO_TIME, .host = NO_TIME},
            .message = {.kind = MESSAGE_DROPPED, .number = log->prefixes.skipped_records}};

        keep_line(log, &loss, span_of(""));
        log->prefixes.skipped_records = 0;
    }
    if (line->message.kind == MESSAGE_TERMINAL_READY && !has_kernel(progress) &&
        !progress->has_banner && !progress->has_report && log->boot->milestones.count == 0) {
        log->boot->lines.count = 0;
        return;
    }
    boot_extras_take(&log->extras, log->writer, line, text);
    note_progress(log, line);
    keep_line(log, line, text);
}

/* A live capture is usually stopped with Ctrl-C at a prompt, which has no line end. */
static bool is_prompt(struct span line)
{
    return span_ends_with(line, ": ") || span_ends_with(line, "# ") || span_ends_with(line, "$ ") ||
           span_ends_with(line, "> ");
}

/* Lines are kept until their boot ends, so a pipe is refused if it goes on with other text. */
static bool belongs_to_log(const struct boot_line *line, struct span text)
{
    const size_t address_digits = 8; /* of a row of a memory dump */

    return line->prefix.stamp != NO_TIME || line->prefix.host != NO_TIME ||
           line->message.kind != MESSAGE_OTHER || count_hex(text) >= address_digits;
}

uint64_t boot_read_log(struct boot *boot, struct input *in, struct writer *writer,
                       const struct read_options *options)
{
    struct log_reading log = {
        .boot = boot, .writer = writer, .options = options, .lines = lines_open(in)};
    struct output buffer = {0};
    uint64_t last_record = 0;

    array_extend(&log.marked, options->mark_count);
    for (struct span rest; lines_next(&log.lines, &rest);) {
        if (rest.length > 0 && memchr(rest.data, '\033', rest.length))
            rest = terminal_clean_line(rest, &buffer);
        if (log.lines.unfinished && !is_prompt(rest))
            diag_cut_input();
        while (rest.length > 0) {
            struct boot_line line = {0};
            const struct span text = prefix_take_message(&log.prefixes, &rest, &line.prefix);

            line.message = message_parse(text, line.prefix.source);
            if (belongs_to_log(&line, text))
                last_record = log.lines.number;
            take_message(&log, &line, text);
        }
        if (!in->seekable)
            lines_check_distance(&log.lines, last_record);
    }
    close_report(&log);
    end_boot(&log);
    array_free(&log.marked);
    output_free(&buffer);
    lines_close(&log.lines);
    return log.boots + log.extras.parts;
}
