/* What ubt-check and ubt-diff share in giving an answer. */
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

/* The one line that goes with status 2. `reason` has the cause and how to make the outcome known.
 */
void gate_report_unknown(const char *reason);
/* The first finding that says that numbers are wrong or missing, or that one of several inputs was
 * empty; or NULL. */
const struct finding *gate_find_damage(const struct trace *trace);

#endif
