/* The profiles that ubt does not read, so that a refusal can name one and say what to do. */
#ifndef UBT_FOREIGN_FOREIGN_H
#define UBT_FOREIGN_FOREIGN_H

#include "common/io/input.h"

/* Looks at the start of the input without consuming it. */
bool foreign_recognise(struct input *in);
/* Whether it starts as a JSON object does, or an array of them. */
bool foreign_is_json(struct input *in);
/* For input that was recognised. */
_Noreturn void foreign_refuse(struct input *in);
/* Fails if the path is a directory that uftrace wrote. */
void foreign_refuse_directory(const char *path);

#endif
