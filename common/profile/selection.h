/*
 * Adds up a finished measure whose labels have lines and threads, without those. One profile can so
 * give every view, of all its threads or of one.
 */
#ifndef UBT_PROFILE_SELECTION_H
#define UBT_PROFILE_SELECTION_H

#include "common/profile/flat.h"
#include "common/profile/profile.h"

struct selection {
    const struct profile *profile;
    const struct measure *measure;
    uint32_t thread; /* its label, or NONE for all */
};

/* By node: its function, or NONE if it has none or is not selected. The caller frees it. */
uint32_t *selection_node_functions(struct selection selection);

/* The caller frees each of these. A row for each function. */
struct flat selection_functions(struct selection selection);
/* A row for each thread, whichever is selected. */
struct flat selection_threads(struct selection selection);
/* A row for each direct caller, with the figures of `function` when it is called from there. */
struct flat selection_callers(struct selection selection, uint32_t function);
/* A row for each direct callee, with its figures when `function` calls it. */
struct flat selection_callees(struct selection selection, uint32_t function);
/*
 * The finished call tree of functions, which the caller frees. What ran beside a main call has
 * nodes of its own.
 */
struct tree selection_tree(struct selection selection);

#endif
