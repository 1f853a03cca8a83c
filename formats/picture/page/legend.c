#include "formats/picture/page/legend.h"

#include "formats/picture/page/text.h"

enum {
    SWATCH = 14
};

struct legend legend_begin(struct picture_page *page)
{
    picture_next_line(page);
    output_text(page->out, "<g id=\"legend\">");
    return (struct legend){page, PICTURE_MARGIN};
}

void legend_put_swatch(struct legend *legend, uint32_t colour)
{
    const struct picture_page *page = legend->page;
    const unsigned size = page->style->font_size;

    output_format(page->out,
                  "<rect x=\"%" PRIu64 "\" y=\"%u\" width=\"%d\" height=\"%u\" rx=\"2\" "
                  "fill=\"#%06" PRIx32 "\"/>",
                  legend->x, page->baseline + size / 6 - size, SWATCH - 1, size, colour);
    legend->x += SWATCH;
}

void legend_put_caption(struct legend *legend, const char *xml)
{
    const struct picture_page *page = legend->page;

    legend->x += 5;
    output_format(page->out, "<text class=\"quiet\" x=\"%" PRIu64 "\" y=\"%u\">%s</text>\n",
                  legend->x, page->baseline, xml);
    legend->x += picture_text_width(page->style, span_of(xml)) / 100 + 16;
}

void legend_end(const struct legend *legend)
{
    output_text(legend->page->out, "</g>");
}
