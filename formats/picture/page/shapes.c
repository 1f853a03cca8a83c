#include "formats/picture/page/shapes.h"

#include "common/base/units.h"
#include "formats/picture/page/text.h"

static ALWAYS_INLINE void put_length(struct output *out, const char *before, uint64_t length)
{
    output_text(out, before);
    output_decimal(out, length / PIXEL);
    if (length % PIXEL > 0) {
        output_char(out, '.');
        output_char(out, (char)('0' + length / 10 % 10));
        output_char(out, (char)('0' + length % 10));
    }
    output_char(out, '"');
}

struct picture_shape picture_shape_of(const struct picture_page *page, uint64_t row, uint64_t start,
                                      uint64_t size, uint64_t extent)
{
    const uint64_t full =
        (uint64_t)(page->style->width - 2 * PICTURE_MARGIN - page->gutter) * PIXEL;
    const uint64_t width = scale_u64(size, full, extent);

    /* The gap between neighbours is a pixel, but never more than a fifth of the box. */
    return (struct picture_shape){
        (uint64_t)(PICTURE_MARGIN + page->gutter) * PIXEL + scale_u64(start, full, extent),
        (page->top + row * page->style->row_height) * PIXEL, width - min_u64(width / 5, PIXEL)};
}

void picture_put_rect(const struct picture_page *page, struct picture_shape shape, uint32_t colour)
{
    struct output *out = page->out;

    put_length(out, "<rect x=\"", shape.x);
    put_length(out, " y=\"", shape.y);
    put_length(out, " width=\"", shape.width);
    put_length(out, " height=\"", (uint64_t)(page->style->row_height - 1) * PIXEL);
    if (colour == COLOUR_HATCHED) {
        output_text(out, " fill=\"url(#hatched)\"/>");
        return;
    }
    output_text(out, " rx=\"2\" fill=\"#");
    for (unsigned digit = 6; digit-- > 0;)
        output_char(out, "0123456789abcdef"[colour >> 4 * digit & 0xf]);
    output_text(out, "\"/>");
}

void picture_put_text(const struct picture_page *page, const char *class, uint64_t x, uint64_t y,
                      struct span xml)
{
    const struct picture_style *style = page->style;

    output_text(page->out, "<text");
    if (class)
        output_format(page->out, " class=\"%s\"", class);
    put_length(page->out, " x=\"", x);
    put_length(page->out, " y=\"",
               y + ((style->row_height - 1) * 50 + style->font_size * 35) / PIXEL * PIXEL);
    output_char(page->out, '>');
    output_span(page->out, xml);
    output_text(page->out, "</text>");
}

void picture_put_labels(const struct picture_page *page, struct picture_shape shape,
                        struct span name, struct span note)
{
    const struct picture_style *style = page->style;
    struct output label = {0};

    if (shape.width <= 2 * LABEL_PADDING || style->row_height <= style->font_size)
        return;

    const uint64_t room = shape.width - 2 * LABEL_PADDING;

    picture_put_fitted(&label, style, name, room);
    if (label.used > 0)
        picture_put_text(page, NULL, shape.x + LABEL_PADDING, shape.y, output_contents(&label));
    if (label.used >= name.length && note.length > 0 &&
        picture_text_width(style, name) + NOTE_GAP + picture_text_width(style, note) <= room)
        picture_put_text(page, "note", shape.x + LABEL_PADDING + room, shape.y, note);
    output_free(&label);
}
