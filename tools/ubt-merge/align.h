/* Finds the moment in a stream that --align names. */
#ifndef UBT_MERGE_ALIGN_H
#define UBT_MERGE_ALIGN_H

#include "common/base/patterns.h"
#include "common/stream/reader.h"

/* As stream_read(), but the input is left ready to be read again. */
void read_and_rewind(struct input *in, struct trace *trace, const struct stream_handlers *handlers,
                     void *context);

/*
 * The time of the earliest entry of a matching function, or event with a matching type, text or
 * function in its fields. False if there is none. The input is left ready to be read again.
 */
bool find_first_match(struct input *in, struct patterns *pattern, uint64_t *time);

#endif
