/* These look at the start of the input without consuming it. */
#ifndef UBT_CHROME_READ_RECOGNISE_H
#define UBT_CHROME_READ_RECOGNISE_H

#include "common/io/input.h"

/* Trace events, or a V8 profile. */
bool chrome_recognise(struct input *in);
/* Whether the first event has the layout and a category of ubt-chrome's. */
bool chrome_is_own(struct input *in);

#endif
