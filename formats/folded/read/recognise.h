/* Recognises folded stacks and stack maps by their first lines, without consuming them. */
#ifndef UBT_FOLDED_READ_RECOGNISE_H
#define UBT_FOLDED_READ_RECOGNISE_H

#include "common/io/input.h"

/* How many counts end each line, 1 or 2; 0 unless most have one and some have a semicolon. */
unsigned folded_recognise(struct input *in);
bool stack_map_recognise(struct input *in);

#endif
