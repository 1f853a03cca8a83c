/* Recognises a Perfetto trace by its content. */
#ifndef UBT_PERFETTO_READ_RECOGNISE_H
#define UBT_PERFETTO_READ_RECOGNISE_H

#include "common/io/input.h"

/* There is no magic number, so this looks for well-formed packets. */
bool perfetto_recognise(struct input *in);

#endif
