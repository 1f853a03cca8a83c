#include "formats/boot/extras/blame.h"

#include "common/stream/no_times.h"
#include "formats/boot/message/totals.h"
#include "formats/boot/message/unit_name.h"

static bool parse_row(struct span text, struct span *unit, int64_t *duration)
{
    if (!systemd_take_duration(&text, duration) || text.length == 0 || !is_blank(text.data[0]))
        return false;
    text = span_trim(text);
    *unit = unit_name_of(text).id;
    /* The pager cuts a long name at the edge of the screen. */
    if (unit->length == 0 && span_ends_with(text, ">") && span_find(text, " ") == text.length)
        *unit = text;
    return unit->length > 0 && unit->length == text.length;
}

bool blame_is_row(struct span text)
{
    struct span unit;
    int64_t duration;

    return parse_row(text, &unit, &duration);
}

void blame_take_line(struct blame *blame, struct span text)
{
    struct span unit;
    int64_t duration;

    /* A unit is listed once, but a pager or a paste may repeat its row. */
    if (parse_row(text, &unit, &duration) &&
        names_intern(&blame->units, unit) == blame->durations.count)
        array_push(&blame->durations, duration);
}

bool blame_write(const struct blame *blame, struct writer *writer)
{
    if (blame->durations.count == 0)
        return false;
    writer_next_part(writer);
    writer_fact(writer, "format", "boot");
    writer_no_times(writer);

    const uint32_t type = writer_event_type(
        writer, &(struct event_type){EVENT_SAMPLE, span_of("units"), .unit = span_of("ns")});

    for (uint32_t i = 0; i < blame->durations.count; i++) {
        const uint32_t frame = writer_frame(writer, FRAME_RETURN, NONE, 0);

        writer_name(writer, frame, &(struct frame_name){.text = names_text(&blame->units, i)});
        writer_event(writer, &(struct event){.weight = (uint64_t)blame->durations.items[i],
                                             .type = type,
                                             .thread = NONE,
                                             .cpu = NONE,
                                             .stack = writer_stack(writer, NONE, &frame, 1)});
    }
    return true;
}

void blame_free(struct blame *blame)
{
    names_free(&blame->units);
    array_free(&blame->durations);
    *blame = (struct blame){0};
}
