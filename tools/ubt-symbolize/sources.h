/*
 * For --inline and --lines, and for names that depend on the time. They add frames, so the stream
 * is decoded and written again under new ids. Set the options, `firmware`, `native` and the
 * rewriter's `writer` and `trace` in a zeroed struct.
 */
#ifndef UBT_SYMBOLIZE_SOURCES_H
#define UBT_SYMBOLIZE_SOURCES_H

#include "common/stream/rewrite.h"
#include "tools/ubt-symbolize/call_sites.h"
#include "tools/ubt-symbolize/firmware.h"
#include "tools/ubt-symbolize/native.h"
#include "tools/ubt-symbolize/source_findings.h"
#include "tools/ubt-symbolize/timed_stacks.h"

/* What an input frame has become. Those of its inlined calls follow its own in the output. */
struct expanded_frame {
    uint32_t output; /* NONE for a timed frame */
    uint32_t inlined_count;
};

struct sources {
    bool wants_inlines;
    bool wants_lines;
    struct firmware *firmware;
    struct native *native;
    struct rewriter rewriter;
    struct debug_files files;
    struct call_sites call_sites;
    struct dwarf_chain chain;
    ARRAY(uint32_t) path; /* the frames of one stack record */

    /* Of the current part. */
    ARRAY(struct expanded_frame) frames; /* by input frame */
    struct timed_stacks timed;
    size_t sites_done;
    ARRAY(uint32_t) depths; /* by output stack */
    bool was_expanded;      /* by an earlier stage */
    bool had_lines;         /* from that stage */
    struct source_counts counts;
};

static inline bool sources_are_wanted(const struct sources *sources)
{
    return sources->wants_inlines || sources->wants_lines;
}

void sources_begin_part(struct sources *sources);
/* As rewrite_rest_of_part(), for a part without sites. */
void sources_begin_in_part(struct sources *sources);
void sources_record(struct sources *sources, const struct record *record);
void sources_calls(struct sources *sources, struct call_run *run);
void sources_event(struct sources *sources, const struct event *event);
/* Writes the frames and sites that are new, with their names and lines. */
void sources_catch_up(struct sources *sources);
/* Adds findings for what is missing. */
void sources_end_part(struct sources *sources);
void sources_free(struct sources *sources);

#endif
