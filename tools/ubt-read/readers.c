#include "tools/ubt-read/readers.h"

#include "common/base/diag.h"
#include "common/io/failure.h"
#include "common/stream/reader.h"
#include "formats/boot/read.h"
#include "formats/chrome/read/read.h"
#include "formats/folded/read/readers.h"
#include "formats/foreign/foreign.h"
#include "formats/ftrace/read/read.h"
#include "formats/ftrace/text/read.h"
#include "formats/linux/tracepoint/metadata.h"
#include "formats/perf/data/read.h"
#include "formats/perf/text/read.h"
#include "formats/perfetto/read/read.h"
#include "formats/pprof/read/read.h"
#include "formats/scxtop/scxtop.h"
#include "formats/systemd/read.h"
#include "formats/uboot/md/md.h"
#include "formats/uboot/uboot.h"

struct copy {
    struct trace trace;
    struct writer *writer;
};

static void begin_copy(void *context)
{
    writer_next_part(((struct copy *)context)->writer);
}

static void copy_record(void *context, const struct record *record)
{
    writer_copy(((struct copy *)context)->writer, record->type, record->body);
}

/* A stored stream is checked and passed on, so that it can be named among other files. */
static void read_stream(struct input *in, struct writer *writer, const struct read_options *options)
{
    static const struct stream_handlers handlers = {
        .begin_part = begin_copy, .record = copy_record, .forwards_blocks = true};
    struct copy copy = {.writer = writer};

    (void)options;
    stream_read(in, &copy.trace, &handlers, &copy);
    writer->part.has_data =
        !trace_is_empty(&copy.trace) || findings_count(&copy.trace.findings, FINDING_EMPTY.key) > 0;
    trace_free(&copy.trace);
}

static const struct reader STREAM_READER = {"ubt", CONTENT_STREAM, read_stream};

/* clang-format off */
const struct reader *const READERS[] = {
    &STREAM_READER,
    &PERF_READER,
    &PERF_TEXT_READER,
    &FTRACE_READER,
    &FTRACE_TEXT_READER,
    &UBOOT_READER,
    &SCXTOP_READER,
    &SCXTOP_SIZED_READER,
    &PERFETTO_READER,
    &CHROME_READER,
    &PPROF_READER,
    &CONSOLE_READER,
    &BOOT_READER,
    &SYSTEMCTL_READER,
    &FOLDED_READER,
    &STACK_MAP_READER,
    NULL,
};
/* clang-format on */

static _Noreturn void refuse(const struct input *in, enum content content, bool is_json)
{
    struct output expected = {0};

    if (content == CONTENT_SYMBOL_MAP || content == CONTENT_ELF)
        fail("%s: found %s, not a trace; are the arguments swapped? "
             "Use: ubt-read TRACE | ubt-symbolize -m %s",
             in->name, content_description(content), in->name);
    if (content == CONTENT_JITDUMP)
        fail("%s: found a jitdump, which has names but no samples; read the recording of its "
             "process, for which ubt-symbolize finds this file",
             in->name);
    if (content == CONTENT_DIFFERENTIAL)
        fail("%s: found %s, a comparison that ubt-flame draws as it is; if the first number is "
             "part of a name, use -f folded",
             in->name, content_description(content));
    if (is_json)
        fail("%s: found JSON that is not Chrome's trace events, a V8 CPU profile or the journal",
             in->name);
    for (enum content trace = 0; content_is_trace(trace); trace++)
        output_format(&expected, "%s%s", expected.used ? ", " : "", content_description(trace));
    fail("%s: found %s at offset 0; expected one of: %.*s%s", in->name,
         content_description(content), (int)expected.used, output_contents(&expected).data,
         content == CONTENT_OTHER_BINARY
             ? "; scxtop's raw records need -f scxtop or -f scxtop-sized"
             : "");
}

static void read_by_content(struct input *in, struct writer *writer,
                            const struct read_options *options)
{
    const enum content content = identify_content(in);

    if (content == CONTENT_FOREIGN)
        foreign_refuse(in);
    if (content == CONTENT_BOOT && console_read_if_dump(in, writer, options))
        return;
    for (const struct reader *const *reader = READERS; *reader; reader++) {
        if (content_is_trace(content) && (*reader)->content == content) {
            (*reader)->read(in, writer, options);
            return;
        }
    }

    /* The search for a console log consumes the input. */
    const bool is_json = content == CONTENT_OTHER_TEXT && foreign_is_json(in);

    if ((content == CONTENT_ELF || !console_read_if_log(in, writer, options)) &&
        !in->unpacker_failed)
        refuse(in, content, is_json);
}

static void refuse_failed_output(struct input *in)
{
    failure_check_rest(in, FAILED_BPF, strlen(BPF_FAILURE_TEXT));
    failure_check_rest(in, FAILED_DAT, strlen(DAT_FAILURE_TEXT));
    if (span_starts_with(input_peek(in, strlen(DAT_MAGIC)), DAT_MAGIC))
        failure_check_end(in, FAILED_DAT);
}

void read_trace(struct input *in, const struct reader *reader, struct writer *writer,
                const struct read_options *options)
{
    writer_next_file(writer);
    writer->findings.subject = in->name;
    in->tolerates_unpacker = true;
    if (input_fill(in, 1) > 0) {
        refuse_failed_output(in);
        if (reader)
            reader->read(in, writer, options);
        else
            read_by_content(in, writer, options);
    }
    /*
     * Padding is read too: a checksum may follow it, and the pipe's writer expects it to be read.
     */
    input_discard_padding(in);
    if (in->unpacker_failed && !writer->part.used)
        input_refuse_packed(in, "unpacks no trace from it");
    if (in->unpacker_failed && findings_count(&writer->findings, FINDING_CUT_FILE.key) == 0)
        findings_add(&writer->findings, &FINDING_CUT_FILE, 1, "%s could not unpack all of it",
                     in->unpacker);
    /*
     * These sections come last in a perf.data, so a file cut near its end shows as damage to them.
     */
    if (findings_count(&writer->findings, "damaged_descriptions") > 0)
        diag_cut_input();
    if (!writer->part.has_data)
        findings_add(&writer->findings, &FINDING_EMPTY, 1, NULL);
    writer_report_findings(writer);
}
