/* A timeline's page. */
#include "common/base/units.h"
#include "formats/picture/page/legend.h"
#include "formats/picture/timeline/parts.h"
#include "formats/picture/timeline/states.h"

enum {
    GUTTER = 19, /* for the names of tasks, in units of the font's size */
    /* A bit for each thing that the legend explains; the states have the lower ones. */
    SHOWS_PATH = 1 << BOX_STATE_COUNT,
    SHOWS_FAILED = SHOWS_PATH << 1,
};

extern const unsigned char formats_picture_timeline_axis_js[], formats_picture_timeline_states_js[],
    formats_picture_timeline_lanes_js[], formats_picture_timeline_background_js[],
    formats_picture_timeline_timeline_js[];

static const unsigned char *const SCRIPTS[] = {
    formats_picture_timeline_axis_js,     formats_picture_timeline_states_js,
    formats_picture_timeline_lanes_js,    formats_picture_timeline_background_js,
    formats_picture_timeline_timeline_js, NULL};

static const char DEFINITIONS[] =
    "<defs><pattern id=\"hatched\" width=\"6\" height=\"6\" patternUnits=\"userSpaceOnUse\" "
    "patternTransform=\"rotate(45)\"><rect width=\"6\" height=\"6\" fill=\"#efede9\"/>"
    "<rect width=\"2\" height=\"6\" fill=\"#c4bfb7\"/></pattern>"
    "<style>.milestone{stroke:#3f86e066;stroke-dasharray:2 3}.before{text-anchor:end}"
    ".lane{font-weight:600}.path{fill:#fcc04a38}</style></defs>\n";

static unsigned find_legend(const struct timeline_layout *layout)
{
    unsigned shown = 0;

    for (size_t i = 0; i < layout->lanes.count; i++) {
        const struct lane *lane = layout->lanes.items[i].lane;

        for (size_t j = 0; j < lane->boxes.count; j++)
            shown |= 1U << lane->boxes.items[j].state |
                     (lane->boxes.items[j].flags & BOX_ON_PATH ? SHOWS_PATH : 0U) |
                     (lane->boxes.items[j].flags & BOX_FAILED ? SHOWS_FAILED : 0U);
    }
    return shown & ~(1U << BOX_STATELESS);
}

static void put_legend_item(struct legend *legend, unsigned is_shown, uint32_t colour,
                            const char *caption)
{
    if (!is_shown)
        return;
    legend_put_swatch(legend, colour);
    legend_put_caption(legend, caption);
}

static void put_legend(struct picture_page *page, unsigned shown)
{
    struct legend legend = legend_begin(page);

    put_legend_item(&legend, shown & SHOWS_PATH, COLOUR_ON_PATH, "on the critical path");
    for (unsigned state = BOX_RUNNING; state < BOX_STATE_COUNT; state++)
        put_legend_item(&legend, shown >> state & 1, STATE_LOOKS[state].colour,
                        STATE_LOOKS[state].caption);
    put_legend_item(&legend, shown & SHOWS_FAILED, COLOUR_FAILED, "failed");
    legend_end(&legend);
}

static void put_page(struct picture_page *page, const struct timeline_layout *layout,
                     uint64_t resolution)
{
    const unsigned legend = find_legend(layout);
    const bool has_waits = layout->timeline->waits.list.count > 0;

    page->lines += (legend != 0 ? 1U : 0U) + has_waits;
    if (layout->timeline->options.shows_tasks)
        page->gutter =
            (unsigned)min_u64((uint64_t)GUTTER * page->style->font_size, page->style->width / 3);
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
    if (has_waits) {
        picture_begin_line(page, "waits");
        timeline_put_waits(page->out, layout);
        output_text(page->out, "</text>\n");
    }
    if (legend != 0)
        put_legend(page, legend);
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
        picture_write_empty(&page, trace_is_empty(timeline->trace) ? "There is no data to show."
                                   : timeline->options.shows_tasks
                                       ? "The trace has no context switches."
                                       : "The trace has no calls, and no runs on CPUs.");
    timeline_free_layout(&layout);
}
