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
    struct lane_counts counts[LANE_THREAD + 1] = {{0}};
    uint64_t merged = 0;
    bool has_unknown = false;
    bool has_break = false;
    bool is_boot = false;

    for (size_t i = 0; i < layout->lanes.count; i++) {
        const struct lane *lane = layout->lanes.items[i].lane;

        if (lane->role == LANE_BOOT_REPEATED)
            continue;
        counts[lane->kind].lanes++;
        is_boot |= lane->role != LANE_PLAIN;
        for (size_t j = 0; j < lane->boxes.count; j++) {
            const struct lane_box *box = &lane->boxes.items[j];

            counts[lane->kind].boxes += box->count + box->inner;
            merged += (box->count > 1 ? box->count : 0) + box->inner;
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

/* The longest calls and runs that have none inside them. */
static void put_longest(struct output *out, const struct timeline_layout *layout)
{
    const struct lane_box *longest[LONGEST_SHOWN + 1] = {0};

    for (size_t i = 0; i < layout->lanes.count; i++) {
        const struct lane *lane = layout->lanes.items[i].lane;

        for (size_t j = 0; j < lane->boxes.count; j++) {
            const struct lane_box *box = &lane->boxes.items[j];
            size_t place = LONGEST_SHOWN;

            if (box->busy == 0 || box->flags & BOX_REPEATED || box->inner > 0 || box->count > 1 ||
                box->label == NONE || (j > 0 && box[-1].depth > box->depth))
                continue;
            for (; place > 0 && (!longest[place - 1] || longest[place - 1]->busy < box->busy);
                 place--)
                longest[place] = longest[place - 1];
            longest[place] = box;
        }
    }
    for (size_t i = 0; i < LONGEST_SHOWN && longest[i]; i++)
        put_box(out, layout, i == 0 ? "Longest: " : DOT, longest[i]);
}

void timeline_put_highlights(struct output *out, const struct timeline_layout *layout)
{
    for (size_t i = 0; i < layout->lanes.count; i++)
        if (put_phases(out, layout, layout->lanes.items[i].lane))
            return;
    put_longest(out, layout);
}
