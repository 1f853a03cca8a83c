/*
 * A list of unanchored POSIX regular expressions that remembers which of them have matched, so
 * that a misspelt one can be pointed out. A zeroed struct is an empty list.
 */
#ifndef UBT_BASE_PATTERNS_H
#define UBT_BASE_PATTERNS_H

#include "common/base/array.h"
#include "common/base/span.h"

enum pattern_syntax {
    PATTERN_EXTENDED,
    PATTERN_BASIC,
    PATTERN_WITH_GROUP, /* extended, for patterns_find_group() */
};

struct pattern;

struct patterns {
    ARRAY(struct pattern *) list;
};

/* `origin` ("--hide", "trace.cfg:3") starts any message about it. Fails on a bad expression. */
void patterns_add(struct patterns *patterns, const char *expression, enum pattern_syntax syntax,
                  const char *origin);

static inline bool patterns_given(const struct patterns *patterns)
{
    return patterns->list.count > 0;
}

/* The index of the last pattern that matches, or NONE. */
uint32_t patterns_last_match(struct patterns *patterns, const char *text);

static inline bool patterns_match(struct patterns *patterns, const char *text)
{
    return patterns_last_match(patterns, text) != NONE;
}

/*
 * Sets `group` to what the first group of the first matching pattern matched, or to its whole match
 * if no group did. All the patterns must be PATTERN_WITH_GROUP.
 */
bool patterns_find_group(struct patterns *patterns, const char *text, struct span *group);

/* Warns of each pattern that has matched no `noun` ("function"). */
void patterns_warn_unmatched(const struct patterns *patterns, const char *noun);
void patterns_free(struct patterns *patterns);

#endif
