/* A line of SVG for each frame, for viewers without scripts. graph.js keeps the same rules. */
#include "common/base/units.h"
#include "formats/picture/flame/drawing.h"
#include "formats/picture/flame/weights.h"
#include "formats/picture/page/shapes.h"

/* Avoids a printf for every frame, which would take as long as reading the input. */
static ALWAYS_INLINE void put_number(struct output *out, const char *before, uint64_t value)
{
    output_text(out, before);
    output_decimal(out, value);
}

static struct picture_shape shape_of(const struct drawing *drawing, const struct flame_box *box)
{
    const struct flame_layout *layout = &drawing->layout;
    const uint64_t row = drawing->style->inverted ? box->depth : layout->rows - 1 - box->depth;

    return picture_shape_of(&drawing->page, row, box->start, box->total, layout->extent);
}

static uint32_t colour_of(const struct drawing *drawing, const struct flame_box *box,
                          struct span name, enum picture_mark mark)
{
    if (box->vanished)
        return box->remains ? COLOUR_ROOT : COLOUR_VANISHED;
    if (box->marks.failed && box->depth > 0)
        return COLOUR_FAILED;
    if (!drawing->data->is_differential)
        return box->depth == 0 ? COLOUR_ROOT : picture_colour(drawing->style->palette, name, mark);

    const uint64_t change = distance_u64(box->total, box->count_total);
    const uint64_t steps = scale_u64(change, CHANGE_STEPS, max_u64(drawing->largest_change, 1));

    return picture_change_colour((unsigned)steps,
                                 (box->total > box->count_total) != drawing->style->negated);
}

static void put_details(const struct drawing *drawing, const struct flame_box *box)
{
    const struct flame_data *data = drawing->data;
    const bool has_self = box->depth > 0 && !drawing->style->reversed;
    const uint64_t count = has_self ? box->count : box->count_total;
    struct output *out = drawing->page.out;

    if (box->vanished) {
        output_text(out, "in call paths that vanished: ");
        flame_put_weight(out, &data->unit, box->total);
        output_format(out, ", %s of the old total",
                      format_share(box->total, drawing->layout.count_total).text);
        if (box->remains)
            output_text(out, "; this frame remains");
        return;
    }
    output_text(out, marks_prefix(box->marks));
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
        output_text(out, marks_prefix(box->marks));
        flame_put_weight(out, &data->unit, box->self);
    }
    if (has_self && data->is_differential) {
        output_text(out, ", self change ");
        flame_put_change(out, &data->unit, box->count, box->self);
    }
    if (data->counted && (has_self || box->depth == 0)) {
        /*
         * A count of calls is the frame's own; a count of samples, like the weight, includes
         * callees.
         */
        const uint64_t shown = strcmp(data->counted, "calls") == 0 ? count : box->count_total;

        output_format(out, ", %s %.*s", format_count(shown).text,
                      (int)strlen(data->counted) - (shown == 1), data->counted);
    }
    if (box->marks.is_beside)
        output_text(out, ", beside the main call");
    if (box->marks.failed)
        output_text(out, ", failed");
}

/* The note at the right end of a frame that has room for it. */
static void put_note(struct output *note, const struct flame_data *data,
                     const struct flame_box *box)
{
    if (box->remains)
        return;
    output_text(note, marks_prefix(box->marks));
    if (box->vanished)
        flame_put_change(note, &data->unit, box->total, 0);
    else if (!data->is_differential)
        flame_put_weight(note, &data->unit, box->total);
    else if (box->total != box->count_total)
        flame_put_change(note, &data->unit, box->count_total, box->total);
}

static void put_frame(const struct drawing *drawing, const struct flame_box *box, struct span note)
{
    const struct picture_shape shape = shape_of(drawing, box);
    struct span name = box->name;
    const enum picture_mark mark = picture_take_mark(&name);
    struct output *out = drawing->page.out;

    output_text(out, box->vanished ? "<g class=\"vanished\" data-name=\"" : "<g data-name=\"");
    output_escaped(out, name, ESCAPE_XML);
    put_number(out, "\" data-depth=\"", box->depth);
    put_number(out, "\" data-start=\"", box->start);
    put_number(out, "\" data-total=\"", box->total);
    output_text(out, "\"><title>");
    output_escaped(out, name, ESCAPE_XML);
    output_text(out, " (");
    put_details(drawing, box);
    if (mark != MARK_NONE)
        output_format(out, ", %s", picture_mark_name(mark));
    output_text(out, ")</title>");
    picture_put_rect(&drawing->page, shape, colour_of(drawing, box, name, mark));
    picture_put_labels(&drawing->page, shape, name, note);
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
