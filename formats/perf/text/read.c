#include "formats/perf/text/read.h"

#include "common/base/diag.h"
#include "common/io/lines.h"
#include "formats/encoding/text/findings.h"
#include "formats/encoding/text/scan.h"
#include "formats/perf/text/columns.h"
#include "formats/perf/text/heads.h"
#include "formats/perf/text/samples.h"

enum {
    LINES_PER_CHECK = 1 << 18
};

static const struct finding_kind DOUBTFUL_CPU = {
    "ambiguous_threads", SEVERITY_NOTICE, "texts in which a thread's name is ambiguous",
    "the number in brackets was taken for the CPU, but may be the end of the name; add tid to "
    "perf script's -F"};

struct script_reading {
    struct lines lines;
    struct script_margin margin;
    struct script_heads heads;
    struct script_samples samples;
    bool follows_head;  /* no blank line has come since one */
    uint64_t last_head; /* these two are lines, or 0 */
    uint64_t first_foreign;
};

static bool is_loss(struct span rest)
{
    return span_starts_with(rest, "LOST lost ");
}

static bool parse_head(const struct script_reading *reading, struct span line,
                       struct script_head *head)
{
    if (reading->margin.exists)
        line = script_without_margin(&reading->margin, line);
    return !span_starts_with(line, "\t") &&
           script_parse_head(line, &reading->samples.columns, head);
}

static bool is_head(struct span line, const void *reading)
{
    struct script_head head;

    return parse_head(reading, line, &head);
}

/* Finds where each loss began, and leaves the input where it was. */
static void survey_losses(struct input *in, struct script_reading *reading)
{
    struct script_samples *samples = &reading->samples;
    const uint64_t start = input_offset(in);
    struct lines lines = lines_open(in);
    struct script_head head;
    struct span line;

    samples->knows_gaps = true;
    lines_make_seekable(in, is_head, reading);
    if (!text_has_mark(in, "L", is_loss) && lines.encoding == TEXT_BYTES)
        return;
    while (lines_next(&lines, &line)) {
        if (!parse_head(reading, line, &head))
            continue;
        if (span_starts_with(head.record, "PERF_RECORD_LOST lost "))
            text_losses_note_loss(&samples->losses, head.cpu, GAP_LOST);
        else if (head.record.length == 0 || span_starts_with(head.record, "PERF_RECORD_SWITCH"))
            text_losses_note_record(&samples->losses, head.cpu, lines.number);
    }
    text_losses_sort(&samples->losses);
    lines_close(&lines);
    input_seek(in, start);
}

static void take_comment(struct script_reading *reading, struct span line)
{
    static const char *const FACTS[][2] = {
        {"# hostname : ", "hostname"}, {"# os release : ", "os_release"}, {"# arch : ", "arch"}};

    for (size_t i = 0; i < COUNT_OF(FACTS); i++)
        if (span_take_prefix(&line, FACTS[i][0]))
            writer_fact(reading->samples.writer, FACTS[i][1], "%.*s", SPAN_ARGS(line));
}

static void skip_foreign(struct script_reading *reading)
{
    findings_add_line(&reading->samples.writer->findings, &TEXT_FOREIGN_LINES, 1,
                      reading->lines.number);
    if (reading->first_foreign == 0)
        reading->first_foreign = reading->lines.number;
}

/* With -F ip,sym a sample's first line is empty. */
static bool opens_without_head(const struct script_columns *columns, struct span line)
{
    struct script_frame frame;

    return !columns->may_have_time && !columns->may_have_tid && !columns->has_event &&
           script_parse_frame(line, false, &frame);
}

/* False if it is no frame of a sample. */
static ALWAYS_INLINE bool take_frame(struct script_reading *reading, struct span line)
{
    static const struct script_head no_head = {.pid = NONE, .tid = NONE, .cpu = NONE};
    struct script_samples *samples = &reading->samples;

    if (UNLIKELY(!samples->is_open)) {
        /* It is the rest of a record that is no sample, or of one that was garbled. */
        if (reading->follows_head)
            return line.data[0] == '\t';
        if (!opens_without_head(&samples->columns, line))
            return false;
        script_samples_take_head(samples, &no_head, reading->lines.number);
        reading->follows_head = true;
        reading->last_head = reading->lines.number;
    }
    if (UNLIKELY(samples->has_own_ip)) {
        if (line.data[0] != '\t')
            return false;
        samples->frames.stack.count = 0;
        samples->has_own_ip = false;
    }
    return script_frames_take(&samples->frames, line);
}

/* Mail and editors turn the tab before a frame into blanks, or remove it. */
static bool may_be_frame(const struct script_reading *reading, struct span line)
{
    const struct script_columns *columns = &reading->samples.columns;
    struct script_head head;

    if (!columns->has_chains || !reading->follows_head)
        return false;
    if (line.data[0] == ' ')
        return !(columns->may_have_time && script_parse_head(line, columns, &head));
    return columns->has_event && script_is_unindented_frame(line) &&
           !script_parse_head(line, columns, &head);
}

static void take_other(struct script_reading *reading, struct span line)
{
    struct script_samples *samples = &reading->samples;
    struct script_head head;
    struct span rest = line;

    scan_blanks(&rest);
    if (rest.length == 0) {
        script_samples_close(samples);
        reading->follows_head = false;
    } else if (script_is_comment(line)) {
        take_comment(reading, line);
    } else if (samples->frames.stack.count > 0 && script_is_source_line(line) &&
               !(samples->columns.may_have_time &&
                 script_parse_head(line, &samples->columns, &head))) {
        script_frames_take_source(&samples->frames, line);
    } else if (may_be_frame(reading, line) && take_frame(reading, line)) {
        return;
    } else if (script_heads_parse(&reading->heads, line, &samples->columns, &head)) {
        script_samples_take_head(samples, &head, reading->lines.number);
        reading->follows_head = true;
        reading->last_head = reading->lines.number;
    } else {
        skip_foreign(reading);
    }
}

/* Without a newline, only the bracket after a module shows that a line is whole. */
static bool is_whole(const struct script_reading *reading, struct span line)
{
    struct script_frame frame;

    if (script_is_comment(line) || ends_with_whole_field(line))
        return true;
    if (!(is_blank(line.data[0]) && reading->samples.columns.has_chains) &&
        !may_be_frame(reading, line))
        line = script_take_ip(&line);
    return span_ends_with(line, ")") && script_parse_frame(line, false, &frame) &&
           frame.module.length > 0;
}

/* A stack that lacks its outer frames would be a wrong one, so its sample is dropped. */
static void take_cut_line(struct script_reading *reading, struct span line)
{
    struct script_samples *samples = &reading->samples;

    findings_add_cut_line(&samples->writer->findings, reading->lines.number);
    if ((is_blank(line.data[0]) || samples->frames.stack.count > 0) &&
        samples->columns.has_chains && !samples->has_own_ip)
        samples->is_open = false;
}

static ALWAYS_INLINE void take_line(struct script_reading *reading, struct span line)
{
    if (line.length == 0 || line.data[0] != '\t' || !take_frame(reading, line))
        take_other(reading, line);
}

/* How many of the lines to take, so that no call chain is split needlessly. */
static size_t count_to_last_empty_line(const struct line_index *index)
{
    for (size_t count = index->count; count > 0; count--)
        if (*index->starts[count - 1] == '\n')
            return count;
    return index->count;
}

/* For text with no margin. False if the next line is left for read_any_line(). */
static bool read_plain_lines(struct script_reading *reading)
{
    struct lines *lines = &reading->lines;
    struct script_samples *samples = &reading->samples;
    const uint64_t number = lines->number;
    struct hashed_lines hashed;
    struct line_index *index = &hashed.index;
    size_t i = 0;

    line_index_build(index, lines_more_plain_bytes(lines));
    index->count = count_to_last_empty_line(index);
    script_hash_lines(&hashed);
    script_stacks_prefetch(&samples->stacks, &samples->frames, &hashed);
    while (i < index->count) {
        lines->number = number + i + 1;
        take_line(reading, without_byte_order_marks(indexed_line(index, i++)));
        if (samples->is_open && !samples->has_own_ip) {
            i = script_samples_take_frames(samples, &hashed, i);
            reading->follows_head &= samples->is_open;
        }
    }
    lines->number = number;
    lines_skip(lines, i, (size_t)(index->starts[i] - index->starts[0]));
    return i > 0;
}

static bool read_any_line(struct script_reading *reading)
{
    struct span line;

    if (!script_next_line(&reading->lines, &reading->margin, &line))
        return false;
    if (UNLIKELY(reading->lines.unfinished) && line.length > 0 && !is_whole(reading, line))
        take_cut_line(reading, line);
    else
        take_line(reading, line);
    return true;
}

static void read_lines(struct script_reading *reading)
{
    struct lines *lines = &reading->lines;
    uint64_t next_check = LINES_PER_CHECK;

    while ((!reading->margin.exists && read_plain_lines(reading)) || read_any_line(reading)) {
        if (LIKELY(lines->number < next_check))
            continue;
        next_check += LINES_PER_CHECK;
        lines_check_distance(lines, reading->last_head);
        if (lines->in->shows_progress)
            diag_progress(lines->in->name, input_offset(lines->in), lines->in->size);
    }
    script_samples_close(&reading->samples);
}

static _Noreturn void refuse(const struct input *in, uint64_t line)
{
    fail("%s:%" PRIu64 ": found no text of perf script; expected lines such as "
         "\"sh 97 [000] 56.002794: 250000 cycles:\", each with its frames",
         in->name, line);
}

static void read_script(struct input *in, struct writer *writer, const struct read_options *options)
{
    const struct script_start start = script_examine(in);
    struct script_reading reading = {.margin = start.margin};

    (void)options;
    if (!start.is_recognised && !start.columns.may_have_tid && !start.columns.may_have_time)
        refuse(in, 1);
    if (start.has_stray_frames)
        fail("%s: found perf script text whose frames do not start their lines; remove what was "
             "put before each line, as by a log",
             in->name);
    script_samples_begin(&reading.samples, writer, &start.columns);
    findings_add(&writer->findings, &DOUBTFUL_CPU, start.has_doubtful_cpu, NULL);
    if (start.has_schedule)
        survey_losses(in, &reading);
    reading.lines = lines_open(in);
    read_lines(&reading);
    text_losses_advance(&reading.samples.losses, UINT64_MAX, writer);
    script_samples_free(&reading.samples);
    lines_close(&reading.lines);
    if (reading.last_head == 0 && reading.first_foreign > 0)
        refuse(in, reading.first_foreign);
}

const struct reader PERF_TEXT_READER = {"perf-script", CONTENT_PERF_TEXT, read_script};
