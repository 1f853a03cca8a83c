/* An event's fields, as the arguments that a viewer shows. */
#ifndef UBT_PICTURE_TRACKS_FIELDS_H
#define UBT_PICTURE_TRACKS_FIELDS_H

#include "common/stream/format.h"

/* The prefix for a field's name that avoids a clash with an argument common to all events. */
const char *viewer_field_prefix(struct span name);
/* The same for a call's argument, and those that any slice may have. */
const char *viewer_argument_prefix(struct span name);
/* Whether it is an integer or a finite real. */
bool viewer_is_number(uint32_t kind, struct value value);

#endif
