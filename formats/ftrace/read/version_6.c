/* Version 6: one header, whose parts follow each other, and then the pages. */
#include "common/io/failure.h"
#include "formats/ftrace/dat.h"
#include "formats/ftrace/read/options.h"

enum {
    FORMATS_SIZE_GUESS = 2 << 20,
    FORMATS_SIZE_MAX = 32 << 20,
    MARK_SIZE = 10,
    CPU_ROW_SIZE = 16,
};

struct dat_header_reader {
    struct dat_file *file;
    uint64_t at;
    struct output bytes;
    uint32_t cpu_count;
    bool has_clocks;               /* each table of CPUs is followed by the name of a clock */
    ARRAY(uint64_t) table_offsets; /* by instance */
    uint64_t table_bytes;
};

static struct dat_extent skip(struct dat_header_reader *header, uint64_t size, const char *part)
{
    if (dat_size_up_to(header->file, header->at + size) < header->at + size)
        dat_refuse_header(header->file, part, header->at);
    header->at += size;
    return (struct dat_extent){header->at - size, size};
}

/* The bytes are valid until the next call. */
static struct span take(struct dat_header_reader *header, uint64_t size, const char *part)
{
    dat_load(header->file, skip(header, size, part), &header->bytes);
    return output_contents(&header->bytes);
}

static uint64_t take_number(struct dat_header_reader *header, size_t size, const char *part)
{
    struct cursor cursor = cursor_over(take(header, size, part), header->file->big_endian);

    return cursor_sized(&cursor, size);
}

/* The size of the part with this id, which must be within its limit. */
static uint64_t take_size(struct dat_header_reader *header, uint32_t id, size_t size,
                          const char *part)
{
    const uint64_t number = take_number(header, size, part);

    dat_check_size(header->file, id, number);
    return number;
}

/* The total size of the formats is not stored, so more is loaded until they fit. */
static void take_formats(struct dat_header_reader *header)
{
    struct dat_file *file = header->file;

    for (uint64_t size = FORMATS_SIZE_GUESS;; size *= 2) {
        struct cursor cursor =
            dat_load(file, (struct dat_extent){header->at, size}, &header->bytes);

        event_formats_free(file->formats);
        file->formats = event_formats_new(file->big_endian);
        file->layout = dat_take_headers(&cursor);
        dat_take_ftrace_formats(&cursor, file->formats);
        dat_take_event_systems(&cursor, file->formats);
        if (!cursor.overrun) {
            header->at += header->bytes.used - cursor.left;
            return;
        }
        if (header->bytes.used < size || size >= FORMATS_SIZE_MAX)
            dat_refuse_header(file, "event formats", header->at);
    }
}

/* A ring buffer's pages may be larger than the machine's; only header_page gives their size. */
static uint32_t ring_page_size(const struct dat_file *file)
{
    const uint32_t size = file->layout.data_offset + file->layout.data_size;

    return file->layout.data_size > 0 && (size & (size - 1)) == 0 ? size : file->page_size;
}

static void add_instance(struct dat_header_reader *header, struct span name, uint64_t table_offset)
{
    struct dat_file *file = header->file;

    dat_add_instance(file, &(struct dat_instance){.name = pool_copy(&file->texts, name),
                                                  .page_size = ring_page_size(file)});
    array_push(&header->table_offsets, table_offset);
}

static void take_options(struct dat_header_reader *header)
{
    const uint64_t start = header->at;

    for (uint32_t id; (id = (uint32_t)take_number(header, 2, "options")) != DAT_OPTION_DONE;) {
        const uint64_t size = take_number(header, 4, "options");

        dat_check_size(header->file, DAT_OPTION_DONE, header->at + size - start);

        const struct span body = take(header, size, "options");

        dat_take_option(header->file, id, body);
        header->has_clocks |= id == DAT_OPTION_TRACECLOCK;
        if (id == DAT_OPTION_BUFFER) {
            struct cursor cursor = cursor_over(body, header->file->big_endian);
            const uint64_t offset = cursor_u64(&cursor);

            add_instance(header, cursor_string(&cursor), offset);
        }
    }
}

static void take_clock(struct dat_header_reader *header, struct dat_instance *instance,
                       uint64_t offset)
{
    struct cursor cursor = dat_load(header->file, (struct dat_extent){offset, 512}, &header->bytes);

    instance->clock = dat_chosen_clock(header->file, cursor_bytes(&cursor, cursor_u64(&cursor)));
}

/* False if the table is not there. */
static bool take_cpus(struct dat_header_reader *header, struct dat_instance *instance,
                      uint64_t offset)
{
    const uint64_t size = MARK_SIZE + (uint64_t)header->cpu_count * CPU_ROW_SIZE;

    header->table_bytes += size;
    if (header->table_bytes > header->file->in->size)
        return false;

    struct cursor table = dat_load(header->file, (struct dat_extent){offset, size}, &header->bytes);

    if (table.left < size || !span_is(cursor_string(&table), "flyrecord"))
        return false;
    for (uint32_t number = 0; number < header->cpu_count; number++) {
        struct dat_cpu cpu = {.number = number};

        cpu.data.offset = cursor_u64(&table);
        cpu.data.size = cursor_u64(&table);
        if (cpu.data.size > 0)
            array_push(&instance->cpus, cpu);
    }
    if (header->has_clocks)
        take_clock(header, instance, offset + size);
    return true;
}

static void take_instances(struct dat_header_reader *header)
{
    struct dat_file *file = header->file;

    add_instance(header, span_of(""), 0);

    struct span mark = span_until_nul(take(header, MARK_SIZE, "options"));

    if (span_is(mark, "options  ")) {
        take_options(header);
        mark = span_until_nul(take(header, MARK_SIZE, "options"));
    }
    if (span_is(mark, "latency  "))
        dat_refuse_latency(file);
    if (!span_is(mark, "flyrecord"))
        dat_refuse_header(file, "table of CPUs", header->at - MARK_SIZE);
    dat_check_cpu_count(file, header->cpu_count);
    failure_check_whole(file->in, FAILED_DAT);
    if (!take_cpus(header, &file->instances.items[0], header->at - MARK_SIZE))
        dat_refuse_header(file, "table of CPUs", header->at - MARK_SIZE);
    for (size_t i = 1; i < file->instances.count; i++)
        if (!take_cpus(header, &file->instances.items[i], header->table_offsets.items[i]))
            findings_add(file->findings, &FINDING_CUT_FILE, 1, "the instance %.*s is missing",
                         SPAN_ARGS(file->instances.items[i].name));
}

void dat_read_version_6(struct dat_file *file, uint64_t offset)
{
    struct dat_header_reader header = {.file = file, .at = offset};

    take_formats(&header);
    dat_check_page_size(file, ring_page_size(file));
    file->kallsyms =
        skip(&header, take_size(&header, DAT_OPTION_KALLSYMS, 4, "symbols"), "symbols");
    file->printk =
        skip(&header, take_size(&header, DAT_OPTION_PRINTK, 4, "printk formats"), "printk formats");

    const uint64_t names_size = take_size(&header, DAT_OPTION_CMDLINES, 8, "task names");

    file->cmdlines = pool_copy(&file->texts, take(&header, names_size, "task names"));
    file->cpu_count = header.cpu_count = (uint32_t)take_number(&header, 4, "table of CPUs");
    take_instances(&header);
    output_free(&header.bytes);
    array_free(&header.table_offsets);
}
