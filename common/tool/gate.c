#include "common/tool/gate.h"

void gate_report_unknown(const char *reason)
{
    diag_error("unknown: %s (--allow-unknown accepts this)", reason);
}

const struct finding *gate_find_damage(const struct trace *trace)
{
    for (size_t i = 0; i < trace->findings.list.count; i++) {
        const struct finding *finding = &trace->findings.list.items[i];

        if (finding->severity == SEVERITY_DAMAGE ||
            (finding->severity == SEVERITY_EMPTY && !trace_is_empty(trace)))
            return finding;
    }
    return NULL;
}
