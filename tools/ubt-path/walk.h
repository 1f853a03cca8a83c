/* Finds the path, by going back through the history from the goal. ubt-path(1) has the rules. */
#ifndef UBT_PATH_WALK_H
#define UBT_PATH_WALK_H

#include "tools/ubt-path/goal.h"
#include "tools/ubt-path/steps.h"

/* The steps go to `scratch`. The caller frees them. */
struct path walk_back(const struct history *history, const struct units *units, struct goal goal,
                      struct output *scratch);

#endif
