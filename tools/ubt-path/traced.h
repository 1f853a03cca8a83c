/* The path through a trace of the scheduler, for one part of a stream. */
#ifndef UBT_PATH_TRACED_H
#define UBT_PATH_TRACED_H

#include "common/schedule/units.h"
#include "common/stream/reader.h"
#include "common/stream/writer.h"
#include "tools/ubt-path/request.h"

/* The caller keeps both. */
struct traced_path *traced_path_new(struct trace *trace, struct path_request *request);
void traced_path_take_record(struct traced_path *traced, const struct record *record);
/* For every run that is not one of units. It changes the run. */
void traced_path_take_calls(struct traced_path *traced, struct call_run *run);
void traced_path_take_event(struct traced_path *traced, const struct event *event);
bool traced_path_has_switches(const struct traced_path *traced);
/* Finds the path and writes it. Fails if the trace lacks wake-ups, or the goal. */
void traced_path_write(struct traced_path *traced, struct units *units, struct writer *writer);
void traced_path_free(struct traced_path *traced);

#endif
