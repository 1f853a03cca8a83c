/*
 * A stream as Trace Event JSON, written as it is read. Times count from the trace's start, because
 * viewers store them as doubles, which lack nanosecond precision for times since 1970.
 */
#ifndef UBT_CHROME_WRITE_H
#define UBT_CHROME_WRITE_H

#include "common/io/output.h"
#include "common/stream/reader.h"

struct chrome_writer;

/* Their context is the writer. */
extern const struct stream_handlers CHROME_HANDLERS;

/* `trace` is the one that the stream is read into. Switches make the CPUs' tracks; with
 * `shows_switches` they are also drawn as other events are. */
struct chrome_writer *chrome_writer_new(struct output *out, struct trace *trace,
                                        bool shows_switches);
/* Warns of runs that were left out, completes the file, which is not valid JSON until then, and
 * releases the writer. */
void chrome_writer_finish(struct chrome_writer *writer);

#endif
