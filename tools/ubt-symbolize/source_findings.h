/* Says which frames of a part were left without lines or inlined calls, and why. */
#ifndef UBT_SYMBOLIZE_SOURCE_FINDINGS_H
#define UBT_SYMBOLIZE_SOURCE_FINDINGS_H

#include "formats/binary/symbols/debug_files.h"

struct source_counts {
    uint64_t frames;                /* of programs, libraries and firmware */
    ARRAY(uint64_t) without_dwarf;  /* those, by module */
    uint64_t already_expanded;      /* frames that an earlier --inline left without lines */
    uint64_t unclear_sites;         /* firmware's calls that could be on several lines */
    uint64_t other_build_functions; /* firmware's functions that -m and -e disagree on */
    uint64_t deep_frames;           /* left out of stacks that would be too deep */
};

void report_sources(const struct source_counts *counts, struct debug_files *files,
                    const struct trace *trace, struct findings *findings);

#endif
