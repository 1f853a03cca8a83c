/* The arguments of a call: named values, as the bytes that a stream stores. */
#ifndef UBT_STREAM_ARGUMENTS_H
#define UBT_STREAM_ARGUMENTS_H

#include "common/io/output.h"
#include "common/stream/format.h"

struct argument {
    struct field field; /* of any kind but FIELD_FRAME */
    struct value value;
};

/* Appends to a list, which is then output_contents(list). */
void arguments_add(struct output *list, struct argument argument);
void arguments_add_signed(struct output *list, const char *name, int64_t number);
void arguments_add_text(struct output *list, const char *name, struct span text);

/* Takes one off the front. False at the end, and at an invalid one, which stays in the list. */
bool arguments_next(struct span *list, struct argument *argument);

/* Empty if the call has none. */
static inline struct span call_arguments(const struct call *call)
{
    return call->arguments ? *call->arguments : (struct span){0};
}

#endif
