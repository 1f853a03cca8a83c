/* Finds many lines at once, since a search for each would have to wait for the one before. */
#ifndef UBT_PERF_TEXT_LINE_INDEX_H
#define UBT_PERF_TEXT_LINE_INDEX_H

#include "common/base/span.h"

enum {
    INDEXED_LINES_MAX = 512
};

struct line_index {
    size_t count;
    const char *starts[INDEXED_LINES_MAX + 1]; /* with that of the line after the last */
};

/* Indexes the text's first lines that end with LF. It may leave out the last few, even if they are
 * all. */
void line_index_build(struct line_index *index, struct span text);

/* Without its LF. */
static inline struct span indexed_line(const struct line_index *index, size_t i)
{
    return (struct span){index->starts[i], (size_t)(index->starts[i + 1] - index->starts[i]) - 1};
}

#endif
