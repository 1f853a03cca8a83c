#include "formats/perf/text/line_index.h"

#include "common/base/vectors.h"

#ifdef WITH_VECTORS
enum {
    STEP_SIZE = 64
};

WITH_VECTORS static ALWAYS_INLINE uint64_t feeds_in_half(const char *half)
{
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)half), _mm256_set1_epi8('\n')));
}

/* Stores the start after the lowest feed, or a value of no use if there is none. */
WITH_VECTORS static ALWAYS_INLINE uint64_t take_feed(uint64_t feeds, const char *step,
                                                     const char **start)
{
    *start = step + 1 + _tzcnt_u64(feeds);
    return _blsr_u64(feeds);
}

/* A step seldom ends more than three lines, and to store three always is quicker than to ask. */
WITH_VECTORS static size_t find_with_vectors(struct span text, const char **starts)
{
    size_t count = 0;

    for (size_t at = 0; at + STEP_SIZE < text.length && count + STEP_SIZE <= INDEXED_LINES_MAX;
         at += STEP_SIZE) {
        const char *step = text.data + at;
        const char **next = starts + count;
        uint64_t feeds = feeds_in_half(step) | feeds_in_half(step + STEP_SIZE / 2) << STEP_SIZE / 2;

        count += (size_t)_mm_popcnt_u64(feeds);
        feeds = take_feed(feeds, step, ++next);
        feeds = take_feed(feeds, step, ++next);
        do
            feeds = take_feed(feeds, step, ++next);
        while (UNLIKELY(feeds != 0));
    }
    return count;
}
#endif

void line_index_build(struct line_index *index, struct span text)
{
    const char *const end = text.data + text.length;
    const char *at = index->starts[0] = text.data;

#ifdef WITH_VECTORS
    if (has_vectors()) {
        index->count = find_with_vectors(text, index->starts);
        return;
    }
#endif
    for (index->count = 0;
         index->count < INDEXED_LINES_MAX && (at = memchr(at, '\n', (size_t)(end - at)));)
        index->starts[++index->count] = ++at;
}
