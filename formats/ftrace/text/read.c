#include "formats/ftrace/text/read.h"

#include "common/base/diag.h"
#include "formats/encoding/text/findings.h"
#include "formats/encoding/text/scan.h"
#include "formats/ftrace/read/file.h"
#include "formats/ftrace/text/mask.h"
#include "formats/ftrace/text/records.h"
#include "formats/ftrace/text/source.h"

enum {
    CALLERS_MAX = DEPTH_MAX / 2,
    LINES_PER_PROGRESS = 1 << 18,
};

static const struct finding_kind UNSORTED_LINES = {"unsorted_lines", SEVERITY_NOTICE,
                                                   "lines out of time order",
                                                   "they were sorted by their times"};

struct text_reading {
    struct writer *writer;
    struct text_source source;
    struct text_survey survey;
    struct text_queue queue;
    struct text_records records;
    struct text_callers *callers; /* that the next "=>" line adds to, or NULL */
    bool callers_are_user;
    bool has_records; /* in this recording */
    bool has_header;
    bool counts_ticks;
    uint64_t first_foreign; /* a line, or 0 */
};

static void add_finding(struct text_reading *reading, const struct finding_kind *kind,
                        uint64_t count)
{
    findings_add_line(&reading->writer->findings, kind, count, reading->source.lines.number);
}

static ALWAYS_INLINE void write_oldest(struct text_reading *reading)
{
    text_records_write(&reading->records, text_queue_at(&reading->queue, 0));
    text_queue_pop(&reading->queue);
}

static ALWAYS_INLINE struct text_record *hold(struct text_reading *reading,
                                              const struct ftrace_line *line)
{
    struct text_queue *queue = &reading->queue;

    if (queue->count == TEXT_QUEUE_SIZE)
        write_oldest(reading);

    struct text_record *record = text_queue_push(queue, line, reading->source.lines.number);

    if (UNLIKELY(record != text_queue_at(queue, queue->count - 1)))
        add_finding(reading, &UNSORTED_LINES, 1);
    return record;
}

static void add_caller(struct text_reading *reading, struct span text)
{
    struct text_frames *frames = &reading->records.frames;
    const uint32_t frame = reading->callers_are_user
                               ? text_user_frame(frames, text)
                               : text_kernel_frame(frames, FRAME_RETURN, text);

    if (frame != NONE && reading->callers->frames.count < CALLERS_MAX)
        array_push(&reading->callers->frames, frame);
}

/* trace-cmd report -R prints the addresses as bytes. They are taken as 64-bit, little-endian. */
static void add_raw_callers(struct text_reading *reading, struct span bytes)
{
    uint64_t address = 0;
    uint64_t byte;

    for (unsigned count = 1; scan_hex(&bytes, &byte); count++) {
        address = address >> 8 | byte << 56;
        span_take_prefix(&bytes, ", ");
        if (count % sizeof address != 0)
            continue;
        if (address == 0 || address == UINT64_MAX)
            return;
        output_clear(&reading->records.text);
        output_format(&reading->records.text, "0x%" PRIx64, address);
        add_caller(reading, output_contents(&reading->records.text));
    }
}

/* A stack belongs to the record before it on its CPU. Without one, it is an event of its own. */
static void begin_stack(struct text_reading *reading, const struct ftrace_line *line, bool is_user)
{
    struct text_record *owner = text_queue_last_on(&reading->queue, line->cpu);
    struct span rest = line->body;

    if (!owner || owner->line.kind != LINE_EVENT || owner->line.tid != line->tid ||
        owner->user.is_given || (!is_user && owner->kernel.is_given)) {
        const char *name = is_user ? "user_stack:" : "kernel_stack:";
        struct ftrace_line alone = *line;

        if (reading->queue.count == TEXT_QUEUE_SIZE)
            write_oldest(reading);
        output_clear(&reading->records.name);
        output_span(&reading->records.name, line->comm);
        output_text(&reading->records.name, name);
        alone.comm.data = output_contents(&reading->records.name).data;
        alone.body = span_after(output_contents(&reading->records.name), line->comm.length);
        owner = hold(reading, &alone);
    }
    reading->callers = is_user ? &owner->user : &owner->kernel;
    reading->callers->is_given = true;
    reading->callers_are_user = is_user;
    if (scan_past(&rest, "caller=ARRAY["))
        add_raw_callers(reading, rest);
    rest = line->body;
    if (scan_past(&rest, "=> "))
        add_caller(reading, span_trim(rest));
}

static ALWAYS_INLINE void take_record(struct text_reading *reading, const struct ftrace_line *line)
{
    const struct span body = line->body;

    reading->has_records = true;
    reading->callers = NULL;
    if (UNLIKELY(line->counts_ticks) && !reading->counts_ticks) {
        add_finding(reading, &DAT_FOREIGN_CLOCK, 1);
        reading->counts_ticks = true;
    }
    if (UNLIKELY(span_starts_with(body, "<stack trace") || span_starts_with(body, "kernel_stack:")))
        begin_stack(reading, line, false);
    else if (UNLIKELY(span_starts_with(body, "<user stack") ||
                      span_starts_with(body, "user_stack:")))
        begin_stack(reading, line, true);
    else
        hold(reading, line);
}

static void end_recording(struct text_reading *reading)
{
    while (reading->queue.count > 0)
        write_oldest(reading);
    text_losses_advance(&reading->survey.losses, reading->source.lines.number + 1, reading->writer);
    text_records_finish(&reading->records);
    reading->callers = NULL;
}

/* Texts that were joined may have any times, so each is a part. */
static void take_header(struct text_reading *reading, struct span text)
{
    reading->has_header = true;
    if (!reading->has_records)
        return;

    const uint32_t next = reading->records.recording + 1;

    end_recording(reading);
    writer_next_part(reading->writer);
    text_records_begin(&reading->records, reading->writer, &reading->survey, next);
    text_mask_report(&reading->source, text, reading->writer);
    reading->has_records = reading->counts_ticks = false;
}

static void take_other(struct text_reading *reading, const struct ftrace_line *line,
                       struct span text)
{
    if (line->kind == LINE_TRACER) {
        take_header(reading, text);
    } else if (line->kind == LINE_ENTRIES || line->kind == LINE_LOST) {
        add_finding(reading, line->count > 0 ? &DAT_LOST_EVENTS : &DAT_UNCOUNTED_LOSSES,
                    max_u64(line->count, 1));
    } else if (line->kind == LINE_CALLER && reading->callers) {
        add_caller(reading, line->body);
    } else if (line->kind == LINE_BANNER) {
        reading->callers = NULL;
        hold(reading, line);
    } else if (line->kind == LINE_FOREIGN || line->kind == LINE_CALLER) {
        add_finding(reading, &TEXT_FOREIGN_LINES, 1);
        if (reading->first_foreign == 0)
            reading->first_foreign = reading->source.lines.number;
    }
}

/* Without a newline, only its last character can show that a line is whole. */
static bool is_whole(const struct ftrace_line *line, struct span text)
{
    if (line->kind == LINE_CALLER)
        return span_ends_with(text, ")") || span_ends_with(text, ">");
    if (span_starts_with(line->body, "funcgraph_") && span_find(text, " depth=") < text.length)
        return is_digit(text.data[text.length - 1]);
    if (line->kind == LINE_GRAPH || span_starts_with(line->body, "funcgraph_"))
        return ends_call(text) ||
               (span_ends_with(text, ")") && span_find(text, " (ret=") < text.length);
    return line->kind == LINE_IGNORED ? text.length == 0 || !is_blank(text.data[text.length - 1])
                                      : ends_with_whole_field(text);
}

static void read_lines(struct text_reading *reading)
{
    const struct lines *lines = &reading->source.lines;
    struct ftrace_line line;
    struct span text;

    while (text_source_next(&reading->source, &text)) {
        ftrace_line_parse(text, &line);
        if (UNLIKELY(lines->unfinished) && !is_whole(&line, text)) {
            findings_add_cut_line(&reading->writer->findings, lines->number);
            /* The remaining frames would be mistaken for the whole stack. */
            if (line.kind == LINE_CALLER && reading->callers)
                reading->callers->frames.count = 0;
        } else if (LIKELY(line.kind >= LINE_EVENT)) {
            take_record(reading, &line);
        } else {
            take_other(reading, &line, text);
        }
        if (UNLIKELY(lines->number % LINES_PER_PROGRESS == 0) && lines->in->shows_progress)
            diag_progress(lines->in->name, input_offset(lines->in), lines->in->size);
    }
    if (reading->source.place > SOURCE_MARKUP && !lines->unfinished)
        findings_add(&reading->writer->findings, &FINDING_CUT_FILE, 1,
                     "the HTML ends inside the trace, at line %" PRIu64, lines->number);
}

static void read_text(struct input *in, struct writer *writer, const struct read_options *options)
{
    struct text_reading reading = {.writer = writer};

    (void)options;
    text_survey_make(&reading.survey, in);
    reading.source = text_source_open(in);
    text_records_begin(&reading.records, writer, &reading.survey, 0);
    text_mask_report(&reading.source, span_of(""), writer);
    read_lines(&reading);
    end_recording(&reading);
    text_queue_free(&reading.queue);
    text_survey_free(&reading.survey);
    lines_close(&reading.source.lines);
    if (reading.records.recording == 0 && !reading.has_records &&
        (reading.first_foreign > 0 ||
         (reading.source.place != SOURCE_PLAIN && !reading.has_header)))
        fail("%s:%" PRIu64 ": found no ftrace text; expected lines such as "
             "\"sh-97 [000] 702.900207: sched_switch: ...\", or those of function_graph",
             in->name, max_u64(reading.first_foreign, 1));
}

const struct reader FTRACE_TEXT_READER = {"ftrace-text", CONTENT_FTRACE_TEXT, read_text};
