/* Recognises ftrace text, bare or in a systrace's HTML. */
#ifndef UBT_FTRACE_TEXT_RECOGNISE_H
#define UBT_FTRACE_TEXT_RECOGNISE_H

#include "common/io/input.h"

/* Consumes nothing. */
bool ftrace_text_recognise(struct input *in);

#endif
