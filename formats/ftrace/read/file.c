#include "formats/ftrace/read/file.h"

#include <stdio.h>

#include "common/base/diag.h"
#include "common/io/failure.h"
#include "formats/ftrace/dat.h"
#include "formats/ftrace/ring_buffer.h"

enum {
    PAGE_SIZE_MAX = 16 << 20,
    LOAD_SIZE_MAX = 256 << 20,
    SYMBOLS_MIB_MAX = 128,
    SECTION_MIB_MAX = 32,
};

const struct finding_kind DAT_LOST_EVENTS = {
    "lost_events", SEVERITY_DAMAGE, "events lost while recording",
    "the buffer was full, so counts are too low; record with a larger one (trace-cmd record -b, "
    "or tracefs's buffer_size_kb)"};

uint64_t dat_size_up_to(const struct dat_file *file, uint64_t end)
{
    return min_u64(end, file->in->seekable ? file->in->size : input_fill(file->in, (size_t)end));
}

struct cursor dat_load(const struct dat_file *file, struct dat_extent extent, struct output *bytes)
{
    const uint64_t end =
        dat_size_up_to(file, add_saturating(extent.offset, min_u64(extent.size, LOAD_SIZE_MAX)));
    const size_t size = (size_t)(end - min_u64(extent.offset, end));

    output_clear(bytes);
    if (file->in->seekable)
        bytes->used = input_read_at(file->in, extent.offset, output_reserve(bytes, size), size);
    else if (size > 0)
        output_span(bytes, span_of_bytes(input_data(file->in) + extent.offset, size));
    return cursor_over(output_contents(bytes), file->big_endian);
}

struct span dat_load_text(const struct dat_file *file, uint32_t id, struct output *bytes)
{
    const struct dat_extent extent = id == DAT_OPTION_KALLSYMS ? file->kallsyms : file->printk;

    if (file->version == 7)
        return dat_load_text_7(file, extent.offset, id, bytes);
    dat_load(file, extent, bytes);
    return output_contents(bytes);
}

void dat_check_size(const struct dat_file *file, uint32_t id, uint64_t size)
{
    const unsigned limit = id == DAT_OPTION_KALLSYMS ? SYMBOLS_MIB_MAX : SECTION_MIB_MAX;
    const char *part = id == DAT_OPTION_KALLSYMS   ? "symbols"
                       : id == DAT_OPTION_PRINTK   ? "printk formats"
                       : id == DAT_OPTION_CMDLINES ? "task names"
                       : id == DAT_OPTION_DONE     ? "options"
                                                   : "event formats";

    if (size > (uint64_t)limit << 20)
        fail("%s: its %s take %" PRIu64 " bytes, and the limit is %u MiB; is the file damaged?",
             file->in->name, part, size, limit);
}

void dat_check_cpu_count(const struct dat_file *file, uint64_t count)
{
    if (count > DAT_CPU_COUNT_MAX)
        fail("%s: has data for %" PRIu64 " CPUs, and the limit is %d; the file is damaged",
             file->in->name, count, DAT_CPU_COUNT_MAX);
}

void dat_add_instance(struct dat_file *file, const struct dat_instance *instance)
{
    array_push(&file->instances, *instance);
    if (file->instances.count > DAT_INSTANCES_MAX)
        dat_refuse_instances(file);
}

struct span dat_chosen_clock(struct dat_file *file, struct span text)
{
    span_take_until(&text, '[');
    return pool_copy(&file->texts, span_take_until(&text, ']'));
}

void dat_check_page_size(struct dat_file *file, uint32_t page_size)
{
    const struct dat_page_layout *layout = &file->layout;

    if ((layout->commit_size != 4 && layout->commit_size != 8) ||
        layout->commit_offset < RING_TIME_SIZE ||
        layout->commit_offset + layout->commit_size > layout->data_offset)
        fail("%s: its header_page describes no ring-buffer page; the file is damaged",
             file->in->name);
    if (page_size <= layout->data_offset || page_size > PAGE_SIZE_MAX)
        fail("%s: found a page size of %" PRIu32 " bytes, expected %" PRIu32
             " to %d; the file is damaged",
             file->in->name, page_size, layout->data_offset + 1, PAGE_SIZE_MAX);
}

void dat_refuse_header(const struct dat_file *file, const char *part, uint64_t offset)
{
    char size[32] = "";

    diag_cut_input();
    if (file->in->seekable)
        snprintf(size, sizeof size, " of %" PRIu64 " bytes", file->in->size);
    else
        failure_check_end(file->in, FAILED_DAT);
    fail("%s: cut or damaged in its %s, at offset %" PRIu64
         "%s, so no event can be read; copy or record it again",
         file->in->name, part, offset, size);
}

void dat_refuse_instances(const struct dat_file *file)
{
    fail("%s: has more instances than the limit of %d; is the file damaged?", file->in->name,
         DAT_INSTANCES_MAX);
}

void dat_refuse_latency(const struct dat_file *file)
{
    fail("%s: found a trace.dat in the latency format, which holds text and no records; "
         "read it with trace-cmd report",
         file->in->name);
}

void dat_file_free(struct dat_file *file)
{
    for (size_t i = 0; i < file->instances.count; i++)
        array_free(&file->instances.items[i].cpus);
    array_free(&file->instances);
    for (size_t i = 0; i < file->instance_options.count; i++)
        array_free(&file->instance_options.items[i].full_cpus);
    array_free(&file->instance_options);
    names_free(&file->instance_names);
    event_formats_free(file->formats);
    pool_free(&file->texts);
}
