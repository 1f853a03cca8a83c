/* Parts and records. */
#include "common/stream/writer.h"

#include "common/base/cursor.h"
#include "common/base/diag.h"
#include "common/io/secrets.h"

enum {
    NOTICES_SHOWN = 3,
    PASSED_ON_SIZE = 16 << 10,
};

static const char FAILED_STREAM[] = STREAM_MAGIC "\x01\0\x02\0"
                                                 "\x01\x01\0\0\x01";

_Static_assert(STREAM_MAJOR == 1 && STREAM_MINOR == 2 && RECORD_END == 1 && END_FAILED == 1,
               "FAILED_STREAM spells these out");

struct span stream_failure_bytes(bool with_header)
{
    const struct span whole = {FAILED_STREAM, sizeof FAILED_STREAM - 1};

    return with_header ? whole : span_after(whole, STREAM_HEADER_SIZE);
}

static void begin_part(struct writer *writer)
{
    output_text(writer->out, STREAM_MAGIC);
    output_little_endian(writer->out, STREAM_MAJOR, 2);
    output_little_endian(writer->out, STREAM_MINOR, 2);
    writer->part = (struct writer_part){0};
    writer->shapes.count = 0;
    writer->field_kinds.count = 0;
}

struct writer *writer_open(struct output *out)
{
    struct writer *writer = allocate(1, sizeof *writer);

    writer->out = out;
    begin_part(writer);
    output_flush(out);
    return writer;
}

static bool has_hex_field(struct cursor type)
{
    cursor_varint(&type);
    cursor_counted(&type);
    cursor_counted(&type);
    for (uint64_t left = cursor_varint(&type); left > 0 && !type.overrun; left--) {
        if (cursor_varint(&type) == FIELD_HEX)
            return true;
        cursor_counted(&type);
    }
    return false;
}

/*
 * Checks the definitions, since a filter may copy blocks without decoding them. Kernel frames keep
 * their addresses when named, and a hex field may be a pointer.
 */
static bool adds_secrets(uint32_t type, struct span body)
{
    struct cursor cursor = cursor_over(body, false);

    if (type == RECORD_MODULE) {
        const uint64_t kind = cursor_varint(&cursor);

        return kind == MODULE_KERNEL || kind == MODULE_KERNEL_MODULE;
    }
    return type == RECORD_STACK_COPY || (type == RECORD_EVENT_TYPE && has_hex_field(cursor));
}

void writer_put_record_with_tail(struct writer *writer, uint32_t type, struct span body,
                                 struct span tail)
{
    const size_t length = body.length + tail.length;

    if (length > RECORD_SIZE_MAX)
        fail("a name or an event of %zu bytes is more than a stream's record can hold (16 MiB)",
             length);
    if (adds_secrets(type, body))
        secrets_note();
    output_little_endian(writer->out, (uint64_t)length << 8 | type, RECORD_HEADER_SIZE);
    output_span(writer->out, body);
    if (tail.length > 0)
        output_span(writer->out, tail);
    writer->bytes_ahead += length;
    writer->part.used = true;
}

void writer_put_record(struct writer *writer, uint32_t type, struct span body)
{
    writer_put_record_with_tail(writer, type, body, (struct span){0});
}

/* The block's length tells a reader if an older filter has changed the block since. */
static void put_block_extras(struct writer *writer)
{
    struct output body = {0};

    output_varint(&body, writer->block.used);
    output_counted(&body, output_contents(&writer->block_extras));
    writer_put_record(writer,
                      writer->block_type == RECORD_CALLS ? RECORD_OUTCOMES : RECORD_CONTEXTS,
                      output_contents(&body));
    output_free(&body);
    output_clear(&writer->block_extras);
}

void writer_end_block(struct writer *writer)
{
    if (writer->block_extras.used > 0)
        put_block_extras(writer);
    writer->block_events = 0;
    if (writer->block.used > 0)
        writer_put_record(writer, writer->block_type, output_contents(&writer->block));
    output_clear(&writer->block);
    writer->bytes_ahead = 0;
}

void writer_pass_on(struct writer *writer)
{
    if (output_offset(writer->out) - writer->passed_on + writer->block.used < PASSED_ON_SIZE)
        return;
    writer_end_block(writer);
    output_flush(writer->out);
    writer->passed_on = output_offset(writer->out);
}

void writer_copy(struct writer *writer, uint32_t type, struct span body)
{
    writer_end_block(writer);
    writer->part.started |= type == RECORD_START;
    writer_put_record(writer, type, body);
}

/* A notice is not repeated for each of many similar parts. Damage is always announced. */
static void announce(struct writer *writer, struct finding finding)
{
    if (finding.severity == SEVERITY_NOTICE) {
        struct finding once = finding;

        once.count = 1;
        findings_merge(&writer->notices, &once);

        const uint64_t parts = findings_count(&writer->notices, finding.key.data);

        if (parts == NOTICES_SHOWN + 1)
            diag_warn("more inputs have %s; -v names each", finding.what.data);
        if (parts > NOTICES_SHOWN)
            finding.severity = SEVERITY_NOTE;
    }
    finding_announce(&finding, writer->findings.subject);
}

void writer_report_findings(struct writer *writer)
{
    struct output *body = &writer->record;

    if (findings_count(&writer->findings, FINDING_CUT_FILE.key) > 0)
        diag_cut_input();
    for (size_t i = 0; i < writer->findings.list.count; i++) {
        const struct finding *finding = &writer->findings.list.items[i];

        announce(writer, *finding);
        output_clear(body);
        output_varint(body, finding->severity);
        output_varint(body, finding->count);
        output_counted(body, finding->key);
        output_counted(body, finding->what);
        output_counted(body, finding->where);
        output_counted(body, finding->meaning);
        writer_copy(writer, RECORD_FINDING, output_contents(body));
    }
    findings_clear(&writer->findings);
    diag_enforce_strict();
}

void writer_finish(struct writer *writer)
{
    static const uint8_t done = END_DONE;

    writer_report_findings(writer);
    writer_copy(writer, RECORD_END, span_of_bytes(&done, 1));
}

void writer_next_file(struct writer *writer)
{
    if (writer->part.claimed || writer->part.used || writer->findings.list.count > 0) {
        writer_finish(writer);
        begin_part(writer);
    }
}

void writer_next_part(struct writer *writer)
{
    writer_next_file(writer);
    writer->part.claimed = true;
}

void writer_free(struct writer *writer)
{
    if (!writer)
        return;
    output_free(&writer->record);
    output_free(&writer->block);
    output_free(&writer->block_extras);
    array_free(&writer->shapes);
    array_free(&writer->field_kinds);
    findings_clear(&writer->findings);
    findings_clear(&writer->notices);
    free(writer);
}
