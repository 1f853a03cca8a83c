/* The time axis. axis.js keeps the same rules. */
#include "common/base/units.h"
#include "formats/picture/page/shapes.h"
#include "formats/picture/timeline/parts.h"

enum {
    TICK_SPACING = 7, /* at least, in units of the font's size */
    LABEL_WIDTH = 5,
};

struct ticks {
    uint64_t step; /* 1, 2 or 5 times a power of ten */
    uint64_t first;
    uint64_t count;
};

static struct ticks ticks_of(const struct picture_page *page, const struct timeline_layout *layout)
{
    const struct picture_style *style = page->style;
    const uint64_t least = scale_u64(layout->extent, (uint64_t)TICK_SPACING * style->font_size,
                                     style->width - 2 * PICTURE_MARGIN - page->gutter);
    uint64_t step = 1;

    for (unsigned i = 0; step < least && step < UINT64_MAX / 4; i++)
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;

    const uint64_t first = layout->origin / step + (layout->origin % step > 0);

    return (struct ticks){step, first, (layout->origin + layout->extent) / step + 1 - first};
}

static uint64_t x_of(const struct picture_page *page, const struct timeline_layout *layout,
                     uint64_t time)
{
    return picture_shape_of(page, 0, time - layout->origin, 0, layout->extent).x / PIXEL;
}

void timeline_put_grid(const struct picture_page *page, const struct timeline_layout *layout)
{
    const struct ticks ticks = ticks_of(page, layout);

    output_text(page->out, "<path class=\"grid\" d=\"");
    for (uint64_t i = 0; i < ticks.count; i++)
        output_format(page->out, "M%" PRIu64 ".5 %uv%" PRIu64,
                      x_of(page, layout, (ticks.first + i) * ticks.step), page->top,
                      page->rows * page->style->row_height);
    output_text(page->out, "\"/>\n");
}

/* In the unit that suits the last time, with the decimals that the step needs. */
static void put_time(struct output *out, uint64_t time, uint64_t step, uint64_t last)
{
    static const char *const names[] = {"ns", "us", "ms", "s"};
    uint64_t unit = 1;
    unsigned name = 0;

    for (; name + 1 < COUNT_OF(names) && last >= unit * 1000; name++)
        unit *= 1000;
    output_decimal(out, time / unit);
    if (step < unit)
        output_char(out, '.');
    for (uint64_t place = unit / 10; place > 0 && step < place * 10; place /= 10)
        output_decimal(out, time / place % 10);
    output_format(out, " %s", names[name]);
}

void timeline_put_axis(struct picture_page *page, const struct timeline_layout *layout)
{
    const struct ticks ticks = ticks_of(page, layout);

    picture_next_line(page);
    output_text(page->out, "<g id=\"axis\">");
    for (uint64_t i = 0; i < ticks.count; i++) {
        const uint64_t time = (ticks.first + i) * ticks.step;
        const uint64_t x = x_of(page, layout, time);

        if (x + (uint64_t)LABEL_WIDTH * page->style->font_size > page->style->width)
            break;
        output_format(page->out, "<text class=\"quiet\" x=\"%" PRIu64 "\" y=\"%u\">", x,
                      page->top - page->style->font_size / 2);
        put_time(page->out, time, ticks.step, layout->origin + layout->extent);
        output_text(page->out, "</text>");
    }
    output_text(page->out, "</g>\n");
}
