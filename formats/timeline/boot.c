#include "formats/timeline/boot.h"

bool timeline_is_boot(const struct trace *trace)
{
    return span_is(trace_fact(trace, "format"), "boot");
}

uint32_t timeline_boot_event(struct trace *trace, const struct event *event, enum lane_kind *lane)
{
    const struct event_type *type = &trace->part.types.items[event->type];
    const bool is_log = span_is(type->name, "log");
    const uint32_t field = event_type_field(type, is_log ? "text" : "name");

    if ((!is_log && !span_is(type->name, "milestone")) || field == NONE ||
        type->fields[field].kind != FIELD_TEXT)
        return NONE;
    *lane = is_log ? LANE_LOG : LANE_MILESTONES;
    return names_intern(&trace->labels, value_span(event->values[field]));
}

uint8_t timeline_boot_flags(const struct call *exit)
{
    if (exit->bound == BOUND_HANDOFF && exit->repair == REPAIR_LOST)
        return BOX_UNKNOWN;
    return exit->bound != BOUND_NONE ? BOX_LOWER_BOUND : 0;
}

enum picture_palette_index timeline_boot_palette(struct span name)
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
