/* What can be missing from a tracepoint, in whichever format it comes. */
#ifndef UBT_LINUX_TRACEPOINT_FINDINGS_H
#define UBT_LINUX_TRACEPOINT_FINDINGS_H

#include "common/stream/findings.h"

extern const struct finding_kind TRACEPOINT_UNNAMED_FUNCTIONS;

#endif
