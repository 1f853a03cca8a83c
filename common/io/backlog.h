/* Lets the stage before a tool work on while the tool is busy with something else. */
#ifndef UBT_IO_BACKLOG_H
#define UBT_IO_BACKLOG_H

#include "common/io/input.h"

/*
 * If the input is a pipe, a helper from now on empties it, holding up to 8 MiB that the tool has
 * yet to read. The buffer does not move. Calling this again does nothing.
 */
void input_allow_backlog(struct input *in);

#endif
