/* The SVG document around the frames: style, heading, legend, footer and script. */
#include "common/base/units.h"
#include "formats/flame/colours.h"
#include "formats/flame/drawing.h"
#include "formats/flame/text.h"

enum {
    EMPTY_ROWS = 4,
    SWATCH = 14,
    SCALE_SWATCHES = 4, /* on either side of no change */
};

#define DOT " \xc2\xb7 "

static const char FONTS[] = "system-ui, 'Segoe UI', Roboto, 'Helvetica Neue', sans-serif";

static const char STYLE[] =
    "#title{font-size:150%;font-weight:600}\n"
    "#frames text{fill:#23170f;pointer-events:none}\n"
    "#frames .note{text-anchor:end;fill-opacity:.66}\n"
    "#empty{text-anchor:middle;font-size:125%}\n"
    "#matched{text-anchor:end}\n"
    ".live g{cursor:pointer}\n"
    ".live g:hover rect{stroke-width:1.5}\n"
    ".caller rect{fill-opacity:.35}\n"
    ".searching g:not(.match) rect{fill-opacity:.3}\n"
    ".match rect{fill:#d9a0ff}\n"
    ".controls{display:flex;gap:8px;justify-content:flex-end;padding:2px}\n"
    "input,button{font:inherit;padding:.35em .7em;border:1px solid #8886;border-radius:6px;"
    "background:#8881;color:inherit;min-width:0;white-space:nowrap}\n"
    "input{width:17em}\n"
    "button{cursor:pointer}\n"
    "input:focus{outline:2px solid #b673e8;outline-offset:-1px}\n"
    "input[aria-invalid=true]{outline:2px solid #e5484d}\n";

static void put_theme(struct output *out, uint32_t background)
{
    const bool dark = flame_is_dark(background);
    const char *ink = dark ? "#ece9e4" : "#26221e";

    output_format(out,
                  "svg:root{background:#%06" PRIx32 "}.paper{fill:#%06" PRIx32 "}"
                  "text,#frames .caller text,#frames.searching g:not(.match) text{fill:%s}"
                  ".controls{color:%s}"
                  ".live g:hover rect{stroke:%s}.quiet{fill:%s}\n",
                  background, background, ink, ink, ink, dark ? "#a5a39f" : "#6b655d");
}

static void put_xml(struct output *out, const char *before, const char *text, const char *after)
{
    output_text(out, before);
    output_escaped(out, span_of(text), ESCAPE_XML);
    output_text(out, after);
}

static const char *title_of(const struct drawing *drawing)
{
    if (drawing->style->title)
        return drawing->style->title;
    if (drawing->data->is_differential)
        return "Differential Flame Graph";
    return drawing->style->inverted ? "Icicle Graph" : "Flame Graph";
}

static void put_start(const struct drawing *drawing, uint64_t height)
{
    const struct flame_style *style = drawing->style;
    struct output *out = drawing->out;

    output_format(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%" PRIu64
                  "\" viewBox=\"0 0 %u %" PRIu64 "\" font-size=\"%u\"",
                  style->width, height, style->width, height, style->font_size);
    put_xml(out, " font-family=\"", style->font ? style->font : FONTS, "\">\n");
    put_xml(out, "<title>", title_of(drawing), "</title>\n");
    if (style->notes)
        put_xml(out, "<desc>", style->notes, "</desc>\n");
    output_format(out, "<style>\n%s", STYLE);
    put_theme(out, style->background == NONE ? 0xfdfcfa : style->background);
    if (style->background == NONE) {
        output_text(out, "@media (prefers-color-scheme:dark){\n");
        put_theme(out, 0x17191e);
        output_text(out, "}\n");
    }
    output_text(out, "</style>\n<rect class=\"paper\" width=\"100%\" height=\"100%\"/>\n");
}

static void put_summary(const struct drawing *drawing)
{
    const struct flame_data *data = drawing->data;
    const struct flame_layout *layout = &drawing->layout;
    const uint64_t total = tree_total(data->tree);
    const uint64_t count = layout->count_total;
    struct output *out = drawing->out;

    output_text(out, "Total ");
    flame_put_weight(out, &data->unit, total);
    if (layout->whole > total) {
        output_text(out, " of ");
        flame_put_weight(out, &data->unit, layout->whole);
    }
    if (data->counted)
        output_format(out, " in %s %.*s", format_count(count).text,
                      (int)strlen(data->counted) - (count == 1), data->counted);
    if (data->is_differential) {
        output_text(out, ", was ");
        flame_put_weight(out, &data->unit, count);
        output_text(out, DOT "change ");
        flame_put_change(out, &data->unit, count, total);
        if (count > 0 && count != total)
            output_format(out, " (%c%s)", total > count ? '+' : '-',
                          format_share(distance_u64(total, count), count).text);
    }
    if (layout->vanished > 0) {
        output_text(out, DOT "vanished ");
        flame_put_weight(out, &data->unit, layout->vanished);
    }
    if (drawing->style->reversed)
        output_text(out, DOT "reversed: each function leads to its callers");
    if (data->unit.nanoseconds == 0 && !data->unit.name)
        output_text(out, DOT "counts of no stated unit: give one with --unit, as in --unit us");
}

/* The legend is written from left to right. */
struct pen {
    const struct drawing *drawing;
    uint64_t x;
    unsigned y;
};

static void put_swatch(struct pen *pen, uint32_t colour)
{
    const unsigned size = pen->drawing->style->font_size;

    output_format(pen->drawing->out,
                  "<rect x=\"%" PRIu64 "\" y=\"%u\" width=\"%d\" height=\"%u\" rx=\"2\" "
                  "fill=\"#%06" PRIx32 "\"/>",
                  pen->x, pen->y + size / 6 - size, SWATCH - 1, size, colour);
    pen->x += SWATCH;
}

static void put_caption(struct pen *pen, const char *text)
{
    pen->x += 5;
    output_format(pen->drawing->out, "<text class=\"quiet\" x=\"%" PRIu64 "\" y=\"%u\">%s</text>\n",
                  pen->x, pen->y, text);
    pen->x += flame_text_width(pen->drawing->style, span_of(text)) / 100 + 16;
}

static void put_change_legend(struct pen *pen)
{
    for (int grew = 1; grew >= 0; grew--) {
        for (unsigned i = 1; i <= SCALE_SWATCHES; i++)
            put_swatch(pen,
                       flame_change_colour(CHANGE_STEPS * i * i / (SCALE_SWATCHES * SCALE_SWATCHES),
                                           (grew == 1) != pen->drawing->style->negated));
        put_caption(pen, grew ? "grew" : "shrank");
    }
    put_swatch(pen, flame_change_colour(0, false));
    put_caption(pen, "unchanged");
    if (pen->drawing->layout.vanished > 0) {
        put_swatch(pen, COLOUR_VANISHED);
        put_caption(pen, "vanished, at its old width");
    }
}

/* A bit for each mark that a drawn frame has. */
static unsigned find_marks(const struct flame_layout *layout)
{
    unsigned marks = 0;

    for (size_t i = 0; i < layout->boxes.count; i++) {
        struct span name = layout->boxes.items[i].name;

        marks |= 1U << flame_take_mark(&name);
    }
    return marks & ~(1U << MARK_NONE);
}

static void put_mark_legend(struct pen *pen, unsigned marks)
{
    for (enum flame_mark mark = MARK_KERNEL; mark < MARK_COUNT; mark++) {
        if (marks >> mark & 1) {
            const char *name = flame_mark_name(mark);

            put_swatch(pen, flame_colour(pen->drawing->style->palette, span_of(name), mark));
            put_caption(pen, name);
        }
    }
}

static unsigned line_height(const struct flame_style *style)
{
    return style->font_size * 5 / 3;
}

static void start_line(struct pen *pen, const char *attributes)
{
    pen->y += line_height(pen->drawing->style);
    output_format(pen->drawing->out, "<text %s x=\"%d\" y=\"%u\">", attributes, FLAME_MARGIN,
                  pen->y);
}

static void put_heading(const struct drawing *drawing, unsigned marks)
{
    struct pen pen = {drawing, FLAME_MARGIN, drawing->style->font_size};
    struct output *out = drawing->out;

    output_format(out, "<g id=\"heading\"><rect class=\"paper\" width=\"100%%\" height=\"%u\"/>\n",
                  drawing->top - 2);
    start_line(&pen, "id=\"title\"");
    put_xml(out, "", title_of(drawing), "</text>\n");
    if (drawing->style->subtitle) {
        start_line(&pen, "id=\"subtitle\"");
        put_xml(out, "", drawing->style->subtitle, "</text>\n");
    }
    if (drawing->layout.rows > 0) {
        start_line(&pen, "id=\"summary\" class=\"quiet\"");
        put_summary(drawing);
        output_text(out, "</text>\n<g id=\"legend\">");
        pen.y += line_height(drawing->style);
        if (drawing->data->is_differential)
            put_change_legend(&pen);
        else
            put_mark_legend(&pen, marks);
        output_text(out, "</g>");
    }
    output_text(out, "</g>\n");
}

static void put_graph(const struct drawing *drawing, uint64_t bottom, unsigned footer_height)
{
    const struct flame_style *style = drawing->style;
    const uint64_t baseline = bottom + line_height(style);
    struct output *out = drawing->out;

    output_format(out,
                  "<g id=\"frames\" data-whole=\"%" PRIu64 "\" data-extent=\"%" PRIu64
                  "\" data-margin=\"%d\" data-fluid=\"%d\"",
                  drawing->layout.whole, drawing->layout.extent, FLAME_MARGIN,
                  style->follows_window);
    put_xml(out, " data-name-type=\"", style->name_type, "\">\n");
    flame_draw_frames(drawing);
    output_format(out,
                  "</g>\n<g id=\"footer\"><rect class=\"paper\" y=\"%" PRIu64
                  "\" width=\"100%%\" height=\"%u\"/>"
                  "<text id=\"details\" x=\"%d\" y=\"%" PRIu64 "\"/>"
                  "<text id=\"matched\" x=\"%u\" y=\"%" PRIu64 "\"/></g>\n",
                  bottom + 1, footer_height, FLAME_MARGIN, baseline, style->width - FLAME_MARGIN,
                  baseline);
}

static uint64_t find_largest_change(const struct flame_layout *layout)
{
    uint64_t largest = 0;

    for (size_t i = 0; i < layout->boxes.count; i++) {
        const struct flame_box *box = &layout->boxes.items[i];

        if (!box->vanished)
            largest = max_u64(largest, distance_u64(box->total, box->count_total));
    }
    return largest;
}

void flame_write(struct output *out, const struct flame_data *data, const struct flame_style *style)
{
    struct drawing drawing = {out, data, style, flame_lay_out(data, style), 0, 0};
    const uint32_t rows = drawing.layout.rows;
    const unsigned marks = find_marks(&drawing.layout);
    const unsigned lines = 2U + (style->subtitle != NULL) + (data->is_differential || marks != 0);
    const unsigned footer_height = line_height(style) + style->font_size;

    drawing.largest_change = find_largest_change(&drawing.layout);
    drawing.top = lines * line_height(style) + 2 * style->font_size + 2;

    const uint64_t bottom = drawing.top + (uint64_t)(rows ? rows : EMPTY_ROWS) * style->row_height;

    put_start(&drawing, bottom + footer_height);
    if (rows > 0)
        put_graph(&drawing, bottom, footer_height);
    else
        output_format(out,
                      "<text id=\"empty\" class=\"quiet\" x=\"50%%\" y=\"%" PRIu64
                      "\">There is no data to show.</text>\n",
                      (drawing.top + bottom) / 2);
    /* After the frames, which scroll under it. */
    put_heading(&drawing, marks);
    if (rows > 0)
        output_format(out, "<script><![CDATA[\n%s]]></script>\n",
                      (const char *)formats_flame_viewer_js);
    output_text(out, "</svg>\n");
    array_free(&drawing.layout.boxes);
}
