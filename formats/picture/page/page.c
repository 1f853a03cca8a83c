#include "formats/picture/page/page.h"

#include "formats/picture/page/colours.h"
#include "formats/picture/page/script.h"

enum {
    DEFAULT_WIDTH = 1200,
    EMPTY_ROWS = 4,
};

static const char FONTS[] = "system-ui, 'Segoe UI', Roboto, 'Helvetica Neue', sans-serif";

static const char STYLE[] =
    "#title{font-size:150%;font-weight:600}\n"
    "#frames text{fill:#23170f;pointer-events:none}\n"
    "#frames .note{text-anchor:end;fill-opacity:.66}\n"
    "#empty{text-anchor:middle;font-size:125%}\n"
    ".loading #frames{display:none}\n"
    ".live #frames{user-select:none}\n"
    ".live{touch-action:pan-y pinch-zoom}\n"
    ".pointing{cursor:pointer}\n"
    ".caller rect,#frames.searching>path{fill-opacity:.35}\n"
    ".searching g:not(.match) rect{fill-opacity:.3}\n"
    ".match:not(.coloured) rect{fill:#d9a0ff}\n"
    ".coloured rect{stroke:#a63df0;stroke-width:2}\n"
    ".coloured path{stroke:#a63df0;stroke-width:.5}\n"
    "#cause{fill:none;stroke:#a63df0;stroke-width:2;pointer-events:none}\n"
    "#narrow-matches,#overview{fill:#a63df0}\n"
    "#hovered,#selected{fill:none;stroke-width:1.5;pointer-events:none}\n"
    "#selected{stroke-width:2.5}\n"
    ".grid{stroke:#8883;fill:none}\n"
    ".controls{display:flex;gap:6px;justify-content:flex-end;padding:2px}\n"
    "input,button{font:inherit;padding:.35em .7em;border:1px solid #8886;border-radius:6px;"
    "background:#8881;color:inherit;white-space:nowrap}\n"
    "input{width:17em;min-width:0}\n"
    ".narrow input{flex:1}\n"
    ".above,.below{pointer-events:none}\n"
    ".holder{height:100%;display:flex;flex-direction:column}\n"
    ".above .holder{justify-content:flex-end}\n"
    "#list{overflow:auto;overscroll-behavior:contain;pointer-events:auto;border:1px solid #888;"
    "border-radius:6px}\n"
    "#list p{margin:.5em .7em;font-weight:600}\n"
    "#list button{display:block;width:100%;border:0;border-radius:0;background:none;"
    "text-align:left;white-space:normal;overflow-wrap:anywhere}\n"
    "#list button:hover,#list button:focus{background:#8883;outline:0}\n"
    "button{cursor:pointer}\n"
    "input:focus{outline:2px solid #b673e8;outline-offset:-1px}\n"
    "input[aria-invalid=true]{outline:2px solid #e5484d}\n";

void picture_complete_style(struct picture_style *style)
{
    style->follows_window = style->width == 0;
    if (style->follows_window)
        style->width = DEFAULT_WIDTH;
    if (style->row_height == 0)
        style->row_height = style->font_size * 3 / 2;
}

static void put_theme(struct output *out, uint32_t background)
{
    const bool dark = picture_is_dark(background);
    const char *ink = dark ? "#ece9e4" : "#26221e";

    output_format(out,
                  "svg:root,#list{background:#%06" PRIx32 "}.paper{fill:#%06" PRIx32 "}"
                  "text,#frames .caller text,#frames.searching g:not(.match) text,#frames .beside"
                  "{fill:%s}.controls,#list{color:%s}#hovered,#selected{stroke:%s}"
                  ".quiet,#frames .quiet{fill:%s}\n",
                  background, background, ink, ink, ink, dark ? "#a5a39f" : "#6b655d");
}

static void put_xml(struct output *out, const char *before, const char *text, const char *after)
{
    output_text(out, before);
    output_escaped(out, span_of(text), ESCAPE_XML);
    output_text(out, after);
}

static unsigned line_height(const struct picture_style *style)
{
    return style->font_size * 5 / 3;
}

static unsigned footer_height(const struct picture_style *style)
{
    return 2 * line_height(style) + style->font_size;
}

static uint64_t bottom_of(const struct picture_page *page)
{
    return page->top + page->rows * page->style->row_height;
}

static void put_start(struct picture_page *page)
{
    const struct picture_style *style = page->style;
    struct output *out = page->out;

    page->top = (page->lines + 1 + (style->subtitle != NULL)) * line_height(style) +
                2 * style->font_size + 2;

    const uint64_t height = bottom_of(page) + footer_height(style);

    output_format(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%" PRIu64
                  "\" viewBox=\"0 0 %u %" PRIu64 "\" font-size=\"%u\"",
                  style->width, height, style->width, height, style->font_size);
    put_xml(out, " font-family=\"", style->font ? style->font : FONTS, "\">\n");
    put_xml(out, "<title>", page->title, "</title>\n");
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

void picture_begin(struct picture_page *page, const unsigned char *const *scripts)
{
    put_start(page);
    /* Before the boxes, so that it can save the browser from laying them out. */
    picture_put_script(page->out, scripts);
    output_text(page->out, "<g id=\"frames\">\n");
}

void picture_next_line(struct picture_page *page)
{
    page->baseline += line_height(page->style);
}

static void begin_text(struct picture_page *page, const char *id, const char *class)
{
    picture_next_line(page);
    output_format(page->out, "<text id=\"%s\" class=\"%s\" x=\"%d\" y=\"%u\">", id, class,
                  PICTURE_MARGIN, page->baseline);
}

void picture_begin_line(struct picture_page *page, const char *id)
{
    begin_text(page, id, "line quiet");
}

static void put_titles(struct picture_page *page)
{
    page->baseline = page->style->font_size;
    begin_text(page, "title", "line");
    put_xml(page->out, "", page->title, "</text>\n");
    if (page->style->subtitle) {
        begin_text(page, "subtitle", "line");
        put_xml(page->out, "", page->style->subtitle, "</text>\n");
    }
}

/* The heading and the footer come after the boxes, which scroll under them. */
void picture_begin_heading(struct picture_page *page)
{
    output_format(page->out,
                  "</g>\n<g id=\"heading\"><rect class=\"paper\" width=\"100%%\" height=\"%u\"/>\n",
                  page->top - 2);
    put_titles(page);
}

void picture_end_heading(const struct picture_page *page, const char *note)
{
    const unsigned line = line_height(page->style);

    output_format(page->out,
                  "</g>\n<g id=\"footer\" transform=\"translate(0 %" PRIu64 ")\">"
                  "<rect class=\"paper\" y=\"1\" width=\"100%%\" height=\"%u\"/>"
                  "<path id=\"overview\"/><text id=\"details\" class=\"quiet\" role=\"status\" "
                  "x=\"%d\" y=\"%u\">%s</text>"
                  "<text id=\"matched\" role=\"status\" x=\"%d\" y=\"%u\"/></g>\n",
                  bottom_of(page), footer_height(page->style), PICTURE_MARGIN, line + 2, note,
                  PICTURE_MARGIN, 2 * line + 2);
}

void picture_end(const struct picture_page *page)
{
    output_text(page->out, "</svg>\n");
}

void picture_write_empty(struct picture_page *page, const char *message)
{
    page->rows = EMPTY_ROWS;
    put_start(page);
    put_titles(page);
    output_format(page->out,
                  "<text id=\"empty\" class=\"quiet\" x=\"50%%\" y=\"%" PRIu64 "\">%s</text>\n",
                  (page->top + bottom_of(page)) / 2, message);
    picture_end(page);
}
