/* Hashes the lines of frames, which are nearly all of the text. */
#ifndef UBT_PERF_TEXT_LINE_HASH_H
#define UBT_PERF_TEXT_LINE_HASH_H

#include "common/base/span.h"

enum {
    HASHED_LINES_MAX = 64
};

struct hashed_lines {
    size_t count;
    uint64_t hashes[HASHED_LINES_MAX];
    const char *starts[HASHED_LINES_MAX + 1]; /* with that of the line after the last */
};

uint64_t script_hash_line(struct span line);
/*
 * The same for the whole lines that start the text, while they start with a tab. INPUT_SLACK bytes
 * after the text must be readable.
 */
void script_hash_lines(struct span text, struct hashed_lines *lines);

#endif
