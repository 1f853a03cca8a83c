/* Takes one line of ftrace text apart, in any layout of the kernel's or of trace-cmd report's. */
#ifndef UBT_FTRACE_TEXT_LINE_H
#define UBT_FTRACE_TEXT_LINE_H

#include "common/base/span.h"

#define NO_TIME UINT64_MAX

enum ftrace_line_kind {
    LINE_FOREIGN,
    LINE_IGNORED, /* blank, a comment or a ruler */
    LINE_TRACER,  /* the first of a header */
    LINE_ENTRIES, /* `count` events were overwritten */
    LINE_STARTED, /* the buffer of `cpu` begins here */
    LINE_LOST,    /* `count` events were lost on `cpu`; 0 if the number is unknown */
    LINE_CALLER,  /* `body` is one frame of a stack */
    LINE_BANNER,  /* function_graph: `cpu` switches from the task to the one in `body` */
    /* The rest are records of the buffer. */
    LINE_EVENT, /* `body` is "NAME: FIELDS", or what a tracer prints in its place */
    LINE_GRAPH, /* `body` is function_graph's column of calls, with its indentation */
};

struct ftrace_line {
    enum ftrace_line_kind kind;
    uint32_t cpu, pid, tid; /* each may be NONE */
    uint64_t time;          /* or NO_TIME */
    uint64_t duration;      /* of LINE_GRAPH, or NO_TIME */
    uint64_t count;
    bool counts_ticks; /* the time is a bare number, from a clock such as x86-tsc */
    uint8_t context;   /* enum event_context */
    struct span comm;  /* empty if unknown */
    struct span body;
};

/* The spans point into `text`. */
void ftrace_line_parse(struct span text, struct ftrace_line *line);
/* Sets `comm` and `tid` from "COMM-TID". */
bool ftrace_line_parse_task(struct span text, struct ftrace_line *line);
/* Sets `duration` and `body` from "DURATION | CALLS". */
bool ftrace_line_parse_calls(struct span text, struct ftrace_line *line);
/* Whether the text ends as a call, an exit or a comment of function_graph does. */
bool ends_call(struct span text);

#endif
