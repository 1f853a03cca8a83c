/* Recognises perf script's text, and which fields it has, by its first lines. */
#ifndef UBT_PERF_TEXT_COLUMNS_H
#define UBT_PERF_TEXT_COLUMNS_H

#include "common/io/input.h"
#include "formats/perf/text/line.h"
#include "formats/perf/text/margin.h"

struct script_start {
    struct script_columns columns;
    struct script_margin margin;
    bool is_recognised;
    bool is_certain;       /* it opens with many samples that have times, and with nothing else */
    bool has_stray_frames; /* lines under a sample's first look like samples of their own */
    bool has_doubtful_cpu; /* "[003]" could also be the end of the only thread's name */
    bool has_schedule;     /* tracepoints or switches, whose gaps matter */
};

/* These consume nothing. */
struct script_start script_examine(struct input *in);
bool perf_text_recognise(struct input *in, bool *is_certain);

static inline bool script_is_comment(struct span line)
{
    return span_starts_with(line, "# ") || span_is(line, "#");
}

/* What the field srcline prints under a frame: "  main.c:12", or "  libc.so.6[2724a]". */
bool script_is_source_line(struct span line);
/* An unindented frame can be recognised only by its module. `line` is not empty. */
bool script_is_unindented_frame(struct span line);

#endif
