/* A line of SVG for each box, for viewers without scripts. lanes.js keeps the same rules. */
#include "common/base/units.h"
#include "formats/picture/page/colours.h"
#include "formats/picture/page/shapes.h"
#include "formats/picture/page/text.h"
#include "formats/picture/timeline/parts.h"
#include "formats/picture/timeline/states.h"

enum {
    STATIC_BOXES = 4000,
    COARSEST_PIXELS = 64,
    NARROW = 3 * PIXEL,
    LOG_ROOM = 8, /* that a line of the log needs for a label, in units of the font's size */
    COLOUR_MERGED = 0xb9b4ad,
    COLOUR_NARROW_UNKNOWN = 0x8d8880,
    COLOUR_MILESTONE = 0x3f86e0,
};

/* What each kind of lane has, in the plural. */
static const char *const CONTENTS[] = {[LANE_MILESTONES] = "milestones",
                                       [LANE_LOG] = "lines",
                                       [LANE_GAPS] = "gaps",
                                       [LANE_CPU] = "runs",
                                       [LANE_WAITS] = "waits",
                                       [LANE_THREAD] = "calls",
                                       [LANE_TASK] = "states"};

struct placed_box {
    const struct lane_box *box;
    struct picture_shape shape;
    uint64_t room_after; /* up to the next box of its row */
};

struct lane_drawing {
    const struct picture_page *page;
    const struct timeline_layout *layout;
    const struct shown_lane *shown;
    struct output label; /* these two are of the current box */
    struct output note;
};

static uint32_t colour_of(const struct lane_drawing *drawing, const struct lane_box *box)
{
    if (box->flags & BOX_UNKNOWN)
        return COLOUR_HATCHED;
    if (box->flags & BOX_FAILED)
        return COLOUR_FAILED;
    if (box->state != BOX_STATELESS)
        return STATE_LOOKS[box->state].colour;
    if (box->flags & BOX_ON_PATH)
        return COLOUR_ON_PATH;
    if (drawing->shown->lane->kind == LANE_MILESTONES)
        return COLOUR_MILESTONE;
    if (box->label == NONE || drawing->shown->lane->kind == LANE_LOG)
        return COLOUR_MERGED;
    return picture_colour(timeline_palette(drawing->layout->timeline, box->label),
                          trace_label(drawing->layout->trace, box->label), MARK_NONE);
}

static void describe(struct lane_drawing *drawing, const struct lane_box *box)
{
    const enum lane_kind kind = drawing->shown->lane->kind;

    output_clear(&drawing->label);
    output_clear(&drawing->note);
    if (box->label != NONE)
        output_span(&drawing->label, trace_label(drawing->layout->trace, box->label));
    else if (box->flags & BOX_UNKNOWN)
        output_text(&drawing->label, "unknown");
    else if (kind == LANE_TASK)
        output_format(&drawing->label, "%s%s", box->count > 1 ? "mostly " : "",
                      STATE_LOOKS[box->state].name);
    else if (box->count > 1)
        output_format(&drawing->label, "%s %s", format_count(box->count).text, CONTENTS[kind]);
    else
        output_text(&drawing->label, "unnamed");
    if (box->label != NONE && box->count > 1)
        output_format(&drawing->label, " \xc3\x97%s", format_count(box->count).text);
    if (box->flags & BOX_FAILED && !(box->flags & BOX_UNKNOWN))
        output_text(&drawing->note, "failed, ");
    if (kind == LANE_WAITS && box->count == 1)
        output_text(&drawing->note, "waited ");
    if (box->flags & BOX_LOWER_BOUND && !(box->flags & BOX_UNKNOWN))
        output_text(&drawing->note, "at least ");
    if (box->label != NONE && box->flags & BOX_UNKNOWN)
        output_text(&drawing->note, "unknown");
    else if (kind != LANE_LOG)
        output_text(
            &drawing->note,
            format_duration(kind == LANE_MILESTONES ? box->start : box->end - box->start).text);
    if (box->flags & BOX_REPEATED && box->state != BOX_STATELESS)
        output_format(&drawing->note, ", mostly %s", STATE_LOOKS[box->state].name);
}

/* Who ended a task's sleep, or else the arguments of a step. */
static void put_detail(const struct lane_drawing *drawing, const struct lane_box *box)
{
    const bool is_task = drawing->shown->lane->kind == LANE_TASK;
    struct output *out = drawing->page->out;

    if (box->detail == NONE)
        return;
    output_text(out, is_task ? ", woken by " : ", ");
    output_escaped(out, trace_label(drawing->layout->trace, box->detail), ESCAPE_XML);
    if (is_task && box->tid != NONE)
        output_format(out, " %" PRIu32, box->tid);
}

/* Beside the box if they do not fit in it, and fit there. Returns the end of what is now taken. */
static uint64_t put_labels(struct lane_drawing *drawing, const struct placed_box *placed,
                           uint64_t taken)
{
    const struct picture_page *page = drawing->page;
    const struct picture_shape shape = placed->shape;
    const struct span label = output_contents(&drawing->label),
                      note = output_contents(&drawing->note);
    const uint64_t width = picture_text_width(page->style, label) + 2 * LABEL_PADDING +
                           picture_text_width(page->style, note) + LABEL_PADDING;
    const bool is_log = drawing->shown->lane->kind == LANE_LOG;
    const bool fits_after = placed->room_after >=
                            (is_log ? (uint64_t)LOG_ROOM * page->style->font_size * PIXEL : width);
    const bool is_minor = drawing->shown->lane->kind == LANE_TASK ||
                          (!lane_has_instants(drawing->shown->lane) &&
                           !(placed->box->flags & BOX_REPEATED) && shape.width < NARROW);
    struct output text = {0};

    if (width + NOTE_GAP <= shape.width || is_minor ||
        (!fits_after && (is_log || taken + width > shape.x))) {
        picture_put_labels(page, shape, label, note);
        return shape.x + shape.width;
    }
    picture_put_fitted(&text, page->style, label,
                       is_log ? placed->room_after - 2 * LABEL_PADDING : width);
    output_char(&text, ' ');
    output_span(&text, note);
    picture_put_text(page,
                     is_log       ? "quiet"
                     : fits_after ? "beside"
                                  : "beside before",
                     fits_after ? shape.x + shape.width + LABEL_PADDING : shape.x - LABEL_PADDING,
                     shape.y, output_contents(&text));
    output_free(&text);
    return shape.x + shape.width + (fits_after ? width : 0);
}

static uint64_t put_box(struct lane_drawing *drawing, const struct placed_box *placed,
                        uint64_t taken)
{
    const struct lane_box *box = placed->box;
    const struct picture_page *page = drawing->page;
    struct output *out = page->out;

    describe(drawing, box);
    if (drawing->shown->lane->kind == LANE_MILESTONES && box->count == 1)
        output_format(out,
                      "<path class=\"milestone\" d=\"M%" PRIu64 ".5 %" PRIu64 "V%" PRIu64 "\"/>\n",
                      placed->shape.x / PIXEL, placed->shape.y / PIXEL,
                      page->top + page->rows * page->style->row_height);
    output_text(out, "<g data-name=\"");
    output_escaped(out, output_contents(&drawing->label), ESCAPE_XML);
    output_text(out, "\"><title>");
    output_escaped(out, output_contents(&drawing->label), ESCAPE_XML);
    output_text(out, " (");
    if (!lane_has_instants(drawing->shown->lane)) {
        output_span(out, output_contents(&drawing->note));
        output_text(out, ", ");
    }
    output_format(out, "at %s", format_duration(box->start).text);
    put_detail(drawing, box);
    output_text(out, ")</title>");
    picture_put_rect(page, placed->shape,
                     box->flags & BOX_UNKNOWN && placed->shape.width <= NARROW
                         ? COLOUR_NARROW_UNKNOWN
                         : colour_of(drawing, box));
    taken = put_labels(drawing, placed, taken);
    output_text(out, "</g>\n");
    return taken;
}

static void put_boxes(struct lane_drawing *drawing, const struct lane *lane)
{
    const struct shown_lane *shown = drawing->shown;
    const struct timeline_layout *layout = drawing->layout;
    uint32_t *order = lane_outer_first(lane);
    struct placed_box *placed = allocate(lane->boxes.count, sizeof *placed);
    uint64_t *edges =
        allocate(shown->rows, sizeof *edges); /* by row: where free room ends, or starts */

    for (size_t row = 0; row < shown->rows; row++)
        edges[row] = (uint64_t)(drawing->page->style->width - PICTURE_MARGIN) * PIXEL;
    for (size_t i = lane->boxes.count; i-- > 0;) {
        const struct lane_box *box = &lane->boxes.items[order[i]];
        const uint64_t row = timeline_row(shown, box, i);
        uint64_t *edge = &edges[row - shown->first_row];
        struct picture_shape shape = picture_shape_of(
            drawing->page, row, box->start - layout->origin, box->end - box->start, layout->extent);

        shape.width = max_u64(shape.width, PIXEL);
        placed[i] = (struct placed_box){box, shape, *edge - min_u64(*edge, shape.x + shape.width)};
        *edge = shape.x;
    }
    for (size_t row = 0; row < shown->rows; row++)
        edges[row] = (uint64_t)(PICTURE_MARGIN + drawing->page->gutter) * PIXEL;
    for (size_t i = 0; i < lane->boxes.count; i++) {
        uint64_t *edge = &edges[timeline_row(shown, placed[i].box, i) - shown->first_row];

        *edge = put_box(drawing, &placed[i], *edge);
    }
    free(edges);
    free(placed);
    free(order);
}

/* Behind what is on a critical path. */
static void put_band(const struct picture_page *page, uint64_t row, uint32_t rows)
{
    output_format(page->out,
                  "<rect class=\"path\" y=\"%" PRIu64 "\" width=\"100%%\" height=\"%u\"/>\n",
                  picture_shape_of(page, row, 0, 1, 1).y / PIXEL, rows * page->style->row_height);
}

static void put_title(struct lane_drawing *drawing)
{
    const struct picture_page *page = drawing->page;
    const struct picture_shape shape =
        picture_shape_of(page, drawing->shown->first_row - 1, 0, 1, 1);

    output_format(page->out, "<path class=\"grid\" d=\"M0 %" PRIu64 ".5H%u\"/>", shape.y / PIXEL,
                  page->style->width);
    output_clear(&drawing->label);
    picture_put_fitted(&drawing->label, page->style,
                       trace_label(drawing->layout->trace, drawing->shown->title), shape.width);
    picture_put_text(page, "quiet lane", PICTURE_MARGIN * PIXEL, shape.y,
                     output_contents(&drawing->label));
    output_char(page->out, '\n');
}

/* In the gutter, indented by its depth in the tree of forks. */
static void put_task_name(struct lane_drawing *drawing)
{
    const struct picture_page *page = drawing->page;
    const struct lane *lane = drawing->shown->lane;
    const uint64_t indent =
        min_u64(lane->indent, MOST_INDENT) * page->style->font_size * PIXEL * 2 / 3;
    const uint64_t gutter = (uint64_t)page->gutter * PIXEL;

    output_clear(&drawing->label);
    output_clear(&drawing->note);
    if (lane->comm != NONE)
        output_span(&drawing->note, trace_label(drawing->layout->trace, lane->comm));
    output_format(&drawing->note, " %" PRIu32, lane->number);
    picture_put_fitted(&drawing->label, page->style, output_contents(&drawing->note),
                       gutter - min_u64(gutter, indent + LABEL_PADDING));
    picture_put_text(page, "beside task", PICTURE_MARGIN * PIXEL + indent,
                     picture_shape_of(page, drawing->shown->first_row, 0, 1, 1).y,
                     output_contents(&drawing->label));
    output_char(page->out, '\n');
}

static size_t count_boxes(const struct timeline_layout *layout, uint64_t resolution)
{
    size_t count = 0;

    for (size_t i = 0; i < layout->lanes.count; i++) {
        struct lane lane = lane_coarsened(layout->lanes.items[i].lane, resolution);

        count += lane.boxes.count;
        array_free(&lane.boxes);
    }
    return count;
}

/* The finest, from an eighth of a pixel up, that leaves few enough boxes; 0 if all of them are. */
static uint64_t choose_resolution(const struct picture_page *page,
                                  const struct timeline_layout *layout)
{
    const uint64_t pixel = layout->extent / page->style->width + 1;
    /* Each task's lane is full of boxes, so many tasks leave room for only a few in each. */
    const unsigned coarsest =
        layout->timeline->options.shows_tasks ? page->style->width : COARSEST_PIXELS;
    uint64_t resolution = pixel / 8 + 1;
    size_t count = 0;

    for (size_t i = 0; i < layout->lanes.count; i++)
        count += layout->lanes.items[i].lane->boxes.count;
    if (count <= STATIC_BOXES)
        return 0;
    while (resolution / coarsest < pixel && resolution < TIME_MAX &&
           count_boxes(layout, resolution) > STATIC_BOXES)
        resolution *= 2;
    return resolution;
}

uint64_t timeline_draw_lanes(const struct picture_page *page, const struct timeline_layout *layout)
{
    const uint64_t resolution = choose_resolution(page, layout);
    struct lane_drawing drawing = {.page = page, .layout = layout};

    for (size_t i = 0; i < layout->lanes.count; i++) {
        struct lane lane = lane_coarsened(layout->lanes.items[i].lane, resolution);

        drawing.shown = &layout->lanes.items[i];
        if (lane.role == LANE_PATH)
            put_band(page, drawing.shown->first_row - 1, drawing.shown->rows + 1);
        if (lane.is_on_path)
            put_band(page, drawing.shown->first_row, 1);
        if (drawing.shown->title != NONE)
            put_title(&drawing);
        if (lane.kind == LANE_TASK)
            put_task_name(&drawing);
        put_boxes(&drawing, &lane);
        array_free(&lane.boxes);
    }
    output_free(&drawing.label);
    output_free(&drawing.note);
    return resolution;
}
