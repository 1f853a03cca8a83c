/*
 * What text leaves out about the kernel's events: the system that each belongs to, and the names
 * and kinds of fields that are printed under another name, or under none.
 */
#ifndef UBT_LINUX_TRACEPOINT_LAYOUTS_H
#define UBT_LINUX_TRACEPOINT_LAYOUTS_H

#include "common/base/span.h"

/*
 * One way in which events print their fields. In the pattern, "{K NAME}" is a field, and "{K}" is
 * one named by the "NAME=" before it. The name "-" drops the value. K is one of the kinds below.
 */
struct event_layout {
    const char *events; /* their names, with blanks between */
    const char *pattern;
};

enum pattern_kind {
    PATTERN_END = 0,
    PATTERN_COMM = 'c',
    PATTERN_SIGNED = 'd',
    PATTERN_FUNCTION = 'f',
    PATTERN_HANDLED = 'h',     /* an interrupt handler's result */
    PATTERN_LINE = 'l',        /* text whose newline ended the line */
    PATTERN_SHORT_STATE = 'p', /* a task's state, as libtraceevent's plugin prints it */
    PATTERN_TEXT = 's',
    PATTERN_STATE = 't',
    PATTERN_UNSIGNED = 'u',
    PATTERN_HEX = 'x',
};

/* The next layout of an event after `last`, or its first after NULL. NULL if there is no more. */
const struct event_layout *event_layout_next(struct span event, const struct event_layout *last);
/* NULL if it is not known. */
const char *event_system(struct span event);

#endif
