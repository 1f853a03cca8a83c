/* The two forms of ubt-check's answer. */
#ifndef UBT_CHECK_REPORT_H
#define UBT_CHECK_REPORT_H

#include "common/tool/gate.h"
#include "tools/ubt-check/limit_check.h"

/* A definite failure takes precedence over an unknown outcome. */
static inline enum status check_status(const struct trace_counts *counts,
                                       const struct limit_check *check)
{
    if (trace_is_empty(&counts->profile.trace) || counts_shows_damage(counts) || counts->failed ||
        check->exceeded > 0 || check->failed > 0)
        return STATUS_NO;
    return check->unknown > 0 && !check->allows_unknown ? STATUS_TROUBLE : STATUS_DONE;
}

void report_for_people(struct output *out, const struct trace_counts *counts,
                       const struct limit_check *check, bool coloured);
void report_as_tsv(struct output *out, const struct trace_counts *counts,
                   const struct limit_check *check);

#endif
