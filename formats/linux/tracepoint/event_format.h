/*
 * The kernel's descriptions of its tracepoints (tracefs's `format` files), and the decoding of an
 * event's bytes by them. trace.dat, perf.data and live recording all carry these.
 */
#ifndef UBT_LINUX_TRACEPOINT_EVENT_FORMAT_H
#define UBT_LINUX_TRACEPOINT_EVENT_FORMAT_H

#include "common/stream/format.h"

struct event_formats;
struct event_format;

struct event_formats *event_formats_new(bool big_endian);
/* Accepts NULL. */
void event_formats_free(struct event_formats *formats);

/*
 * Copies the text, which is parsed when first needed. Returns its ID, or NONE if it is no format.
 */
uint32_t event_formats_add(struct event_formats *formats, struct span system, struct span text);
/* NULL if there is none. It lasts as long as `formats`. */
const struct event_format *event_formats_find(struct event_formats *formats, uint64_t id);

/* A plain event named "sched:sched_switch", with every field but the common_ ones. */
const struct event_type *event_format_type(const struct event_format *format);
/* Whether the field at `place` is an address that the kernel prints as a symbol. */
bool event_format_is_symbol(const struct event_format *format, size_t place);
/*
 * Fills one value for each field of the type; text and bytes point into `raw`. False if `raw` is
 * too short for some field, which is then 0 or empty.
 */
bool event_format_decode(const struct event_format *format, struct span raw, struct value *values);

/*
 * From perf's TRACING_DATA, which is laid out as the start of a trace.dat. NULL if it is damaged.
 */
struct event_formats *event_formats_from_tracing_data(struct span bytes);

#endif
