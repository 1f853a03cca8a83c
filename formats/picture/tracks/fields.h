/* An event's fields, as the arguments that a viewer shows. */
#ifndef UBT_PICTURE_TRACKS_FIELDS_H
#define UBT_PICTURE_TRACKS_FIELDS_H

#include "common/stream/format.h"

/*
 * What goes before a field's name, so that it cannot pass for an argument that any event may have.
 */
const char *viewer_field_prefix(struct span name);
/* The same for a call's argument, and those that any slice may have. */
const char *viewer_argument_prefix(struct span name);
/* Whether it is an integer or a finite real. */
bool viewer_is_number(uint32_t kind, struct value value);

#endif
