/* What the options ask for. */
#ifndef UBT_PATH_REQUEST_H
#define UBT_PATH_REQUEST_H

#include "common/base/patterns.h"

struct path_request {
    struct patterns to;      /* the exec, milestone or call at which the path ends */
    struct patterns process; /* the program whose life is the path */
    struct patterns without; /* the units that are to take no time */
};

#endif
