/*
 * Go's runtime runs C code, and some of its own, on another stack than the goroutine's. That is not
 * in the copy, but the frame pointers lead to it, and the kernel has followed them.
 */
#ifndef UBT_UNWIND_SWITCHED_H
#define UBT_UNWIND_SWITCHED_H

#include "tools/ubt-unwind/walk.h"

/*
 * Adds the further callers to a stack that ended with UNWIND_SWITCHED, and gives the new outcome.
 * `recorded` are the sample's frames in user code, root first.
 */
enum unwind_outcome continue_switched(struct locations *locations, uint32_t machine,
                                      const uint32_t *recorded, size_t count,
                                      struct walked_stack *stack);

#endif
