#ifndef UBT_PPROF_READ_RECOGNISE_H
#define UBT_PPROF_READ_RECOGNISE_H

#include "common/io/input.h"

/* Looks at the start of the input without consuming it. */
bool pprof_recognise(struct input *in);

#endif
