/* The reporting of outcomes that ubt-check and ubt-diff share. */
#ifndef UBT_TOOL_GATE_H
#define UBT_TOOL_GATE_H

#include "common/tool/tool.h"

enum {
    OPTION_ALLOW_UNKNOWN = OPTION_LONG_ONLY + 700,
};

/* A row for a tool's table of options. */
/* clang-format off */
#define ALLOW_UNKNOWN_OPTION \
    {OPTION_ALLOW_UNKNOWN, "allow-unknown", NULL, "pass with a warning where the outcome is unknown"}
/* clang-format on */

/* Prints the message for status 2. `reason` gives the cause and the remedy. */
void gate_report_unknown(const char *reason);
/* The first finding that says that numbers are wrong or missing, or that one of several inputs was
 * empty; or NULL. */
const struct finding *gate_find_damage(const struct trace *trace);

#endif
