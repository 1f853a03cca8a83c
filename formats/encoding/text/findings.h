/* Findings shared by the readers of ftrace text and perf script text. */
#ifndef UBT_ENCODING_TEXT_FINDINGS_H
#define UBT_ENCODING_TEXT_FINDINGS_H

#include "common/stream/findings.h"

extern const struct finding_kind TEXT_FOREIGN_LINES;
extern const struct finding_kind TEXT_LATE_LINES;

static inline void findings_add_line(struct findings *findings, const struct finding_kind *kind,
                                     uint64_t count, uint64_t line)
{
    findings_add(findings, kind, count, "first at line %" PRIu64, line);
}

/* For a last line that has no end, and may lack more. */
static inline void findings_add_cut_line(struct findings *findings, uint64_t line)
{
    findings_add(findings, &FINDING_CUT_FILE, 1, "line %" PRIu64 " has no newline at its end",
                 line);
}

#endif
