/* A timeline's page. */
#include "common/base/units.h"
#include "formats/picture/timeline/parts.h"

extern const unsigned char formats_picture_timeline_axis_js[], formats_picture_timeline_lanes_js[];

static const unsigned char *const SCRIPTS[] = {formats_picture_timeline_axis_js,
                                               formats_picture_timeline_lanes_js, NULL};

static const char DEFINITIONS[] =
    "<defs><pattern id=\"hatched\" width=\"6\" height=\"6\" patternUnits=\"userSpaceOnUse\" "
    "patternTransform=\"rotate(45)\"><rect width=\"6\" height=\"6\" fill=\"#efede9\"/>"
    "<rect width=\"2\" height=\"6\" fill=\"#c4bfb7\"/></pattern>"
    "<style>.milestone{stroke:#3f86e066;stroke-dasharray:2 3}.before{text-anchor:end}"
    ".lane{font-weight:600}</style></defs>\n";

static void put_page(struct picture_page *page, const struct timeline_layout *layout,
                     uint64_t resolution)
{
    picture_begin(page, SCRIPTS);
    timeline_put_grid(page, layout);

    const uint64_t static_resolution = timeline_draw_lanes(page, layout);
    char *note = format_string("Without scripts, what is shorter than %s is merged.",
                               format_duration(static_resolution).text);

    picture_begin_heading(page);
    output_text(page->out, DEFINITIONS);
    picture_begin_line(page, "summary");
    timeline_put_summary(page->out, layout, resolution);
    output_text(page->out, "</text>\n");
    picture_begin_line(page, "highlights");
    timeline_put_highlights(page->out, layout);
    output_text(page->out, "</text>\n");
    timeline_put_axis(page, layout);
    picture_end_heading(page, static_resolution > resolution ? note : "");
    free(note);
    timeline_put_data(page, layout);
    picture_end(page);
}

void timeline_write(struct output *out, const struct timeline *timeline,
                    const struct picture_style *style)
{
    struct timeline_layout layout = timeline_lay_out(timeline);
    struct picture_page page = {.out = out,
                                .style = style,
                                .title = style->title ? style->title : "Timeline",
                                .lines = 3,
                                .rows = layout.rows};

    if (layout.rows > 0)
        put_page(&page, &layout, timeline->resolution);
    else
        picture_write_empty(&page, trace_is_empty(timeline->trace)
                                       ? "There is no data to show."
                                       : "The trace has no calls, and no runs on CPUs.");
    timeline_free_layout(&layout);
}
