/* Hashes the lines of frames, which are nearly all of the text. */
#ifndef UBT_PERF_TEXT_LINE_HASH_H
#define UBT_PERF_TEXT_LINE_HASH_H

#include "formats/perf/text/line_index.h"

/* A run is a series of lines that start with a tab. Only a line in a run has hashes. */
struct hashed_line {
    uint64_t hash;
    uint64_t rest_hash; /* of the run's lines after this one */
    size_t run_end;     /* the first line from here on that is in no run */
};

struct hashed_lines {
    struct line_index index;
    struct hashed_line lines[INDEXED_LINES_MAX + 1];
    /* The first line of each run that follows another line, in descending order. */
    uint16_t run_starts[INDEXED_LINES_MAX];
    size_t run_count;
};

uint64_t script_hash_line(struct span line);
/* Sets the rest from the index. */
void script_hash_lines(struct hashed_lines *hashed);

#endif
