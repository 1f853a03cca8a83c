/*
 * Turns the printed fields of a tracepoint into a type and values, under the names that trace.dat
 * gives them. ftrace and perf script print them alike. Set `frames` in a zeroed struct, for one
 * part.
 */
#ifndef UBT_LINUX_TRACEPOINT_PRINTED_FIELDS_H
#define UBT_LINUX_TRACEPOINT_PRINTED_FIELDS_H

#include "formats/linux/tracepoint/pattern.h"
#include "formats/linux/tracepoint/printed_frames.h"
#include "formats/linux/tracepoint/split.h"

enum {
    RECENT_KINDS = 64
};

struct text_layout {
    struct line_pattern pattern;
    uint32_t type; /* NONE until it is defined */
    bool is_plain; /* its values need no change */
};

/* The events of one name. Those that print different fields get different types. */
struct text_kind {
    struct span name;  /* including its system, if that is known */
    struct span event; /* the name without its system */
    struct span unit;  /* for the caller to set, before the first use, if they are samples */
    int role;          /* for the caller; 0 at first */
    bool is_switch;
    ARRAY(struct text_layout) layouts;
    uint32_t bare_type; /* with no fields; NONE until it is defined */
    uint32_t type_count;
};

struct text_fields {
    struct text_frames *frames;
    struct names names;
    ARRAY(struct text_kind) kinds; /* by id in `names` */
    uint32_t
        recent[RECENT_KINDS]; /* ids plus one, placed by a hash far cheaper than that of `names` */
    struct names signatures;  /* of the types of split lines */
    ARRAY(uint32_t) types;    /* by id in `signatures` */
    struct output signature;
    struct output line; /* the value of a PATTERN_LINE */
    struct pool pool;
    struct field_list list;
    struct value values[PATTERN_STEPS_MAX];
    const struct text_layout *matched; /* by the last line; NULL if it was split */
};

/* For "sched_switch" or "sched:sched_switch", but no empty name. It is good until the next call. */
struct text_kind *text_fields_kind(struct text_fields *fields, struct span name);
/*
 * Sets the event's type, and its values, which are good until the next call and as long as `text`.
 * False for a switch that lacks some of its fields.
 */
bool text_fields_parse(struct text_fields *fields, struct text_kind *kind, struct span text,
                       struct event *event);
/* A value of the event last parsed, or NULL. */
const struct value *text_fields_value(const struct text_fields *fields, const char *name);
/* Whether a line that has no newline ends with a field that cannot have been cut. */
bool ends_with_whole_field(struct span line);
void text_fields_free(struct text_fields *fields);

#endif
