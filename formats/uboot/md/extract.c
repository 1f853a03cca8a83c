#include "formats/uboot/md/extract.h"

#include <unistd.h>

#include "common/base/diag.h"
#include "common/io/scratch.h"
#include "formats/uboot/md/row.h"

enum {
    ADDRESSES_SHOWN = 8
};

static const struct finding_kind LOST_ROWS = {
    "lost_rows", SEVERITY_DAMAGE, "missing or garbled md rows",
    "the records that they touch were dropped; run md on those addresses again and add its "
    "output to the log"};

struct extraction {
    struct image *image;
    const struct dumped_trace *trace;
    struct output file;
    ARRAY(struct byte_range) gaps; /* offsets in the file */
    uint64_t first_calls;          /* the offset of that chunk, or UINT64_MAX */
    uint64_t lost_rows;
    uint64_t row_end; /* of the last lost row */
    uint64_t places;  /* where rows are lost */
    struct output addresses;
};

/* Counts the rows that the bytes from `start` up to `end` would have been in. */
static void lose_bytes(struct extraction *extraction, uint64_t start, uint64_t end)
{
    if (end <= extraction->row_end)
        return;
    if (start > extraction->row_end || extraction->places == 0) {
        if (extraction->places < ADDRESSES_SHOWN)
            output_format(&extraction->addresses, "%s0x%08" PRIx64,
                          extraction->places > 0 ? ", " : "", start);
        else if (extraction->places == ADDRESSES_SHOWN)
            output_text(&extraction->addresses, " and more");
        extraction->places++;
        extraction->row_end = start;
    }

    const uint64_t rows = (end - extraction->row_end - 1) / ROW_SIZE + 1;

    extraction->lost_rows += rows;
    extraction->row_end += rows * ROW_SIZE;
}

static void add_gap(struct extraction *extraction, uint64_t start, uint64_t end)
{
    if (extraction->gaps.count > 0 && array_last(&extraction->gaps)->end == start)
        array_last(&extraction->gaps)->end = end;
    else
        array_push(&extraction->gaps, (struct byte_range){start, end});
}

/* A partly lost record is zeroed whole, since the reader's look-ahead does not check for gaps. */
static void copy_record(struct extraction *extraction, uint64_t address, size_t size,
                        bool opens_list)
{
    const struct dumped_trace *trace = extraction->trace;
    uint8_t record[UBOOT_CALL_SIZE];

    if (image_read(extraction->image, address, trace->layout->big_endian, record, size) < size) {
        for (uint64_t at = address; at < address + size; at++)
            if (!image_get(extraction->image, at).known)
                lose_bytes(extraction, at, at + 1);
        add_gap(extraction, address - trace->start, address - trace->start + size);
        memset(record, 0, size);
        if (opens_list)
            search_fill_list_opening(record, trace->layout->big_endian);
    }
    output_span(&extraction->file, span_of_bytes(record, size));
}

static void copy_chunks(struct extraction *extraction)
{
    const struct dumped_trace *trace = extraction->trace;
    const struct uboot_layout *layout = trace->layout;
    struct uboot_chunk chunk;
    uint64_t at = trace->start;

    while (at < trace->end && search_chunk(extraction->image, trace, at, &chunk)) {
        const size_t size = record_size_of(&chunk);
        uint8_t header[UBOOT_CURRENT_HEADER_SIZE];

        if (chunk.type == UBOOT_CALLS)
            extraction->first_calls = min_u64(extraction->first_calls, at - trace->start);
        image_read(extraction->image, at, layout->big_endian, header, layout->header_size);
        output_span(&extraction->file, span_of_bytes(header, layout->header_size));
        at += layout->header_size;
        for (uint64_t i = 0; i < chunk.count && at < trace->region_end; i++, at += size)
            copy_record(extraction, at, size, i == 0 && chunk.type == UBOOT_FUNCTION_LIST);
    }
    if (at < trace->end) {
        lose_bytes(extraction, at, trace->end);
        add_gap(extraction, at - trace->start, UINT64_MAX);
    }
}

/* A garbled digit can put a function list out of order; the calls can still be read. */
static void skip_garbled_list(const struct extraction *extraction, struct input *in,
                              struct writer *writer)
{
    if (uboot_detect_layout(in))
        return;
    if (extraction->first_calls == UINT64_MAX)
        fail("%s: the function list at 0x%08" PRIx64 " is garbled; run md on it again", in->name,
             extraction->trace->start);
    findings_add(&writer->findings, &FINDING_GARBLED_RECORDS, 1,
                 "the function list at 0x%08" PRIx64, extraction->trace->start);
    input_seek(in, extraction->first_calls);
}

void extract_trace(struct image *image, const struct dumped_trace *trace, const char *name,
                   struct writer *writer, const struct read_options *options)
{
    struct extraction extraction = {
        .image = image,
        .trace = trace,
        .file = scratch_open(),
        .first_calls = UINT64_MAX,
    };

    copy_chunks(&extraction);

    struct input *in = input_from_descriptor(scratch_rewind(&extraction.file), name);

    if (trace->end > trace->region_end)
        diag_cut_input();
    writer_next_part(writer);
    writer_fact(writer, "capture", "console log, md dump at 0x%08" PRIx64, trace->start);
    findings_add(&writer->findings, &LOST_ROWS, extraction.lost_rows, "at %.*s%s",
                 SPAN_ARGS(output_contents(&extraction.addresses)),
                 trace->end > trace->region_end ? "; the dump is cut short" : "");
    skip_garbled_list(&extraction, in, writer);
    uboot_read_with_gaps(in, writer, options,
                         (struct uboot_gaps){extraction.gaps.items, extraction.gaps.count});
    input_close(in);
    array_free(&extraction.gaps);
    output_free(&extraction.addresses);
}
