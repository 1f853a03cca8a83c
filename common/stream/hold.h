/* Holds a stream back until its writer has ended it. */
#ifndef UBT_STREAM_HOLD_H
#define UBT_STREAM_HOLD_H

#include "common/io/input.h"
#include "common/stream/format.h"

/*
 * input_make_seekable() for a handler of a stream on a pipe. `see_module` gets each module as it
 * arrives, not yet validated and without its inode. The reader then goes on where it was.
 */
void stream_hold(struct input *in, void (*see_module)(void *context, const struct module *module),
                 void *context);

#endif
