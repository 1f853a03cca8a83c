/* A track event's debug annotations as arguments. Nested values get names such as a.b[0]. */
#ifndef UBT_PERFETTO_READ_ANNOTATIONS_H
#define UBT_PERFETTO_READ_ANNOTATIONS_H

#include "formats/perfetto/read/interned.h"

struct annotations {
    struct output list; /* see common/stream/arguments.h */
    struct output path;
    bool truncated;
};

/* Adds a DebugAnnotation to the list. False if it is malformed. */
bool annotations_add(struct annotations *annotations, struct interned *interned,
                     struct span message);

#endif
