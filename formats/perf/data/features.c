/*
 * The feature sections: events' names, build-ids, tracepoint formats, and the machine.
 */
#include "common/base/cursor.h"
#include "common/base/diag.h"
#include "formats/perf/data/file.h"

enum {
    FEATURE_TRACING_DATA = 1,
    FEATURE_BUILD_ID = 2,
    FEATURE_HOSTNAME = 3,
    FEATURE_OS_RELEASE = 4,
    FEATURE_VERSION = 5,
    FEATURE_ARCH = 6,
    FEATURE_CPU_COUNTS = 7,
    FEATURE_COMMAND_LINE = 11,
    FEATURE_EVENT_DESC = 12,
    FEATURE_SAMPLE_TIMES = 21,
    FEATURE_DIRECTORY = 24,
    /* simpleperf's */
    FEATURE_SYMBOLS = 128,
    FEATURE_META_INFO = 129,
    FEATURE_PROTOBUF_SYMBOLS = 132,

    BUILD_ID_FIELD_SIZE = 24,
    OLD_NAME_SIZE = 64,
};

const struct finding_kind DAMAGED_DESCRIPTIONS = {
    "damaged_descriptions", SEVERITY_DAMAGE, "damaged or missing parts of the file's header",
    "the samples were kept, but names of events, their fields or build-ids may be missing"};

static void note_damage(const struct perf_file *file, const char *what, uint64_t offset)
{
    findings_add(&file->writer->findings, &DAMAGED_DESCRIPTIONS, 1, "first %s, at offset %" PRIu64,
                 what, offset);
}

static struct span take_string(struct cursor *cursor)
{
    return span_until_nul(cursor_bytes(cursor, cursor_u32(cursor)));
}

void perf_read_ids(struct perf_file *file, uint32_t event, struct span ids)
{
    for (struct cursor cursor = cursor_over(ids, file->big_endian);
         cursor.left >= sizeof(uint64_t);)
        perf_events_add_id(&file->session->events, event, cursor_u64(&cursor));
}

static void read_event_names(struct perf_file *file, struct cursor *cursor)
{
    struct perf_events *events = &file->session->events;
    const uint32_t count = cursor_u32(cursor);
    const uint32_t attr_size = cursor_u32(cursor);

    for (uint32_t i = 0; i < count && !cursor->overrun; i++) {
        cursor_skip(cursor, attr_size);

        const uint32_t id_count = cursor_u32(cursor);
        const struct span name = take_string(cursor);
        struct cursor ids =
            cursor_over(cursor_bytes(cursor, id_count * (uint64_t)8), file->big_endian);
        const struct span all_ids = span_of_bytes(ids.at, ids.left);
        const uint32_t known = id_count > 0 ? map_get(&events->by_id, cursor_u64(&ids)) : NONE;

        if (!cursor->overrun)
            perf_events_set_name(events, known != NONE ? known : i, name);
        if (known == NONE && i < events->list.count)
            perf_read_ids(file, i, all_ids);
    }
}

void perf_read_old_names(struct perf_file *file, struct span bytes)
{
    for (struct cursor cursor = cursor_over(bytes, file->big_endian);
         cursor.left > sizeof(uint64_t);) {
        const uint64_t config = cursor_u64(&cursor);
        const struct span name = cursor_bytes(&cursor, min_u64(cursor.left, OLD_NAME_SIZE));

        perf_events_add_old_name(&file->session->events, config, span_until_nul(name));
    }
}

void perf_read_build_ids(struct perf_file *file, struct span records, uint64_t offset)
{
    for (struct cursor all = cursor_over(records, file->big_endian); all.left > 0;) {
        cursor_u32(&all);

        const uint16_t misc = cursor_u16(&all);
        const uint16_t size = cursor_u16(&all);
        struct cursor body =
            cursor_over(cursor_bytes(&all, (uint64_t)size - PERF_HEADER_SIZE), file->big_endian);

        cursor_u32(&body);

        struct span id = cursor_bytes(&body, BUILD_ID_FIELD_SIZE);
        const struct span path = span_until_nul(cursor_bytes(&body, body.left));

        if (body.overrun) {
            note_damage(file, "the build-ids", offset);
            return;
        }
        id.length = misc & MISC_BUILD_ID_SIZE
                        ? (size_t)min_u64((uint8_t)id.data[BUILD_ID_SIZE], BUILD_ID_SIZE)
                        : BUILD_ID_SIZE;
        if ((misc & MISC_MODE_MASK) < MISC_OTHER)
            memory_map_set_build_id(&file->session->map, path, id);
    }
}

void perf_read_tracing_data(struct perf_file *file, struct span bytes, uint64_t offset)
{
    struct perf_events *events = &file->session->events;

    if (!events->formats)
        events->formats = event_formats_from_tracing_data(bytes);
    if (!events->formats)
        note_damage(file, "the formats of tracepoints", offset);
}

struct span perf_peek_description(const struct perf_file *file, struct input *in, uint64_t size,
                                  uint64_t before)
{
    if (size > DESCRIPTION_MAX - before)
        fail("%s: offset %" PRIu64 ": a description of more than %d MiB, which is the limit",
             file->name, input_offset(in), DESCRIPTION_MAX >> 20);
    return input_peek(in, (size_t)size);
}

/* Versions of perf differ in which of the two counts comes first. */
static void read_cpu_counts(struct perf_file *file, struct cursor *cursor)
{
    const uint32_t first = cursor_u32(cursor);

    file->session->unobserved.online_cpus = (uint32_t)min_u64(first, cursor_u32(cursor));
}

static void read_command_line(struct perf_file *file, struct cursor *cursor)
{
    for (uint32_t left = cursor_u32(cursor); left > 0 && !cursor->overrun; left--)
        file->session->unobserved.per_thread |= span_is(take_string(cursor), "--per-thread");
}

bool perf_feature_is_used(uint64_t feature)
{
    return (feature >= FEATURE_TRACING_DATA && feature <= FEATURE_CPU_COUNTS) ||
           feature == FEATURE_COMMAND_LINE || feature == FEATURE_EVENT_DESC ||
           feature == FEATURE_SAMPLE_TIMES || feature == FEATURE_DIRECTORY ||
           feature == FEATURE_SYMBOLS || feature == FEATURE_META_INFO ||
           feature == FEATURE_PROTOBUF_SYMBOLS;
}

void perf_read_feature(struct perf_file *file, uint64_t feature, struct span bytes, uint64_t offset)
{
    static const char *const facts[] = {"hostname", "os_release", "perf_version", "arch"};
    struct cursor cursor = cursor_over(bytes, file->big_endian);

    if (feature == FEATURE_DIRECTORY)
        fail("%s: is one file of a 'perf record --threads' directory, which is not supported; "
             "record without --threads",
             file->name);
    if (bytes.length == 0)
        return;
    if (feature == FEATURE_TRACING_DATA) {
        perf_read_tracing_data(file, bytes, offset);
    } else if (feature == FEATURE_BUILD_ID) {
        perf_read_build_ids(file, bytes, offset);
    } else if (feature == FEATURE_EVENT_DESC) {
        read_event_names(file, &cursor);
    } else if (feature == FEATURE_CPU_COUNTS) {
        read_cpu_counts(file, &cursor);
    } else if (feature == FEATURE_COMMAND_LINE) {
        read_command_line(file, &cursor);
    } else if (feature == FEATURE_SAMPLE_TIMES) {
        cursor_u64(&cursor);

        const uint64_t last = cursor_u64(&cursor);

        file->session->last_sample = last < OFF_CPU_TIME ? last : 0;
    } else if (feature == FEATURE_META_INFO) {
        simpleperf_read_meta_info(file, &cursor);
    } else if (feature == FEATURE_SYMBOLS || feature == FEATURE_PROTOBUF_SYMBOLS) {
        if (!file_symbols_read(&file->session->chains.symbols, cursor, feature != FEATURE_SYMBOLS))
            note_damage(file, "the symbols", offset);
    } else if (feature >= FEATURE_HOSTNAME && feature <= FEATURE_ARCH) {
        const struct span text = take_string(&cursor);

        writer_fact(file->writer, facts[feature - FEATURE_HOSTNAME], "%.*s", SPAN_ARGS(text));
        if (feature == FEATURE_ARCH)
            file->session->family = elf_family_named(text);
    }
    if (cursor.overrun)
        note_damage(file, "a description of the machine or the events", offset);
}
