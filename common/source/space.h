/*
 * An address space: what is mapped where, a later mapping hiding what it overlaps. NULL is an empty
 * one. A space never changes, so a forked process shares its parent's at no cost; adding to one
 * gives another, in logarithmic time on average.
 */
#ifndef UBT_SOURCE_SPACE_H
#define UBT_SOURCE_SPACE_H

#include "common/base/basics.h"

struct mapping {
    uint64_t start;
    uint64_t end;
    uint64_t bias; /* added to an address, modulo 2^64, gives the frame's */
    uint32_t id;   /* of what is there, such as a module or a symbol */
};

struct space;

/* Takes over the caller's reference to `space`. */
struct space *space_add(struct space *space, struct mapping mapping);
/* The same for each of a list, none of them empty, but quicker, and quicker to search after. */
struct space *space_add_all(struct space *space, const struct mapping *list, size_t count);
/* NULL if nothing is mapped there. Its start and end may have been trimmed. */
const struct mapping *space_find(const struct space *space, uint64_t address);
/* The lowest start of a mapping above `address`, hidden ones too; UINT64_MAX if there is none. */
uint64_t space_next_start(const struct space *space, uint64_t address);
struct space *space_share(struct space *space);
void space_release(struct space *space);

#endif
