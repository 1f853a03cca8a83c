/* The text of a Trace Event file: an object whose traceEvents are written one to a line. */
#ifndef UBT_CHROME_WRITE_JSON_H
#define UBT_CHROME_WRITE_JSON_H

#include "common/io/output.h"
#include "common/stream/trace.h"
#include "formats/picture/tracks/fields.h"

enum {
    PICOSECONDS_IN_NANOSECOND = 1000
};

/* A time from the trace's start, or a duration. The picoseconds only break ties; see slices.h. */
struct chrome_time {
    uint64_t nanoseconds;
    uint32_t picoseconds;
};

/* Where a viewer draws an event. */
struct chrome_place {
    uint32_t pid;
    uint32_t tid;
};

enum chrome_phase {
    CHROME_SLICE = 'X',
    CHROME_INSTANT = 'I', /* DevTools does not know the newer spelling, i */
    CHROME_COUNTER = 'C',
    CHROME_METADATA = 'M',
};

struct chrome_head {
    enum chrome_phase phase;
    const char *category;
    struct span name;
    struct chrome_place place;
    struct chrome_time time;
    struct chrome_time duration; /* of a slice */
};

/* Set `out` and `trace`, and zero the rest. */
struct chrome_file {
    struct output *out;
    const struct trace *trace;
    size_t slice_capacity; /* how many slices all the tracks have room for */
    bool begun;
    bool in_arguments;
};

/* An event is its head, any arguments, and its end. */
void chrome_begin_event(struct chrome_file *file, const struct chrome_head *head);
/* Writes the key, `prefix` and then `name`; the value is to follow. */
void chrome_begin_argument(struct chrome_file *file, const char *prefix, struct span name);
void chrome_end_event(struct chrome_file *file);
void chrome_end_file(struct chrome_file *file);

void chrome_put_string(struct chrome_file *file, struct span text);
/* A number where JSON and a double can both hold it, and otherwise a string. */
void chrome_put_value(struct chrome_file *file, uint32_t kind, struct value value);
/* A whole argument. */
void chrome_put_number(struct chrome_file *file, const char *key, uint64_t number);
/* The argument lower_bound, whose value is the cause. */
void chrome_put_bound(struct chrome_file *file, enum bound_cause cause);
#endif
