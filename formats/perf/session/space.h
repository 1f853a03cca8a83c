/*
 * An address space: what is mapped where, a later mapping hiding what it overlaps. NULL is an empty
 * one. A space never changes, so a forked process shares its parent's at no cost; adding to one
 * gives another, in logarithmic time on average.
 */
#ifndef UBT_PERF_SESSION_SPACE_H
#define UBT_PERF_SESSION_SPACE_H

#include "common/base/basics.h"

struct mapping {
    uint64_t start;
    uint64_t end;
    uint64_t bias; /* added to an address, modulo 2^64, gives the frame's */
    uint32_t module;
};

struct space;

/* Takes over the caller's reference to `space`. */
struct space *space_add(struct space *space, struct mapping mapping);
/* NULL if nothing is mapped there. Its start and end may have been trimmed. */
const struct mapping *space_find(const struct space *space, uint64_t address);
/* The lowest start of a mapping above `address`, hidden ones too; UINT64_MAX if there is none. */
uint64_t space_next_start(const struct space *space, uint64_t address);
struct space *space_share(struct space *space);
void space_release(struct space *space);

#endif
