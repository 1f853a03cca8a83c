/*
 * What a file looks like, for choosing a reader and for messages. This reads no format, so a tool
 * that only wants a good message links no reader.
 */
#ifndef UBT_FORMATS_IDENTIFY_H
#define UBT_FORMATS_IDENTIFY_H

#include "common/io/input.h"

enum content {
    CONTENT_STREAM,
    CONTENT_PERF,
    CONTENT_PERF_TEXT,
    CONTENT_TRACE_DAT,
    CONTENT_FTRACE_TEXT,
    CONTENT_UBOOT,
    CONTENT_PERFETTO,
    CONTENT_CHROME,
    CONTENT_PPROF,
    CONTENT_MD_LOG,
    CONTENT_BOOT,
    CONTENT_FOLDED,
    CONTENT_STACK_MAP,
    CONTENT_SYSTEMCTL,

    /* From here on, none is known to be a trace. */
    CONTENT_NOTHING,
    CONTENT_ZEROS,
    CONTENT_FEW_BYTES,
    CONTENT_ELF,
    CONTENT_JITDUMP,
    CONTENT_FOREIGN,
    CONTENT_SYMBOL_MAP,
    CONTENT_DIFFERENTIAL,
    CONTENT_OTHER_TEXT,
    CONTENT_OTHER_BINARY,
};

/* Looks at the start of the input without consuming it. */
enum content identify_content(struct input *in);
/* "a U-Boot trace", "an ELF file", "text". */
const char *content_description(enum content content);

static inline bool content_is_trace(enum content content)
{
    return content < CONTENT_NOTHING;
}

static inline const char *describe_content(struct input *in)
{
    return content_description(identify_content(in));
}

#endif
