/* Writes a path as one thread of nested calls, with the samples that are on it. */
#ifndef UBT_PATH_WRITE_H
#define UBT_PATH_WRITE_H

#include "tools/ubt-path/history.h"
#include "tools/ubt-path/open_calls.h"
#include "tools/ubt-path/samples.h"

/* The sites in `calls` are the held stream's. The writer's part has no start yet. */
void path_write(const struct path *path, const struct history *history, struct open_calls *calls,
                struct held_stream *held, struct writer *writer);

#endif
