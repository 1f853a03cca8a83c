/* Version 7: sections in any order, which a chain of option sections points to. */
#include "common/base/diag.h"
#include "common/io/failure.h"
#include "formats/ftrace/dat.h"
#include "formats/ftrace/read/options.h"
#include "formats/ftrace/read/recover_cpus.h"
#include "formats/ftrace/read/unpack.h"

enum {
    SECTION_HEADER_SIZE = 16,
    SECTION_COMPRESSED = 1,
    /* trace-cmd writes two, and one for each instance. This ends a chain that loops. */
    OPTION_SECTIONS_MAX = 4096,
};

static const struct finding_kind DAMAGED_SECTIONS = {
    "damaged_descriptions", SEVERITY_DAMAGE, "damaged or missing parts of the file's header",
    "the events were kept, but names of tasks or functions may be missing"};

struct dat_section {
    uint32_t id; /* that of the option that points to it; NONE if it is not in the file */
    bool compressed;
    struct dat_extent body;
};

struct dat_directory {
    struct dat_file *file;
    uint64_t offsets[DAT_OPTION_CMDLINES + 1]; /* of sections, by id; 0 if unknown */
    uint64_t options_size;
    bool has_latency_text;
    struct output bytes;
};

static struct dat_section section_at(const struct dat_file *file, uint64_t offset)
{
    uint8_t header[SECTION_HEADER_SIZE];

    if (offset == 0 || input_read_at(file->in, offset, header, sizeof header) < sizeof header)
        return (struct dat_section){.id = NONE};
    return (struct dat_section){
        load_u16(header, file->big_endian),
        (load_u16(header + 2, file->big_endian) & SECTION_COMPRESSED) != 0,
        {offset + sizeof header, load_u64(header + 8, file->big_endian)},
    };
}

/* The cursor has `overrun` set unless all of the section is there. */
static struct cursor load_section(const struct dat_file *file, uint64_t offset, uint32_t id,
                                  struct output *bytes)
{
    const struct dat_section section = section_at(file, offset);
    struct cursor cursor = {.overrun = true};

    if (section.id != id || section.body.size > file->in->size - section.body.offset)
        return cursor;
    if (!section.compressed) {
        dat_check_size(file, id, section.body.size);
        return dat_load(file, section.body, bytes);
    }
    if (dat_unpack_section(file, section.body.offset, id, bytes))
        cursor = cursor_over(output_contents(bytes), file->big_endian);
    return cursor;
}

/* The section holds one text, after its size. */
struct span dat_load_text_7(const struct dat_file *file, uint64_t offset, uint32_t id,
                            struct output *bytes)
{
    const size_t size_of_size = id == DAT_OPTION_CMDLINES ? 8 : 4;
    struct cursor cursor = load_section(file, offset, id, bytes);
    const struct span text = cursor_bytes(&cursor, cursor_sized(&cursor, size_of_size));

    if (cursor.overrun && offset != 0)
        findings_add(file->findings, &DAMAGED_SECTIONS, 1, "first at offset %" PRIu64, offset);
    return text;
}

static void take_instance(struct dat_file *file, struct cursor *body)
{
    const struct dat_section section = section_at(file, cursor_u64(body));
    struct dat_instance instance = {.compressed = section.id == DAT_OPTION_BUFFER
                                                      ? section.compressed
                                                      : file->compression != DAT_UNCOMPRESSED};

    instance.name = pool_copy(&file->texts, cursor_string(body));
    instance.clock = pool_copy(&file->texts, cursor_string(body));
    instance.page_size = cursor_u32(body);
    for (uint32_t left = cursor_u32(body); left > 0 && !body->overrun; left--) {
        struct dat_cpu cpu = {.number = cursor_u32(body)};

        cpu.data.offset = cursor_u64(body);
        cpu.data.size = cursor_u64(body);
        if (cpu.data.size > 0)
            array_push(&instance.cpus, cpu);
    }
    dat_add_instance(file, &instance);
    dat_check_cpu_count(file, instance.cpus.count);
}

/* Moves `offset` on to the next section of options, or 0. False if this one is not whole. */
static bool take_options(struct dat_directory *directory, uint64_t *offset)
{
    struct dat_file *file = directory->file;
    struct cursor options = load_section(file, *offset, DAT_OPTION_DONE, &directory->bytes);

    directory->options_size += options.left;
    dat_check_size(file, DAT_OPTION_DONE, directory->options_size);
    for (;;) {
        const uint32_t id = cursor_u16(&options);
        const struct span bytes = cursor_bytes(&options, cursor_u32(&options));
        struct cursor body = cursor_over(bytes, file->big_endian);

        if (options.overrun)
            return false;
        if (id == DAT_OPTION_DONE) {
            *offset = cursor_u64(&body);
            return true;
        }
        if (id == DAT_OPTION_BUFFER)
            take_instance(file, &body);
        else if (id == DAT_OPTION_BUFFER_TEXT)
            directory->has_latency_text = true;
        else if (id >= DAT_OPTION_HEADER_INFO && id <= DAT_OPTION_CMDLINES)
            directory->offsets[id] = cursor_u64(&body);
        else
            dat_take_option(file, id, bytes);
        if (body.overrun)
            dat_refuse_header(file, "options", *offset);
    }
}

/* False if the chain breaks off. */
static bool follow_options(struct dat_directory *directory, uint64_t offset)
{
    struct map seen = {0};
    bool whole = offset != 0;

    while (whole && offset != 0) {
        whole = map_get(&seen, offset) == NONE && seen.count < OPTION_SECTIONS_MAX;
        map_put(&seen, offset, 0);
        whole = whole && take_options(directory, &offset);
    }
    map_free(&seen);
    return whole;
}

/* Finds sections without the options, up to the first that holds pages, which it returns. */
static struct dat_section walk_sections(struct dat_directory *directory, uint64_t offset)
{
    for (;;) {
        const struct dat_section section = section_at(directory->file, offset);

        if (section.id == DAT_OPTION_BUFFER || section.id > DAT_OPTION_CMDLINES ||
            section.body.size == 0 || section.body.size > directory->file->in->size)
            return section;
        if (directory->offsets[section.id] == 0)
            directory->offsets[section.id] = offset;
        offset = section.body.offset + section.body.size;
    }
}

static void take_formats(struct dat_directory *directory, uint32_t id,
                         void (*take)(struct cursor *, struct event_formats *))
{
    const uint64_t offset = directory->offsets[id];
    struct cursor cursor = load_section(directory->file, offset, id, &directory->bytes);

    take(&cursor, directory->file->formats);
    if (cursor.overrun && offset != 0)
        dat_refuse_header(directory->file, "event formats", offset);
}

static void take_descriptions(struct dat_directory *directory)
{
    struct dat_file *file = directory->file;
    const uint64_t *offsets = directory->offsets;
    struct cursor headers = load_section(file, offsets[DAT_OPTION_HEADER_INFO],
                                         DAT_OPTION_HEADER_INFO, &directory->bytes);

    file->layout = dat_take_headers(&headers);
    if (headers.overrun)
        dat_refuse_header(file, "description of pages", offsets[DAT_OPTION_HEADER_INFO]);
    file->formats = event_formats_new(file->big_endian);
    take_formats(directory, DAT_OPTION_FTRACE_EVENTS, dat_take_ftrace_formats);
    take_formats(directory, DAT_OPTION_EVENT_FORMATS, dat_take_event_systems);
    file->kallsyms.offset = offsets[DAT_OPTION_KALLSYMS];
    file->printk.offset = offsets[DAT_OPTION_PRINTK];
    file->cmdlines =
        pool_copy(&file->texts, dat_load_text_7(file, offsets[DAT_OPTION_CMDLINES],
                                                DAT_OPTION_CMDLINES, &directory->bytes));
}

/* Returns the offset of the first options, and moves `offset` on to the first section. */
static uint64_t take_compression(struct dat_directory *directory, uint64_t *offset)
{
    struct dat_file *file = directory->file;
    struct cursor cursor = dat_load(file, (struct dat_extent){*offset, 512}, &directory->bytes);
    const struct span name = cursor_string(&cursor);

    cursor_string(&cursor); /* the version of the library */

    const uint64_t options = cursor_u64(&cursor);

    if (cursor.overrun || name.length == 0)
        dat_refuse_header(file, "header", *offset);
    if (span_is(name, "zstd"))
        file->compression = DAT_ZSTD;
    else if (span_is(name, "zlib"))
        file->compression = DAT_ZLIB;
    else if (!span_is(name, "none"))
        fail("%s: is compressed with %.*s, and only zstd and zlib can be read; convert it with: "
             "trace-cmd convert --compression none -i %s -o plain.dat",
             file->in->name, SPAN_ARGS(name), file->in->name);
    *offset += directory->bytes.used - cursor.left;
    /* The first section describes the pages, so it is never empty. */
    cursor_skip(&cursor, SECTION_HEADER_SIZE - sizeof(uint64_t));
    if (cursor_u64(&cursor) == 0)
        dat_refuse_header(file, "header", *offset);
    failure_check_whole(file->in, FAILED_DAT);
    return options;
}

void dat_read_version_7(struct dat_file *file, uint64_t offset)
{
    struct dat_directory directory = {.file = file};
    const bool whole = follow_options(&directory, take_compression(&directory, &offset));
    struct dat_section pages = {.id = NONE};

    if (file->instances.count == 0)
        pages = walk_sections(&directory, offset);
    if (file->instances.count == 0 &&
        (directory.has_latency_text || pages.id == DAT_OPTION_BUFFER_TEXT))
        dat_refuse_latency(file);
    if (!whole && file->instances.count == 0 && pages.id != DAT_OPTION_BUFFER)
        dat_refuse_header(file, "header", offset);
    take_descriptions(&directory);
    output_free(&directory.bytes);
    if (!whole)
        findings_add(file->findings, &FINDING_CUT_FILE, 1,
                     "its options break off; it has %" PRIu64 " bytes", file->in->size);
    if (pages.id == DAT_OPTION_BUFFER)
        dat_recover_cpus(file, pages.body, pages.compressed);
    for (size_t i = 0; i < file->instances.count; i++)
        if (file->instances.items[i].cpus.count > 0)
            dat_check_page_size(file, file->instances.items[i].page_size);
}
