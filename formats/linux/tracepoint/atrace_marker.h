/* The markers that Android's atrace, and programs that copy it, write to ftrace's trace_marker. */
#ifndef UBT_LINUX_TRACEPOINT_ATRACE_MARKER_H
#define UBT_LINUX_TRACEPOINT_ATRACE_MARKER_H

#include "common/base/span.h"

enum marker_kind {
    MARKER_OTHER,
    MARKER_BEGIN,   /* B|PID|NAME */
    MARKER_END,     /* E, or E|PID and perhaps more */
    MARKER_COUNTER, /* C|PID|NAME|VALUE, and perhaps |CATEGORY */
};

struct marker {
    enum marker_kind kind;
    uint32_t pid;
    struct span name; /* a part of the text */
    uint64_t value;   /* two's complement, or the bits of a double */
    bool is_real;
};

struct marker marker_parse(struct span text);

#endif
