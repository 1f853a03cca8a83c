/* What the heading of a timeline says in words. */
#include "common/base/units.h"
#include "formats/picture/timeline/parts.h"

enum {
    LONGEST_SHOWN = 4,
    MOST_PHASES = 6,
};

struct lane_counts {
    uint64_t lanes;
    uint64_t boxes; /* merged ones included */
};

static void put_count(struct output *out, const char *before, uint64_t count, const char *noun)
{
    output_format(out, "%s%s %s%s", before, format_count(count).text, noun, count == 1 ? "" : "s");
}

void timeline_put_summary(struct output *out, const struct timeline_layout *layout,
                          uint64_t resolution)
{
    struct lane_counts counts[LANE_KIND_COUNT] = {{0}};
    uint64_t merged = 0;
    uint64_t instants = 0; /* calls of no duration */
    bool has_unknown = false;
    bool has_break = false;
    bool is_boot = false;

    for (size_t i = 0; i < layout->lanes.count; i++) {
        const struct lane *lane = layout->lanes.items[i].lane;

        if (lane_is_repeated(lane))
            continue;
        counts[lane->kind].lanes +=
            lane->kind != LANE_CPU || lane->section == layout->lanes.items[0].lane->section;
        is_boot |= lane->role != LANE_PLAIN;
        for (size_t j = 0; j < lane->boxes.count; j++) {
            const struct lane_box *box = &lane->boxes.items[j];

            counts[lane->kind].boxes += box->count + box->inner;
            merged += (box->count > 1 ? box->count : 0) + box->inner;
            instants += lane->kind == LANE_THREAD && box->end == box->start &&
                        !(box->flags & (BOX_UNKNOWN | BOX_LOWER_BOUND));
            has_break |= lane->kind == LANE_MILESTONES && box->flags & BOX_UNKNOWN;
            has_unknown |= (box->flags & BOX_UNKNOWN) != 0;
        }
    }
    output_format(out, "Spans %s%s", layout->timeline->is_lower_bound ? "at least " : "",
                  format_duration(layout->extent).text);
    if (counts[LANE_THREAD].lanes > 0) {
        put_count(out, DOT, counts[LANE_THREAD].boxes, is_boot ? "step" : "call");
        if (!is_boot)
            put_count(out, " in ", counts[LANE_THREAD].lanes, "thread");
    }
    if (layout->timeline->failed_calls > 0)
        output_format(out, ", %s failed", format_count(layout->timeline->failed_calls).text);
    if (instants > 0 && merged == 0)
        output_format(out, ", %s of 0 ns", format_count(instants).text);
    if (counts[LANE_TASK].lanes > 0)
        put_count(out, DOT, counts[LANE_TASK].lanes, "task");
    if (counts[LANE_CPU].lanes > 0)
        put_count(out, DOT, counts[LANE_CPU].lanes, "CPU");
    if (merged > 0)
        output_format(out, DOT "merged: %s that were shorter than %s", format_count(merged).text,
                      format_duration(resolution).text);
    if (layout->lanes_left_out > 0)
        put_count(out, DOT "left out: the least busy ", layout->lanes_left_out, "lane");
    if (has_break)
        output_text(out, DOT "the hand-off took an unknown time, so what follows may be later");
    else if (has_unknown)
        output_text(out, DOT "hatched time is unknown");
}

static void put_box(struct output *out, const struct timeline_layout *layout, const char *before,
                    const struct lane_box *box)
{
    output_text(out, before);
    output_escaped(out, trace_label(layout->trace, box->label), ESCAPE_XML);
    output_format(out, " %s%s", box->flags & BOX_LOWER_BOUND ? "at least " : "",
                  box->flags & BOX_UNKNOWN ? "unknown" : format_duration(box->busy).text);
    if (box->flags & BOX_FAILED)
        output_text(out, " (failed)");
}

/* False, with nothing written, unless the lane is that of one boot with a few phases. */
static bool put_phases(struct output *out, const struct timeline_layout *layout,
                       const struct lane *lane)
{
    const struct lane_box *outer[MOST_PHASES + 1];
    size_t count = 0;

    for (size_t i = 0; lane->role == LANE_BOOT_MAIN && i < lane->boxes.count; i++) {
        const struct lane_box *box = &lane->boxes.items[i];

        if (box->depth > 1)
            continue;
        if (count == COUNT_OF(outer) || box->label == NONE ||
            (box->depth == 0) != (i + 1 == lane->boxes.count))
            return false;
        outer[count++] = box;
    }
    for (size_t i = 0; i < count; i++)
        put_box(out, layout, i == 0 ? "" : i == 1 ? ": " : DOT, outer[(i + count - 1) % count]);
    return count > 0;
}

/* The longest boxes that have none inside them: the repeated steps of a path, or calls and runs. */
static void put_longest(struct output *out, const struct timeline_layout *layout, bool of_path)
{
    const struct lane_box *longest[LONGEST_SHOWN + 1] = {0};

    for (size_t i = 0; i < layout->lanes.count; i++) {
        const struct lane *lane = layout->lanes.items[i].lane;

        if (of_path ? lane->role != LANE_PATH_REPEATED
                    : lane_is_repeated(lane) || lane->kind == LANE_WAITS)
            continue;
        for (size_t j = 0; j < lane->boxes.count; j++) {
            const struct lane_box *box = &lane->boxes.items[j];
            size_t place = LONGEST_SHOWN;

            if (box->busy == 0 || (box->inner > 0 && !of_path) || box->count > 1 ||
                box->label == NONE || (j > 0 && box[-1].depth > box->depth))
                continue;
            for (; place > 0 && (!longest[place - 1] || longest[place - 1]->busy < box->busy);
                 place--)
                longest[place] = longest[place - 1];
            longest[place] = box;
        }
    }
    for (size_t i = 0; i < LONGEST_SHOWN && longest[i]; i++)
        put_box(out, layout, i > 0 ? DOT : of_path ? ", with " : "Longest: ", longest[i]);
}

/* The main call of a lane that has this role, or NULL. */
static const struct lane_box *main_call(const struct lane *lane, enum lane_role role)
{
    const struct lane_box *last = array_last(&lane->boxes);

    return lane->role == role && last->depth == 0 && last->label != NONE ? last : NULL;
}

/* False, with nothing written, unless stacked parts have main calls in lanes of this role. */
static bool put_parts(struct output *out, const struct timeline_layout *layout, enum lane_role role)
{
    bool has_any = false;

    for (size_t i = 0; i < layout->lanes.count; i++) {
        const struct lane *lane = layout->lanes.items[i].lane;

        if (lane->section == 0 || !main_call(lane, role))
            continue;
        output_format(out, "%s %" PRIu32, has_any ? DOT "part" : "Part", lane->section);
        put_box(out, layout, ": ", main_call(lane, role));
        has_any = true;
    }
    return has_any;
}

void timeline_put_highlights(struct output *out, const struct timeline_layout *layout)
{
    if (put_parts(out, layout, LANE_PATH) || put_parts(out, layout, LANE_BOOT_MAIN))
        return;
    for (size_t i = 0; i < layout->lanes.count; i++) {
        const struct lane *lane = layout->lanes.items[i].lane;

        if (main_call(lane, LANE_PATH) && layout->trace->part_count == 1) {
            put_box(out, layout, "Critical ", main_call(lane, LANE_PATH));
            put_longest(out, layout, true);
            return;
        }
        if (put_phases(out, layout, lane))
            return;
    }
    put_longest(out, layout, false);
}

void timeline_put_waits(struct output *out, const struct timeline_layout *layout)
{
    const struct timeline_waits *waits = &layout->timeline->waits;
    const struct timeline_wait *longest = &waits->list.items[0];

    output_text(out, "Longest wait for a CPU: ");
    output_escaped(
        out, longest->comm == NONE ? span_of("unnamed") : trace_label(layout->trace, longest->comm),
        ESCAPE_XML);
    output_format(out, " %s, at %s", format_duration(longest->length).text,
                  format_duration(longest->start).text);
    if (longest->section > 0)
        output_format(out, " of part %" PRIu32, longest->section);
    if (waits->left_out == 0 || layout->timeline->options.shows_tasks)
        return;
    put_count(out, DOT "not drawn: ", waits->left_out, "wait");
    output_format(out, " of up to %s, which -f tasks shows",
                  format_duration(waits->longest_left_out).text);
}
