#include "formats/ftrace/read_file.h"

#include "common/base/diag.h"
#include "formats/ftrace/dat.h"
#include "formats/ftrace/format_text.h"
#include "formats/ftrace/ring_buffer.h"

enum {
    PAGE_SIZE_MAX = 16 << 20,
    LOAD_SIZE_MAX = 256 << 20,
};

const struct finding_kind DAT_LOST_EVENTS = {
    "lost_events", SEVERITY_DAMAGE, "events lost while recording",
    "the buffer was full, so counts are too low; record with a larger one (trace-cmd record -b)"};

struct cursor dat_load(const struct dat_file *file, struct dat_extent extent, struct output *bytes)
{
    const uint64_t left = file->in->size - min_u64(extent.offset, file->in->size);
    const size_t size = (size_t)min_u64(min_u64(extent.size, left), LOAD_SIZE_MAX);

    output_clear(bytes);
    bytes->used = input_read_at(file->in, extent.offset, output_reserve(bytes, size), size);
    return cursor_over(output_contents(bytes), file->big_endian);
}

/* Decimal or 0x hexadecimal, with any sign, in two's complement; 0 if it is no number. */
static uint64_t number_in(struct span text)
{
    const bool negative = span_take_prefix(&text, "-");
    uint64_t value = 0;

    if (!(span_starts_with(text, "0x") ? span_to_hex : span_to_decimal)(text, &value))
        return 0;
    return negative ? 0 - value : value;
}

struct span dat_chosen_clock(struct dat_file *file, struct span text)
{
    span_take_until(&text, '[');
    return pool_copy(&file->texts, span_take_until(&text, ']'));
}

/* The option's third number is not part of the conversion, as trace-cmd report has it. */
static void take_scale(struct dat_file *file, struct cursor body)
{
    const uint32_t multiplier = cursor_u32(&body);
    const uint32_t shift = cursor_u32(&body);

    if (body.overrun || shift > 32)
        fail("%s: its TSC2NSEC option is damaged, so no time in it can be trusted", file->in->name);
    file->timing.multiplier = multiplier;
    file->timing.shift = shift;
}

void dat_take_option(struct dat_file *file, uint32_t id, struct span body)
{
    const struct span text = span_until_nul(body);
    struct cursor numbers = cursor_over(body, file->big_endian);

    switch (id) {
    case DAT_OPTION_DATE:
        file->timing.offset += number_in(span_trim(text)) * 1000;
        break;
    case DAT_OPTION_OFFSET:
        file->timing.offset += number_in(span_trim(text));
        break;
    case DAT_OPTION_TSC2NSEC:
        take_scale(file, numbers);
        break;
    case DAT_OPTION_TRACECLOCK:
        file->clock = dat_chosen_clock(file, text);
        break;
    case DAT_OPTION_CPUCOUNT:
        file->cpu_count = cursor_u32(&numbers);
        break;
    case DAT_OPTION_UNAME:
        file->uname = pool_copy(&file->texts, text);
        break;
    case DAT_OPTION_CPUSTAT:
        /* A buffer that does not overwrite drops new events, and no page says so. */
        findings_add(file->findings, &DAT_LOST_EVENTS,
                     number_in(format_text_line(text, "dropped events:")), "first on CPU %.*s",
                     SPAN_ARGS(format_text_line(text, "CPU:")));
        break;
    default:
        break;
    }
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
    fail("%s: cut or damaged in its %s, at offset %" PRIu64 " of %" PRIu64
         " bytes, so no event can be read; copy or record it again",
         file->in->name, part, offset, file->in->size);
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
    event_formats_free(file->formats);
    pool_free(&file->texts);
}
