/* The cells of a change that every style of table has. */
#ifndef UBT_DIFF_CELLS_H
#define UBT_DIFF_CELLS_H

#include "common/io/table.h"
#include "common/profile/diff/comparison.h"

/* For scripts, as in folded stacks. For people, the innermost first, where the eye finds it. */
void put_path(struct output *text, const struct comparison *comparison, uint32_t node,
              bool for_people);
/* Three cells: old, new and the change, which is a lower bound if only the new figure is one. */
void put_figure(struct table *table, const struct change *change, enum figure figure);
/* For people: what else there is to say of a row. */
void put_notes(struct table *table, const struct change *change);

/* For a change that only one side has. */
static inline const char *presence_text(const struct change *change)
{
    return change->present[NEW] ? "appeared" : "vanished";
}

#endif
