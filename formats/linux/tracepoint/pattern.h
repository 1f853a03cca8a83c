/* Matches the printed fields of an event against the pattern of a layout (see layouts.h). */
#ifndef UBT_LINUX_TRACEPOINT_PATTERN_H
#define UBT_LINUX_TRACEPOINT_PATTERN_H

#include "common/stream/format.h"
#include "formats/linux/tracepoint/layouts.h"

enum {
    PATTERN_STEPS_MAX = 8 /* with the end */
};

/* Literal text, and then a value. */
struct pattern_step {
    struct span before;
    struct span name;
    enum pattern_kind kind;
};

struct line_pattern {
    struct pattern_step steps[PATTERN_STEPS_MAX];
};

/* It points into `text`. */
struct line_pattern pattern_compile(const char *text);
/* Fills a value for each step. That of a function is its text. */
bool pattern_match(const struct line_pattern *pattern, struct span text, struct value *values);
/* The bits that Linux 4.14 and later report for "S", "R+" or "D|K"; a number is kept as it is. */
bool parse_task_state(struct span text, enum pattern_kind kind, uint64_t *state);

#endif
