/* The chunks of a file, and which recording each belongs to. */
#include "formats/uboot/uboot.h"

#include "common/base/diag.h"
#include "formats/uboot/recording.h"

enum {
    /* An old release starts every recording with the same record, so two are compared. */
    OPENING_SIZE = 2 * UBOOT_CALL_SIZE
};

struct function_count {
    uint32_t function;
    uint32_t calls;
};

struct function_list {
    ARRAY(struct function_count) rows;
};

struct file {
    struct uboot_source source;
    struct recording recording;
    bool begun;
    uint8_t opening[OPENING_SIZE]; /* the recording's first records */
    size_t opening_size;
    struct function_list list; /* the recording's */
    struct function_list
        later; /* a further list: a newer count of this recording, or the next one's */
};

static void note_cut(const struct file *file, uint64_t got, uint64_t count)
{
    if (got < count &&
        !uboot_gaps_touch(file->source.gaps, input_offset(file->source.in), UBOOT_CALL_SIZE))
        findings_add(&file->source.writer->findings, &FINDING_CUT_FILE, 1,
                     "at offset %" PRIu64 ", after %" PRIu64 " of %" PRIu64 " records",
                     input_offset(file->source.in), got, count);
}

static void adopt_later_list(struct file *file)
{
    if (file->later.rows.count > 0) {
        array_free(&file->list.rows);
        file->list = file->later;
        file->later = (struct function_list){0};
    }
}

/* Returns whether the chunk was whole. */
static bool read_list(struct file *file, uint64_t count)
{
    struct input *in = file->source.in;
    const bool big_endian = file->source.layout->big_endian;
    struct function_list *list = file->list.rows.count == 0 ? &file->list : &file->later;
    uint64_t got = 0;

    list->rows.count = 0;
    for (; got < count && input_fill(in, UBOOT_COUNT_SIZE) >= UBOOT_COUNT_SIZE; got++) {
        const struct function_count row = {load_u32(input_data(in), big_endian),
                                           load_u32(input_data(in) + 4, big_endian)};

        if (row.calls > 0 &&
            !uboot_gaps_touch(file->source.gaps, input_offset(in), UBOOT_COUNT_SIZE))
            array_push(&list->rows, row);
        input_skip(in, UBOOT_COUNT_SIZE);
    }
    note_cut(file, got, count);
    return got == count;
}

static void end_recording(struct file *file)
{
    if (!file->begun)
        recording_begin(&file->recording, &file->source, 0);
    for (size_t i = 0; i < file->list.rows.count; i++)
        recording_add_count(&file->recording, file->list.rows.items[i].function,
                            file->list.rows.items[i].calls);
    file->list.rows.count = 0;
    recording_end(&file->recording);
}

/*
 * Each dump starts at the log's beginning, so one that starts the same is the same log, grown
 * longer.
 */
static bool continues_recording(const struct file *file, struct span opening)
{
    const size_t compared =
        uboot_layout_is_old(file->source.layout) ? OPENING_SIZE : UBOOT_CALL_SIZE;

    return memcmp(file->opening, opening.data,
                  (size_t)min_u64(min_u64(opening.length, file->opening_size), compared)) == 0;
}

static bool read_calls(struct file *file, const struct uboot_chunk *chunk)
{
    struct input *in = file->source.in;
    const struct span opening =
        input_peek(in, (size_t)min_u64(chunk->count * UBOOT_CALL_SIZE, OPENING_SIZE));

    if (file->begun && !continues_recording(file, opening)) {
        end_recording(file);
        writer_next_part(file->source.writer);
        file->begun = false;
        file->opening_size = 0;
    }
    if (!file->begun)
        recording_begin(&file->recording, &file->source, chunk->text_base);
    file->begun = true;
    adopt_later_list(file);
    if (opening.length > file->opening_size) {
        memcpy(file->opening, opening.data, opening.length);
        file->opening_size = opening.length;
    }

    const uint64_t repeated = min_u64(file->recording.records, chunk->count);
    uint64_t got = input_discard(in, repeated * UBOOT_CALL_SIZE) / UBOOT_CALL_SIZE;

    got += recording_read_calls(&file->recording, chunk->count - got);
    note_cut(file, got, chunk->count);
    return got == chunk->count;
}

/* Reads the chunks of one layout. Returns whether the last was whole. */
static bool read_chunks(struct uboot_source source)
{
    struct input *in = source.in;
    struct file file = {.source = source};
    struct uboot_chunk chunk;
    bool whole = true;

    if (uboot_layout_is_old(source.layout) && !source.options->has_depth_limit)
        input_make_seekable(in);
    while (whole && uboot_peek_chunk(in, source.layout, &chunk)) {
        input_skip(in, source.layout->header_size);
        whole =
            chunk.type == UBOOT_CALLS ? read_calls(&file, &chunk) : read_list(&file, chunk.count);
    }
    if (whole && uboot_header_is_cut(in, source.layout))
        findings_add(&source.writer->findings, &FINDING_CUT_FILE, 1,
                     "in the header at offset %" PRIu64, input_offset(in));
    adopt_later_list(&file);
    end_recording(&file);
    array_free(&file.list.rows);
    array_free(&file.later.rows);
    return whole;
}

void uboot_read_with_gaps(struct input *in, struct writer *writer,
                          const struct read_options *options, struct uboot_gaps gaps)
{
    struct uboot_source source = {in, writer, uboot_detect_layout(in), options, gaps};

    if (!source.layout)
        fail("%s: found %s at offset 0, not the header that U-Boot's 'trace calls' or "
             "'trace funclist' writes",
             in->name, describe_content(in));
    /* Captures of different boards may have been joined. */
    while (read_chunks(source) && (source.layout = uboot_detect_next_layout(in)))
        writer_next_part(writer);
}

static void read_file(struct input *in, struct writer *writer, const struct read_options *options)
{
    input_map(in);
    uboot_read_with_gaps(in, writer, options, (struct uboot_gaps){0});
}

const struct reader UBOOT_READER = {"uboot", CONTENT_UBOOT, read_file};
