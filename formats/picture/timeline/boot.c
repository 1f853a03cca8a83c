#include "formats/picture/timeline/boot.h"

#include "formats/picture/timeline/path.h"

/* A filter may have dropped the main call, and kept its site. */
static bool has_boot_site(struct trace *trace)
{
    for (uint32_t i = 0; i < trace->part.sites.count; i++)
        if (trace->part.sites.items[i].is_main && !timeline_is_path_site(trace, i))
            return true;
    return false;
}

/* The steps beside a path are arranged as a boot's are, unless they are a task's calls. */
void timeline_find_boot(struct timeline *timeline)
{
    const bool is_boot = timeline->main_thread != NONE || has_boot_site(timeline->trace);

    for (uint32_t id = 0; id < timeline->lane_of_thread.count; id++) {
        if (timeline->lane_of_thread.items[id] == 0)
            continue;

        struct lane *lane = &timeline->lanes.items[timeline->lane_of_thread.items[id] - 1];

        if (id == timeline->path_thread)
            lane->role = LANE_PATH;
        else if (id == timeline->main_thread)
            lane->role = LANE_BOOT_MAIN;
        else if (is_boot || (timeline->path_thread != NONE && lane->number == NONE))
            lane->role = LANE_BOOT_OTHER;
    }
}

uint32_t timeline_boot_event(struct trace *trace, const struct event *event, enum lane_kind *lane)
{
    const struct event_type *type = &trace->part.types.items[event->type];
    const bool is_log = span_is(type->name, "log");

    if (!is_log && !span_is(type->name, "milestone"))
        return NONE;

    const uint32_t field = event_type_field(type, is_log ? "text" : "name");

    if (field == NONE || type->fields[field].kind != FIELD_TEXT)
        return NONE;
    *lane = is_log ? LANE_LOG : LANE_MILESTONES;
    return names_intern(&trace->labels, value_span(event->values[field]));
}

static enum picture_palette_index palette_of(struct span name)
{
    static const struct {
        const char *name;
        enum picture_palette_index palette;
    } known[] = {
        {"kernel", PALETTE_BLUE},    {"async", PALETTE_AQUA},        {"probes", PALETTE_AQUA},
        {"modules", PALETTE_PURPLE}, {"userspace", PALETTE_GREEN},   {"units", PALETTE_GREEN},
        {"boot", PALETTE_YELLOW},    {"milestones", PALETTE_YELLOW}, {"handoff", PALETTE_RED}};

    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (span_is(name, known[i].name))
            return known[i].palette;
    return PALETTE_HOT;
}

/* A box follows those inside it, so going backwards meets a phase before its steps. */
static void colour_lane(struct timeline *timeline, const struct lane *lane)
{
    const bool is_main = lane->role == LANE_BOOT_MAIN;
    enum picture_palette_index palette =
        lane->comm == NONE ? PALETTE_HOT : palette_of(trace_label(timeline->trace, lane->comm));

    for (size_t i = lane->boxes.count; i-- > 0;) {
        const struct lane_box *box = &lane->boxes.items[i];

        if (is_main && box->depth <= 1 && box->label != NONE)
            palette = palette_of(trace_label(timeline->trace, box->label));
        timeline_set_palette(timeline, box->label, palette);
    }
}

/* A name that is in both kinds of lane gets the main one's colours. */
void timeline_colour_boots(struct timeline *timeline)
{
    static const enum lane_role roles[] = {LANE_BOOT_OTHER, LANE_BOOT_MAIN};

    for (size_t role = 0; role < COUNT_OF(roles); role++)
        for (size_t i = 0; i < timeline->lanes.count; i++)
            if (timeline->lanes.items[i].role == roles[role])
                colour_lane(timeline, &timeline->lanes.items[i]);
}
