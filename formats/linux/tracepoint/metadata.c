#include "formats/linux/tracepoint/metadata.h"

#include "formats/linux/tracepoint/format_text.h"

struct dat_start dat_take_start(struct cursor *cursor)
{
    struct dat_start start;

    if (!span_is(cursor_bytes(cursor, strlen(DAT_MAGIC)), DAT_MAGIC))
        cursor_set_error(cursor);
    start.version = cursor_string(cursor);

    const uint8_t order = cursor_u8(cursor);

    if (order > 1)
        cursor_set_error(cursor);
    cursor->big_endian = order == 1;
    start.long_size = cursor_u8(cursor);
    start.page_size = cursor_u32(cursor);
    return start;
}

static struct span take_file(struct cursor *cursor)
{
    return cursor_bytes(cursor, cursor_u64(cursor));
}

static struct span take_named_file(struct cursor *cursor, const char *name)
{
    if (!span_is(cursor_string(cursor), name))
        cursor_set_error(cursor);
    return take_file(cursor);
}

struct dat_page_layout dat_take_headers(struct cursor *cursor)
{
    struct span text = take_named_file(cursor, "header_page");
    struct dat_page_layout layout = {0};
    struct declaration field;

    while (format_text_take_field(&text, &field)) {
        if (span_is(field.name, "commit")) {
            layout.commit_offset = field.offset;
            layout.commit_size = field.size;
        } else if (span_is(field.name, "data")) {
            layout.data_offset = field.offset;
            layout.data_size = field.size;
        }
    }
    take_named_file(cursor, "header_event");
    return layout;
}

static void take_system(struct cursor *cursor, struct span system, struct event_formats *formats)
{
    for (uint32_t left = cursor_u32(cursor); left > 0 && !cursor->overrun; left--)
        event_formats_add(formats, system, take_file(cursor));
}

void dat_take_ftrace_formats(struct cursor *cursor, struct event_formats *formats)
{
    take_system(cursor, span_of("ftrace"), formats);
}

void dat_take_event_systems(struct cursor *cursor, struct event_formats *formats)
{
    for (uint32_t left = cursor_u32(cursor); left > 0 && !cursor->overrun; left--)
        take_system(cursor, cursor_string(cursor), formats);
}

struct event_formats *event_formats_from_tracing_data(struct span bytes)
{
    struct cursor cursor = cursor_over(bytes, false);

    dat_take_start(&cursor);
    dat_take_headers(&cursor);

    struct event_formats *formats = event_formats_new(cursor.big_endian);

    dat_take_ftrace_formats(&cursor, formats);
    dat_take_event_systems(&cursor, formats);
    if (!cursor.overrun)
        return formats;
    event_formats_free(formats);
    return NULL;
}
