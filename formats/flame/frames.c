/* A line of SVG for each frame. Lengths are in 1/100 pixel; viewer.js keeps the same rules. */
#include "common/base/units.h"
#include "formats/flame/colours.h"
#include "formats/flame/drawing.h"
#include "formats/flame/text.h"

enum {
    PIXEL = 100,
    PADDING = 4 * PIXEL,
    NOTE_GAP = 16 * PIXEL,
};

struct frame_shape {
    uint64_t x;
    uint64_t y;
    uint64_t width;
};

/* No printf on the way of every frame: it would take as long as reading the input does. */
static ALWAYS_INLINE void put_number(struct output *out, const char *before, uint64_t value)
{
    output_text(out, before);
    output_decimal(out, value);
}

static ALWAYS_INLINE void put_length(struct output *out, const char *before, uint64_t length)
{
    put_number(out, before, length / PIXEL);
    if (length % PIXEL > 0) {
        output_char(out, '.');
        output_char(out, (char)('0' + length / 10 % 10));
        output_char(out, (char)('0' + length % 10));
    }
    output_char(out, '"');
}

static void put_colour(struct output *out, uint32_t colour)
{
    for (unsigned digit = 6; digit-- > 0;)
        output_char(out, "0123456789abcdef"[colour >> 4 * digit & 0xf]);
}

static struct frame_shape shape_of(const struct drawing *drawing, const struct flame_box *box)
{
    const struct flame_style *style = drawing->style;
    const struct flame_layout *layout = &drawing->layout;
    const uint64_t full = (uint64_t)(style->width - 2 * FLAME_MARGIN) * PIXEL;
    const uint64_t left = scale_u64(box->start, full, layout->extent);
    const uint64_t width = scale_u64(box->total, full, layout->extent);
    const uint64_t row = style->inverted ? box->depth : layout->rows - 1 - box->depth;

    /* The gap between neighbours is a pixel, but never more than a fifth of the frame. */
    return (struct frame_shape){FLAME_MARGIN * PIXEL + left,
                                (drawing->top + row * style->row_height) * PIXEL,
                                width - min_u64(width / 5, PIXEL)};
}

static uint32_t colour_of(const struct drawing *drawing, const struct flame_box *box,
                          struct span name, enum flame_mark mark)
{
    if (box->vanished)
        return COLOUR_VANISHED;
    if (!drawing->data->is_differential)
        return box->depth == 0 ? COLOUR_ROOT : flame_colour(drawing->style->palette, name, mark);

    const uint64_t change = distance_u64(box->total, box->count_total);
    const uint64_t steps = scale_u64(change, CHANGE_STEPS, max_u64(drawing->largest_change, 1));

    return flame_change_colour((unsigned)steps,
                               (box->total > box->count_total) != drawing->style->negated);
}

static void put_details(const struct drawing *drawing, const struct flame_box *box)
{
    const struct flame_data *data = drawing->data;
    const bool has_self = box->depth > 0 && !drawing->style->reversed;
    const uint64_t count = has_self ? box->count : box->count_total;
    struct output *out = drawing->out;

    if (box->vanished) {
        output_text(out, "in call paths that vanished: ");
        flame_put_weight(out, &data->unit, box->total);
        output_format(out, ", %s of the old total",
                      format_share(box->total, drawing->layout.count_total).text);
        return;
    }
    flame_put_weight(out, &data->unit, box->total);
    output_text(out, ", ");
    output_text(out, format_share(box->total, drawing->layout.whole).text);
    if (data->is_differential) {
        output_text(out, ", was ");
        flame_put_weight(out, &data->unit, box->count_total);
        output_text(out, ", change ");
        flame_put_change(out, &data->unit, box->count_total, box->total);
    }
    if (has_self) {
        output_text(out, ", self ");
        flame_put_weight(out, &data->unit, box->self);
    }
    if (has_self && data->is_differential) {
        output_text(out, ", self change ");
        flame_put_change(out, &data->unit, box->count, box->self);
    }
    if (data->counted && (has_self || box->depth == 0)) {
        /* Calls are a frame's own; samples, like its weight, include its callees'. */
        const uint64_t shown = strcmp(data->counted, "calls") == 0 ? count : box->count_total;

        output_format(out, ", %s %.*s", format_count(shown).text,
                      (int)strlen(data->counted) - (shown == 1), data->counted);
    }
}

/* What stands at the right end of a frame that has room for it. */
static void put_note(struct output *note, const struct flame_data *data,
                     const struct flame_box *box)
{
    if (box->vanished)
        flame_put_change(note, &data->unit, box->total, 0);
    else if (!data->is_differential)
        flame_put_weight(note, &data->unit, box->total);
    else if (box->total != box->count_total)
        flame_put_change(note, &data->unit, box->count_total, box->total);
}

static void put_text(const struct drawing *drawing, const char *start, uint64_t x, uint64_t y,
                     struct span xml)
{
    const struct flame_style *style = drawing->style;

    output_text(drawing->out, start);
    put_length(drawing->out, " x=\"", x);
    put_length(drawing->out, " y=\"",
               y + ((style->row_height - 1) * 50 + style->font_size * 35) / PIXEL * PIXEL);
    output_char(drawing->out, '>');
    output_span(drawing->out, xml);
    output_text(drawing->out, "</text>");
}

static void put_labels(const struct drawing *drawing, struct frame_shape shape, struct span name,
                       struct span note)
{
    const struct flame_style *style = drawing->style;
    struct output label = {0};

    if (shape.width <= 2 * PADDING || style->row_height <= style->font_size)
        return;

    const uint64_t room = shape.width - 2 * PADDING;

    flame_put_fitted(&label, style, name, room);
    if (label.used > 0)
        put_text(drawing, "<text", shape.x + PADDING, shape.y, output_contents(&label));
    if (label.used >= name.length && note.length > 0 &&
        flame_text_width(style, name) + NOTE_GAP + flame_text_width(style, note) <= room)
        put_text(drawing, "<text class=\"note\"", shape.x + PADDING + room, shape.y, note);
    output_free(&label);
}

static void put_frame(const struct drawing *drawing, const struct flame_box *box, struct span note)
{
    const struct frame_shape shape = shape_of(drawing, box);
    struct span name = box->name;
    const enum flame_mark mark = flame_take_mark(&name);
    struct output *out = drawing->out;

    output_text(out, box->vanished ? "<g class=\"vanished\" data-name=\"" : "<g data-name=\"");
    output_escaped(out, name, ESCAPE_XML);
    put_number(out, "\" data-depth=\"", box->depth);
    put_number(out, "\" data-start=\"", box->start);
    put_number(out, "\" data-total=\"", box->total);
    if (box->undrawn > 0)
        put_number(out, "\" data-undrawn=\"", box->undrawn);
    output_text(out, "\" data-note=\"");
    output_span(out, note);
    output_text(out, "\"><title>");
    output_escaped(out, name, ESCAPE_XML);
    output_text(out, " (");
    put_details(drawing, box);
    if (mark != MARK_NONE)
        output_format(out, ", %s", flame_mark_name(mark));
    output_text(out, ")</title><rect");
    put_length(out, " x=\"", shape.x);
    put_length(out, " y=\"", shape.y);
    put_length(out, " width=\"", shape.width);
    put_number(out, " height=\"", drawing->style->row_height - 1);
    output_text(out, "\" rx=\"2\" fill=\"#");
    put_colour(out, colour_of(drawing, box, name, mark));
    output_text(out, "\"/>");
    put_labels(drawing, shape, name, note);
    output_text(out, "</g>\n");
}

void flame_draw_frames(const struct drawing *drawing)
{
    struct output note = {0};

    for (size_t i = 0; i < drawing->layout.boxes.count; i++) {
        output_clear(&note);
        put_note(&note, drawing->data, &drawing->layout.boxes.items[i]);
        put_frame(drawing, &drawing->layout.boxes.items[i], output_contents(&note));
    }
    output_free(&note);
}
