/* Folded stacks: a line for each stack, its frames joined by semicolons, then a number. */
#ifndef UBT_FOLDED_WRITE_WRITE_H
#define UBT_FOLDED_WRITE_WRITE_H

#include "common/base/names.h"
#include "common/io/failure.h"
#include "common/io/output.h"
#include "common/profile/tree.h"

/* Writes what follows a node's frames to `numbers`, or nothing to leave its line out. */
typedef void folded_numbers(void *context, uint32_t node, struct output *numbers);

/* Depth first, in the order of the finished tree's children. */
void folded_write(struct output *out, const struct tree *tree, const struct names *labels,
                  folded_numbers *put_numbers, void *context);

#endif
