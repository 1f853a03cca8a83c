/* The header of a perf.data, and the sections that it points to. */
#include "formats/perf/data/read.h"

#include <unistd.h>

#include "common/base/cursor.h"
#include "common/base/diag.h"
#include "formats/perf/data/file.h"
#include "formats/perf/data/recognise.h"
#include "formats/perf/data/walk.h"

enum {
    PIPE_HEADER_SIZE = 16,
    HEADER_SIZE_WITHOUT_FEATURES = 72,
    HEADER_SIZE = 104,
    SECTION_SIZE = 16,
    FEATURE_BITS = 256,
    FEATURE_HOSTNAME = 3,
    ATTR_SIZE_LEAST = 48,
    EARLY_ATTRS_MAX = 1 << 20,  /* the offset up to which they are looked at with the header */
    COPY_MARGIN_SIZE = 1 << 20, /* past the last section, for ids and for a joined recording */
};

static const struct finding_kind UNFINISHED = {
    "unfinished_recordings", SEVERITY_DAMAGE, "recordings that perf did not finish",
    "it was killed or is still running; the samples that reached the file were kept"};

static const struct finding_kind JOINED = {
    "joined_recordings", SEVERITY_DAMAGE, "files that have another perf.data after their own end",
    "only the first recording was read; name each file by itself"};

struct perf_section {
    uint64_t offset;
    uint64_t size;
};

struct perf_file_header {
    uint64_t entry_size; /* of an attr and the section of its ids */
    struct perf_section attrs, data, old_names;
    uint8_t features[FEATURE_BITS / 8];
};

static struct perf_section take_section(struct cursor *cursor)
{
    const uint64_t offset = cursor_u64(cursor);

    return (struct perf_section){offset, cursor_u64(cursor)};
}

static bool is_inside(const struct input *in, struct perf_section section)
{
    return section.offset <= in->size && section.size <= in->size - section.offset &&
           section.size <= DESCRIPTION_MAX;
}

/* Replaces the contents of `bytes`. False if the section is not inside the file. */
static bool load(const struct input *in, struct perf_section section, struct output *bytes)
{
    output_clear(bytes);
    if (!is_inside(in, section))
        return false;
    bytes->used = input_read_at(in, section.offset, output_reserve(bytes, (size_t)section.size),
                                (size_t)section.size);
    return bytes->used == section.size;
}

static void read_attrs(struct perf_file *file, const struct input *in,
                       const struct perf_file_header *header)
{
    struct output attrs = {0};
    struct output ids = {0};
    uint64_t id_bytes = 0;

    if (!load(in, header->attrs, &attrs))
        fail("%s: offset 16: the header puts %" PRIu64 " bytes of events, %" PRIu64
             " each, at offset %" PRIu64 " of %" PRIu64 "; the file is cut or damaged",
             in->name, header->attrs.size, header->entry_size, header->attrs.offset, in->size);
    for (struct cursor all = cursor_over(output_contents(&attrs), file->big_endian);
         all.left >= header->entry_size;) {
        const uint32_t event = perf_events_add(
            &file->session->events, cursor_bytes(&all, header->entry_size - SECTION_SIZE));
        const struct perf_section section = take_section(&all);

        /* The sum is bounded, since a damaged file can have every event point at all of it. */
        if (section.size <= in->size - id_bytes && load(in, section, &ids)) {
            id_bytes += section.size;
            perf_read_ids(file, event, output_contents(&ids));
        } else {
            findings_add(&file->writer->findings, &DAMAGED_DESCRIPTIONS, 1,
                         "first an event's ids, at offset %" PRIu64, section.offset);
        }
    }
    if (load(in, header->old_names, &ids))
        perf_read_old_names(file, output_contents(&ids));
    output_free(&attrs);
    output_free(&ids);
}

/* The bits are in the writer's longs, whose size the file does not state. */
static bool has_feature(const struct perf_file_header *header, bool big_endian, unsigned bit)
{
    const bool narrow = !(header->features[7] >> FEATURE_HOSTNAME & 1) &&
                        (header->features[3] >> FEATURE_HOSTNAME & 1);
    const unsigned reversal = narrow ? 3 : 7;

    return header->features[big_endian ? bit / 8 ^ reversal : bit / 8] >> bit % 8 & 1;
}

/* Returns where the last of them ends. */
static uint64_t read_features(struct perf_file *file, const struct input *in,
                              const struct perf_file_header *header)
{
    struct perf_section entry = {header->data.offset + header->data.size, SECTION_SIZE};
    uint64_t end = entry.offset;
    struct output bytes = {0};

    for (unsigned feature = 0; feature < FEATURE_BITS; feature++) {
        if (!has_feature(header, file->big_endian, feature))
            continue;

        const bool listed = load(in, entry, &bytes);
        struct cursor cursor = cursor_over(output_contents(&bytes), file->big_endian);
        const struct perf_section section = take_section(&cursor);

        if (perf_feature_is_used(feature) && listed && load(in, section, &bytes))
            perf_read_feature(file, feature, output_contents(&bytes), section.offset);
        else if (perf_feature_is_used(feature))
            findings_add(&file->writer->findings, &DAMAGED_DESCRIPTIONS, 1,
                         "first a section beyond the end or over 64 MiB, listed at offset %" PRIu64,
                         entry.offset);
        entry.offset += SECTION_SIZE;
        end = max_u64(end, add_saturating(section.offset, section.size));
    }
    output_free(&bytes);
    return end;
}

static void notice_joined(const struct perf_file *file, const struct input *in, uint64_t end)
{
    char magic[PERF_MAGIC_SIZE];

    if (perf_recognise((struct span){magic, input_read_at(in, end, magic, sizeof magic)}))
        findings_add(&file->writer->findings, &JOINED, 1, "at offset %" PRIu64, end);
}

/*
 * perf fills in the size of the data when it ends. If it is 0, what follows is either the table of
 * features (an empty recording) or records (an unfinished one). The table starts with an offset
 * within the file; a record's header, read as an offset, lies outside it.
 */
static bool is_unfinished(const struct perf_file *file, const struct input *in,
                          const struct perf_file_header *header)
{
    uint8_t word[8];

    return header->data.size == 0 &&
           input_read_at(in, header->data.offset, word, sizeof word) == sizeof word &&
           (load_u64(word, file->big_endian) > in->size ||
            load_u64(word, file->big_endian) <= header->data.offset);
}

static bool has_blank_attr(struct input *in, const struct perf_file_header *header)
{
    static const char zeros[ATTR_SIZE_LEAST];

    if (header->attrs.offset > EARLY_ATTRS_MAX)
        return false;

    const size_t end = (size_t)header->attrs.offset + sizeof zeros;

    return input_fill(in, end) >= end &&
           memcmp(input_data(in) + header->attrs.offset, zeros, sizeof zeros) == 0;
}

/* Validates what it can before a pipe is copied to a scratch file. */
static struct perf_file_header read_header(const struct perf_file *file, struct input *in,
                                           uint64_t header_size)
{
    struct perf_file_header header = {0};
    struct cursor cursor = cursor_over(input_peek(in, HEADER_SIZE), file->big_endian);

    cursor_skip(&cursor, PIPE_HEADER_SIZE);
    header.entry_size = cursor_u64(&cursor);
    header.attrs = take_section(&cursor);
    header.data = take_section(&cursor);
    header.old_names = take_section(&cursor);
    for (size_t i = 0; header_size >= HEADER_SIZE && i < sizeof header.features; i++)
        header.features[i] = cursor_u8(&cursor);
    if (cursor.overrun)
        fail("%s: offset %" PRIu64 ": the file ends inside its header", in->name,
             (uint64_t)input_fill(in, HEADER_SIZE));
    if (header.entry_size < ATTR_SIZE_LEAST + SECTION_SIZE || header.attrs.size < header.entry_size)
        fail("%s: offset 16: the header gives %" PRIu64 " bytes of events, %" PRIu64
             " each; the file is damaged",
             in->name, header.attrs.size, header.entry_size);
    if (header.attrs.size > DESCRIPTION_MAX ||
        header.attrs.size / header.entry_size > PERF_EVENTS_MAX)
        fail("%s: offset 16: the header gives %" PRIu64 " bytes of events, %" PRIu64
             " each; the limit is %d events, in %d MiB",
             in->name, header.attrs.size, header.entry_size, PERF_EVENTS_MAX,
             DESCRIPTION_MAX >> 20);
    if (header.attrs.offset < HEADER_SIZE_WITHOUT_FEATURES)
        fail("%s: offset 24: the header puts the events inside itself; the file is damaged",
             in->name);
    if (has_blank_attr(in, &header))
        fail("%s: offset %" PRIu64 ": found zeros in place of the events; the file is damaged",
             in->name, header.attrs.offset);
    return header;
}

/* Moves on to `offset`. False if that is behind, or so far ahead that it is taken for damage. */
static bool advance_to(struct input *in, uint64_t offset)
{
    const uint64_t distance = offset - input_offset(in);

    return distance <= INPUT_PADDING_MAX && input_discard(in, distance) == distance;
}

/* From the table of features, which is next in the input. */
static uint64_t end_of_features(const struct perf_file *file, struct input *in,
                                const struct perf_file_header *header)
{
    struct cursor table =
        cursor_over(input_peek(in, (size_t)FEATURE_BITS * SECTION_SIZE), file->big_endian);
    uint64_t end = 0;

    for (unsigned feature = 0; feature < FEATURE_BITS; feature++) {
        if (!has_feature(header, file->big_endian, feature))
            continue;

        const struct perf_section section = take_section(&table);
        const uint64_t section_end = add_saturating(section.offset, section.size);

        if (section_end <= input_offset(in) + INPUT_PADDING_MAX)
            end = max_u64(end, section_end);
    }
    return end;
}

/* Copies only what the header accounts for, so that a pipe without an end does not fill TMPDIR. */
static void copy_pipe(const struct perf_file *file, struct input *in,
                      const struct perf_file_header *header)
{
    const uint64_t end = add_saturating(header->data.offset, header->data.size);
    struct record_walk walk = {in, file->big_endian, .end = header->data.size ? end : UINT64_MAX};

    input_begin_copy(in);
    if (advance_to(in, header->data.offset)) {
        const uint64_t features = header->data.size ? 0 : end_of_features(file, in, header);

        do
            record_walk_skip_to_loss(&walk);
        while (record_walk_next(&walk) == STEP_RECORD &&
               input_discard(in, walk.payload) == walk.payload);
        advance_to(in, advance_to(in, end) ? end_of_features(file, in, header) : features);
    }
    advance_to(in, add_saturating(header->attrs.offset, header->attrs.size));
    input_discard(in, COPY_MARGIN_SIZE);
    input_end_copy(in);
}

static void read_sections(struct perf_file *file, struct input *in, uint64_t header_size)
{
    const struct perf_file_header header = read_header(file, in, header_size);

    if (!in->seekable)
        copy_pipe(file, in, &header);
    read_attrs(file, in, &header);
    file->unfinished = is_unfinished(file, in, &header);

    const uint64_t start = min_u64(header.data.offset, in->size);
    const bool whole = start == header.data.offset && header.data.size <= in->size - start;

    if (file->unfinished)
        findings_add(&file->writer->findings, &UNFINISHED, 1, NULL);
    else if (whole && (header.data.size > 0 || start < in->size))
        notice_joined(file, in, read_features(file, in, &header));
    input_seek(in, start);
    if (file->unfinished)
        perf_read_records(file, in, UINT64_MAX);
    else
        perf_read_records(file, in, whole ? start + header.data.size : UINT64_MAX - 1);
}

static void read_file(struct input *in, struct writer *writer, const struct read_options *options)
{
    (void)options;
    if (!perf_recognise(input_peek(in, PERF_MAGIC_SIZE)))
        fail("%s: found %s at offset 0, not the magic number of a perf.data", in->name,
             describe_content(in));
    if (input_fill(in, PIPE_HEADER_SIZE) < PIPE_HEADER_SIZE)
        fail("%s: offset %d: the file ends inside its header", in->name, PERF_MAGIC_SIZE);

    /*
     * The first version's magic number is the same in both byte orders; the header's size is not.
     */
    const bool big_endian = load_u64(input_data(in) + PERF_MAGIC_SIZE, false) > UINT32_MAX;
    const uint64_t header_size = load_u64(input_data(in) + PERF_MAGIC_SIZE, big_endian);
    const bool piped = header_size == PIPE_HEADER_SIZE;

    if (!piped && (header_size < HEADER_SIZE_WITHOUT_FEATURES || header_size > UINT16_MAX))
        fail("%s: offset %d: a header of %" PRIu64 " bytes; the file is damaged", in->name,
             PERF_MAGIC_SIZE, header_size);

    struct perf_file file = {in->name, writer, perf_session_new(writer, big_endian),
                             .big_endian = big_endian};

    file.session->queue.lasting = input_map(in);
    output_set_lasting(writer->out, file.session->queue.lasting);
    writer_fact(writer, "source", "perf recording");
    writer_fact(writer, "format", "perf");
    writer_fact(writer, "layout", "%s mode, %s-endian", piped ? "pipe" : "file",
                big_endian ? "big" : "little");
    if (piped) {
        input_skip(in, PIPE_HEADER_SIZE);
        perf_read_records(&file, in, UINT64_MAX);
    } else {
        read_sections(&file, in, header_size);
    }
    output_free(&file.split);
    perf_session_finish(file.session);
    output_set_lasting(writer->out, (struct span){0});
}

void perf_refuse_directory(const char *path)
{
    char *first_thread = format_string("%s/data.0", path);

    if (access(first_thread, F_OK) == 0)
        fail("%s: is the directory that 'perf record --threads' writes, which is not supported; "
             "record without --threads",
             path);
    free(first_thread);
}

const struct reader PERF_READER = {"perf", CONTENT_PERF, read_file};
