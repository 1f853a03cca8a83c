#include "formats/linux/tracepoint/findings.h"

const struct finding_kind TRACEPOINT_UNNAMED_FUNCTIONS = {
    "unnamed_kernel_functions", SEVERITY_NOTICE, "traced functions that the file has no symbol for",
    "they appear as addresses; name them with ubt-symbolize -k KALLSYMS"};
