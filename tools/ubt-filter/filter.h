/* Reads streams and writes what the rules leave of them. */
#ifndef UBT_FILTER_FILTER_H
#define UBT_FILTER_FILTER_H

#include "common/tool/tool.h"
#include "tools/ubt-filter/rules.h"

/* From the tool's operands to its writer. Warns of the patterns that matched nothing. */
void filter_streams(struct tool *tool, struct rules *rules);

#endif
