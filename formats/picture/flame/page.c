/* A flame graph's page: its summary and legend, and the order of its parts. */
#include "common/base/units.h"
#include "formats/picture/flame/drawing.h"
#include "formats/picture/flame/weights.h"
#include "formats/picture/page/legend.h"
#include "formats/picture/page/shapes.h"
#include "formats/picture/page/text.h"

#define REASON_START "A lower bound: "

enum {
    SCALE_SWATCHES = 4 /* on either side of no change */
};

extern const unsigned char formats_picture_flame_weights_js[], formats_picture_flame_tree_js[],
    formats_picture_flame_reverse_js[], formats_picture_flame_graph_js[];

static const unsigned char *const SCRIPTS[] = {
    formats_picture_flame_weights_js, formats_picture_flame_tree_js,
    formats_picture_flame_reverse_js, formats_picture_flame_graph_js, NULL};

static const char *title_of(const struct drawing *drawing)
{
    if (drawing->style->page.title)
        return drawing->style->page.title;
    if (drawing->data->is_differential)
        return "Differential Flame Graph";
    return drawing->style->inverted ? "Icicle Graph" : "Flame Graph";
}

/* A frame may be too narrow to see, so the heading counts them. `tree` may be NULL. */
static uint64_t count_failed(const struct tree *tree)
{
    uint64_t count = 0;

    for (size_t id = 1; tree && id < tree->node_marks.list.count; id++)
        count += tree->node_marks.list.items[id].failed && tree->nodes.items[id].count > 0;
    return count;
}

/* What the heading says of failures, and of what ran beside the main call. */
static void put_outcomes(struct output *out, const struct flame_data *data)
{
    const uint64_t failed = count_failed(data->tree) + count_failed(data->beside);

    if (tree_marks(data->tree, TREE_ROOT).failed)
        output_text(out, ", failed");
    if (data->beside) {
        output_format(out, DOT "beside that, %s",
                      marks_prefix(tree_marks(data->beside, TREE_ROOT)));
        flame_put_weight(out, &data->unit, tree_total(data->beside));
    }
    if (failed > 0)
        output_format(out, DOT "%s frame%s failed", format_count(failed).text,
                      failed == 1 ? "" : "s");
}

static void put_summary(const struct drawing *drawing)
{
    const struct flame_data *data = drawing->data;
    const struct flame_layout *layout = &drawing->layout;
    const uint64_t total = tree_total(data->tree);
    const uint64_t count = layout->count_total;
    struct output *out = drawing->page.out;

    output_text(out, "Total ");
    output_text(out, marks_prefix(tree_marks(data->tree, TREE_ROOT)));
    flame_put_weight(out, &data->unit, total);
    if (layout->whole > total) {
        output_text(out, " of ");
        flame_put_weight(out, &data->unit, layout->whole);
    }
    if (data->counted)
        output_format(out, " in %s %.*s", format_count(count).text,
                      (int)strlen(data->counted) - (count == 1), data->counted);
    put_outcomes(out, data);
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

static void put_change_legend(const struct drawing *drawing, struct legend *legend)
{
    for (int grew = 1; grew >= 0; grew--) {
        for (unsigned i = 1; i <= SCALE_SWATCHES; i++)
            legend_put_swatch(legend, picture_change_colour(
                                          CHANGE_STEPS * i * i / (SCALE_SWATCHES * SCALE_SWATCHES),
                                          (grew == 1) != drawing->style->negated));
        legend_put_caption(legend, grew ? "grew" : "shrank");
    }
    legend_put_swatch(legend, COLOUR_NEUTRAL);
    legend_put_caption(legend, "unchanged");
    if (drawing->layout.vanished > 0) {
        legend_put_swatch(legend, COLOUR_VANISHED);
        legend_put_caption(legend, "vanished, at its old width");
    }
}

/* A bit for each mark that a drawn frame has. */
static unsigned find_marks(const struct flame_layout *layout)
{
    unsigned marks = 0;

    for (size_t i = 0; i < layout->boxes.count; i++) {
        struct span name = layout->boxes.items[i].name;

        marks |= 1U << picture_take_mark(&name);
    }
    return marks & ~(1U << MARK_NONE);
}

static void put_mark_legend(const struct drawing *drawing, struct legend *legend, unsigned marks)
{
    for (enum picture_mark mark = MARK_KERNEL; mark < MARK_COUNT; mark++) {
        if (marks >> mark & 1) {
            const char *name = picture_mark_name(mark);

            legend_put_swatch(legend, picture_colour(drawing->style->palette, span_of(name), mark));
            legend_put_caption(legend, name);
        }
    }
}

static bool draws_failed_call(const struct flame_layout *layout)
{
    for (size_t i = 0; i < layout->boxes.count; i++)
        if (layout->boxes.items[i].marks.failed && layout->boxes.items[i].depth > 0)
            return true;
    return false;
}

/* Why the total is a lower bound, on one line, or else on two: the cause, and the remedy. */
static unsigned split_reason(const struct drawing *drawing, struct span lines[2])
{
    const struct picture_style *style = &drawing->style->page;
    const enum bound_cause cause = tree_marks(drawing->data->tree, TREE_ROOT).bound;

    if (cause == BOUND_NONE)
        return 0;
    lines[0] = lines[1] = span_of(bound_reason(cause));
    if (picture_text_width(style, span_of(REASON_START)) + picture_text_width(style, lines[0]) <=
        (uint64_t)(style->width - 2 * PICTURE_MARGIN) * PIXEL)
        return 1;
    lines[0] = span_take_until(&lines[1], ';');
    lines[1] = span_trim(lines[1]);
    return 2;
}

static void put_reason(struct drawing *drawing)
{
    struct span lines[2];

    for (unsigned i = 0, count = split_reason(drawing, lines); i < count; i++) {
        picture_begin_line(&drawing->page, i == 0 ? "reason" : "remedy");
        output_text(drawing->page.out, i == 0 ? REASON_START : "");
        output_escaped(drawing->page.out, lines[i], ESCAPE_XML);
        output_text(drawing->page.out, i + 1 < count ? ";</text>\n" : "</text>\n");
    }
}

static void put_heading(struct drawing *drawing, unsigned marks)
{
    picture_begin_line(&drawing->page, "summary");
    put_summary(drawing);
    output_text(drawing->page.out, "</text>\n");
    put_reason(drawing);

    struct legend legend = legend_begin(&drawing->page);

    if (drawing->data->is_differential)
        put_change_legend(drawing, &legend);
    else
        put_mark_legend(drawing, &legend, marks);
    if (draws_failed_call(&drawing->layout)) {
        legend_put_swatch(&legend, COLOUR_FAILED);
        legend_put_caption(&legend, "failed");
    }
    legend_end(&legend);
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
    struct drawing drawing = {.data = data, .style = style, .layout = flame_lay_out(data, style)};
    const unsigned marks = find_marks(&drawing.layout);
    const bool has_legend =
        data->is_differential || marks != 0 || draws_failed_call(&drawing.layout);
    struct span reason[2];

    drawing.largest_change = find_largest_change(&drawing.layout);
    drawing.page = (struct picture_page){.out = out,
                                         .style = &style->page,
                                         .title = title_of(&drawing),
                                         .lines = 1U + split_reason(&drawing, reason) + has_legend,
                                         .rows = drawing.layout.rows};
    if (drawing.layout.rows == 0) {
        picture_write_empty(&drawing.page, "There is no data to show.");
        return;
    }
    picture_begin(&drawing.page, SCRIPTS);
    flame_draw_frames(&drawing);
    picture_begin_heading(&drawing.page);
    put_heading(&drawing, marks);
    picture_end_heading(&drawing.page, "");
    flame_put_tree(&drawing);
    picture_end(&drawing.page);
    array_free(&drawing.layout.boxes);
}
