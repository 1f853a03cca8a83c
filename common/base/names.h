/*
 * Gives each distinct string of bytes a dense id, in the order first seen. A zeroed struct is an
 * empty set.
 */
#ifndef UBT_BASE_NAMES_H
#define UBT_BASE_NAMES_H

#include "common/base/map.h"
#include "common/base/pool.h"

struct names {
    ARRAY(struct span) texts;
    struct map ids;
    struct pool pool;
};

uint32_t names_intern(struct names *names, struct span text);
/* NONE if the text has no id. */
uint32_t names_find(const struct names *names, struct span text);
/* Gives an id another text. The old text has no id after that. */
void names_rename(struct names *names, uint32_t id, struct span text);
void names_free(struct names *names);

static inline size_t names_count(const struct names *names)
{
    return names->texts.count;
}

/* The text has a NUL after it, and stays where it is until names_free(). */
static inline struct span names_text(const struct names *names, uint32_t id)
{
    return names->texts.items[id];
}

#endif
