/* Collects a log's lines, and finds where one boot ends and the next begins. */
#include "common/base/diag.h"
#include "common/base/patterns.h"
#include "formats/boot/copies.h"
#include "formats/boot/extras/extras.h"
#include "formats/boot/line/log_lines.h"
#include "formats/encoding/text/scan.h"

enum {
    /* How much of a log is kept after its boot is over. */
    LATE_LINES_MAX = 20000,
    LATE_TEXT_MAX = 4 << 20,
    /* Room for most boots. Growing to it anew for each of many files took a third of the time. */
    FIRST_LINES = 16384,
    FIRST_TEXT = 512 << 10,
};

/* A boot that does not say when it is over is taken to be so after this long. */
static const int64_t BOOT_LENGTH_MAX = ONE_HOUR;

static const struct finding_kind LATE_LINES = {
    "late_lines", SEVERITY_NOTE, "lines long after the boot",
    "they are not among the events; --mark still matches them"};
static const struct finding_kind UNMATCHED_MARKS = {
    "unmatched_marks", SEVERITY_DAMAGE, "milestones that match no line",
    "the calls that begin or end there are missing; check the expression of --mark"};

/* What has been seen so far in the current boot. */
struct boot_progress {
    bool has_banner; /* of U-Boot proper; some boards run two SPLs */
    bool has_report, has_handover;
    bool has_version, has_steps;
    bool has_other_lines; /* than initcalls' results, which a user may have sorted by length */
    bool has_ended;
    bool awaits_replay; /* dmesg was typed, and has yet to print the kernel's first line */
    bool is_replaying;
    int64_t highest_stamp;
    int64_t finished;       /* the stamp of systemd's "Startup finished", or 0 */
    int64_t replayed_until; /* lines up to this stamp are known already */
    struct second_copy copy;
    bool is_over;
    size_t over_lines, over_text; /* the boot's sizes at that point */
    uint64_t late_lines;          /* that were not kept */
    int64_t last_date;            /* the wall clock's, of a journal */
    int64_t dated_time;           /* the sum of its advances */
};

struct log_reading {
    struct boot *boot;
    struct writer *writer;
    const struct read_options *options;
    struct log_lines lines;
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

static int earliest_stamp_first(const void *left, const void *right)
{
    const struct boot_line *a = left, *b = right;

    if (a->prefix.stamp != b->prefix.stamp)
        return a->prefix.stamp < b->prefix.stamp ? -1 : 1;
    return compare_u64(a->text_start, b->text_start);
}

static void end_boot(struct log_reading *log)
{
    if (log->progress.highest_stamp > 0 && !log->progress.has_other_lines &&
        log->boot->milestones.count == 0)
        array_sort(&log->boot->lines, earliest_stamp_first);
    findings_add(&log->boot->findings, &LATE_LINES, log->progress.late_lines, NULL);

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
    log->lines.prefixes.is_in_unstamped_table = false;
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
        return has_kernel(progress) ||
               ((progress->has_handover || progress->has_report || progress->has_banner) &&
                !follows_command(log->boot, "> version"));
    case MESSAGE_FIRMWARE:
    case MESSAGE_LOADER:
        return has_kernel(progress) || progress->has_handover;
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
        if (line->message.kind == MESSAGE_RETURNED && !progress->has_other_lines)
            return false;
        /* Stamps from different CPUs can be out of order, but not by this much. */
        return stamp != NO_TIME && stamp < progress->highest_stamp / 2 - ONE_SECOND &&
               !progress->is_replaying && progress->copy.end == 0;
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
            line->message.kind =
                line->message.kind == MESSAGE_CONSOLE ? MESSAGE_CONSOLE : MESSAGE_OTHER;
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
    progress->has_other_lines |=
        line->prefix.stamp != NO_TIME && line->message.kind != MESSAGE_RETURNED;
    switch (line->message.kind) {
    case MESSAGE_BANNER:
        progress->has_banner = line->message.number;
        break;
    case MESSAGE_REPORT:
        log->report.section = REPORT_MARKS;
        log->report.announced = line->message.number;
        log->report_margin = line->message.name.start;
        log->lines.prefixes.is_in_unstamped_table = line->prefix.host == NO_TIME;
        break;
    case MESSAGE_DMESG:
        /* Two runs of dmesg that are pasted together may be of two boots. */
        progress->awaits_replay = !(progress->is_replaying && progress->has_version);
        progress->is_replaying = true;
        progress->replayed_until = has_kernel(progress) ? progress->highest_stamp : NO_TIME;
        break;
    case MESSAGE_STARTING_KERNEL:
        progress->has_handover |= line->message.number != 0;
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

/* Returns true if the line repeats one of the boot's, in a second copy of its log. */
static bool is_copied(struct log_reading *log, const struct boot_line *line, struct span text)
{
    struct second_copy *copy = &log->progress.copy;

    if (copy->end == 0 && is_kernel_start(line) && log->progress.has_version &&
        !log->progress.has_ended && !log->progress.awaits_replay)
        second_copy_begin(copy, log->boot, line, text);
    if (copy->end == 0)
        return false;

    const enum copy_verdict verdict = second_copy_take(copy, log->boot, line, text);

    if (verdict == COPY_IS_OTHER_BOOT && copy->has_version) {
        /* The new boot gets the first line back, which was dropped as a repeat. */
        struct boot_line version = log->boot->lines.items[copy->version];
        char *version_text = copy_span(boot_line_text(log->boot, &version));

        version.prefix = line->prefix;
        version.prefix.stamp = 0;
        end_boot(log);
        note_progress(log, &version);
        keep_line(log, &version, span_of(version_text));
        free(version_text);
    }
    return verdict == COPY_REPEATS;
}

/* Whether the boot is over and enough of what followed has been kept. */
static bool is_late(struct log_reading *log, const struct boot_line *line)
{
    struct boot_progress *progress = &log->progress;
    const struct boot *boot = log->boot;

    if (progress->is_over)
        return boot->lines.count - progress->over_lines > LATE_LINES_MAX ||
               boot->text.used - progress->over_text > LATE_TEXT_MAX;
    if (line->prefix.is_wall_time) {
        const int64_t gap = line->prefix.host - progress->last_date;

        /* A longer gap may be a step of the clock. */
        progress->dated_time += gap > 0 && gap < BOOT_LENGTH_MAX ? gap : 0;
        progress->last_date = line->prefix.host;
    }
    progress->is_over = line->message.kind == MESSAGE_STARTUP_FINISHED ||
                        later_of(line->prefix.stamp, progress->dated_time) > BOOT_LENGTH_MAX;
    progress->over_lines = boot->lines.count;
    progress->over_text = boot->text.used;
    return false;
}

/* Keeps the line only if it is a milestone. */
static void take_late_line(struct log_reading *log, struct boot_line *line, struct span text)
{
    struct boot *boot = log->boot;
    const size_t milestones = boot->milestones.count;

    if (milestones < log->options->mark_count) {
        keep_line(log, line, text);
        if (boot->milestones.count > milestones) {
            array_last(&boot->lines)->follows_late_lines = true;
            return;
        }
        boot->text.used = line->text_start;
        boot->lines.count--;
    }
    log->progress.late_lines++;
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
    if (is_copied(log, line, text))
        return;
    if (begins_boot(log, line))
        end_boot(log);
    if (progress->awaits_replay && is_kernel_start(line))
        forget_kernel_lines(log);
    progress->awaits_replay &= line->prefix.stamp <= 0;
    line->is_replayed = progress->is_replaying;
    if (line->is_replayed && line->prefix.stamp != NO_TIME &&
        line->prefix.stamp <= progress->replayed_until)
        return;
    if (log->lines.prefixes.skipped_records > 0 && progress->late_lines == 0) {
        struct boot_line loss = {
            .prefix = NO_PREFIX,
            .message = {.kind = MESSAGE_DROPPED, .number = log->lines.prefixes.skipped_records}};

        keep_line(log, &loss, span_of(""));
        log->lines.prefixes.skipped_records = 0;
    }
    if (line->message.kind == MESSAGE_TERMINAL_READY && !has_kernel(progress) &&
        !progress->has_banner && !progress->has_report && log->boot->milestones.count == 0) {
        log->boot->lines.count = 0;
        return;
    }
    boot_extras_take(&log->extras, log->writer, line, text);
    note_progress(log, line);
    if (is_late(log, line))
        take_late_line(log, line, text);
    else
        keep_line(log, line, text);
}

/* Lines are kept until their boot ends, so a pipe is refused if it goes on with other text. */
static bool belongs_to_log(const struct boot_line *line, struct span text)
{
    const size_t address_digits = 8; /* of a row of a memory dump */

    return line->prefix.stamp != NO_TIME || line->prefix.host != NO_TIME ||
           line->prefix.loader != NO_TIME || line->message.kind != MESSAGE_OTHER ||
           count_hex(text) >= address_digits;
}

uint64_t boot_read_log(struct boot *boot, struct input *in, struct writer *writer,
                       const struct read_options *options)
{
    struct log_reading log = {.boot = boot,
                              .writer = writer,
                              .options = options,
                              .lines = log_lines_open(in, &boot->findings)};
    struct boot_line line = {0};
    uint64_t last_record = 0;

    array_extend(&log.marked, options->mark_count);
    array_reserve(&boot->lines, FIRST_LINES);
    output_reserve(&boot->text, FIRST_TEXT);
    for (struct span text; log_lines_next(&log.lines, &line.prefix, &text);) {
        line.message = message_parse(text, line.prefix.source);
        if (!in->seekable && belongs_to_log(&line, text))
            last_record = log.lines.lines.number;
        else if (!in->seekable)
            lines_check_distance(&log.lines.lines, last_record);
        take_message(&log, &line, text);
    }
    if (log.lines.ends_in_line)
        diag_cut_input();
    close_report(&log);
    end_boot(&log);
    array_free(&log.marked);
    log_lines_close(&log.lines);
    return log.boots + log.extras.parts;
}
