#include "formats/uboot/md/md.h"

#include "common/base/diag.h"
#include "common/io/lines.h"
#include "formats/uboot/md/extract.h"
#include "formats/uboot/md/snapshot.h"

enum {
    SNIFF_SIZE = 64 << 10,
    ADDRESS_DIGITS = 8,
    /* Text with no sign of U-Boot in this many bytes is refused, since it may have no end. */
    TEXT_LIMIT = 64 << 20,
    /* Of a boot log in a pipe. A serial line at 115,200 baud takes 24 minutes to print so much. */
    PIPE_SEARCH_SIZE = 4 << 20,
};

static const char HOW_TO_DUMP[] = "at U-Boot's prompt run 'trace calls ADDRESS SIZE', then "
                                  "'md.b ADDRESS ${profoffset}', and log all that it prints";

static const struct finding_kind LOST_HEADERS = {
    "lost_headers", SEVERITY_DAMAGE, "missing or garbled md rows with a trace's header",
    "the records under it were left out; run md on that address again and add its output to the "
    "log"};

static const struct finding_kind UNREAD_BOOT = {"unread_boot", SEVERITY_NOTICE,
                                                "logs with both an md dump and the lines of a boot",
                                                "only the dump was read; -f boot reads the rest"};

/* Fails, naming where a header may have been lost: before the longest run, or in its first gap. */
static _Noreturn void refuse_without_header(struct console_log *log, const char *name)
{
    const struct md_run *run = log->runs.items;
    struct output gap = {0};
    struct md_row row;

    for (size_t i = 1; i < log->runs.count; i++)
        if (log->runs.items[i].rows > run->rows)
            run = &log->runs.items[i];

    uint64_t end = run->start;

    for (uint64_t i = 0; i < run->rows; i++)
        if (log_row(log, run->first_row + i, &row) && row.address == end)
            end = row_end(&row);
    if (end < run->end)
        output_format(&gap, " or 0x%08" PRIx64, end);
    fail("%s: found an md dump from 0x%08" PRIx64 " to 0x%08" PRIx64 " with no trace header in "
         "it; if the header's row is missing or garbled, at 0x%08" PRIx64 "%.*s, run md on it "
         "again; otherwise, %s",
         name, run->start, run->end, run->start - min_u64(run->start, ROW_SIZE),
         SPAN_ARGS(output_contents(&gap)), HOW_TO_DUMP);
}

static void read_dumps(struct console_log *log, const char *name, struct writer *writer,
                       const struct read_options *options)
{
    struct snapshot snapshot = {0};
    bool has_trace = false;

    if (log->rows == 0)
        fail("%s: found a console log with no md dump in it; to make one, %s; for the stages of a "
             "boot, see ubt-boot(7)",
             name, HOW_TO_DUMP);
    while (snapshot_next(&snapshot, log)) {
        for (size_t i = 0; i < snapshot.traces.count; i++) {
            const struct dumped_trace *trace = &snapshot.traces.items[i];

            if (trace->has_lost_header) {
                log->has_lost_header = true;
                log->lost_header = trace->lost_header;
            }
            if (trace->end > trace->start) {
                extract_trace(&snapshot.image, trace, name, writer, options);
                has_trace = true;
            }
        }
    }
    snapshot_free(&snapshot);
    if (!has_trace && log->has_lost_header)
        fail("%s: the md row at 0x%08" PRIx64 " is missing or garbled, and the trace's header is "
             "in it; run md on that address again and add its output to the log",
             name, log->lost_header);
    if (!has_trace)
        refuse_without_header(log, name);
    findings_add(&writer->findings, &LOST_HEADERS, log->has_lost_header, "at 0x%08" PRIx64,
                 log->lost_header);
}

/* The second half is tested, since a serial line is often noisy at power-up. */
static bool is_text(struct span start)
{
    return looks_like_text(start) || looks_like_text(span_after(start, start.length / 2));
}

bool console_read_if_log(struct input *in, struct writer *writer,
                         const struct read_options *options)
{
    struct console_log log;

    if (!is_text(input_peek(in, SNIFF_SIZE)))
        return false;
    log_read(&log, in, TEXT_LIMIT);

    const bool is_log = log.rows > 1 || log.mentions_uboot;

    if (is_log)
        read_dumps(&log, in->name, writer, options);
    log_free(&log);
    return is_log;
}

/* Whether "ADDRESS: HH" is around this colon. */
static bool is_row_colon(const uint8_t *colon)
{
    bool is_row = colon[1] == ' ';

    for (int i = -ADDRESS_DIGITS; is_row && i <= 3; i++)
        is_row = i == 0 || i == 1 || hex_digit((char)colon[i]) >= 0;
    return is_row;
}

/* A quick test, since few boot logs need log_read(). Consumes the input. */
static bool may_have_rows(struct input *in)
{
    const size_t margin = ADDRESS_DIGITS + 3;
    struct lines lines = lines_open(in);
    size_t rows = 0;

    lines_close(&lines);
    if (lines.encoding != TEXT_BYTES)
        return true;
    for (size_t size; rows < 2 && (size = input_fill(in, margin + 1)) > margin;) {
        const uint8_t *end = input_data(in) + size - 3;

        for (const uint8_t *at = input_data(in) + ADDRESS_DIGITS;
             (at = memchr(at, ':', (size_t)(end - at))); at++)
            rows += is_row_colon(at);
        input_skip(in, size - margin);
    }
    return rows >= 2;
}

/* A kernel's oops, or a dump of registers, has rows too. */
static bool has_dumped_trace(struct input *in)
{
    struct console_log log;
    struct snapshot snapshot = {0};

    log_read(&log, in, UINT64_MAX);

    bool found = log.has_lost_header;

    while (!found && log.rows > 0 && snapshot_next(&snapshot, &log))
        found = snapshot.traces.count > 0;
    snapshot_free(&snapshot);
    log_free(&log);
    return found;
}

static void read_log(struct input *in, struct writer *writer, const struct read_options *options)
{
    struct console_log log;

    log_read(&log, in, UINT64_MAX);
    read_dumps(&log, in->name, writer, options);
    log_free(&log);
}

/* Leaves the input, which must be seekable, where it was. */
static bool is_dump(struct input *in)
{
    const uint64_t start = input_offset(in);
    bool found = may_have_rows(in);

    input_seek(in, start);
    found = found && has_dumped_trace(in);
    input_seek(in, start);
    return found;
}

bool console_read_if_dump(struct input *in, struct writer *writer,
                          const struct read_options *options)
{
    struct input *start =
        in->seekable ? NULL : input_from_memory(input_peek(in, PIPE_SEARCH_SIZE), in->name);
    const bool found = is_dump(start ? start : in);

    input_close(start);
    if (found) {
        read_log(in, writer, options);
        findings_add(&writer->findings, &UNREAD_BOOT, 1, NULL);
    }
    return found;
}

const struct reader CONSOLE_READER = {"console", CONTENT_MD_LOG, read_log};
