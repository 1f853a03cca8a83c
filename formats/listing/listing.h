/* Symbols listed as text: System.map, and the output of nm. */
#ifndef UBT_LISTING_LISTING_H
#define UBT_LISTING_LISTING_H

#include "common/io/input.h"
#include "common/model/symbols.h"

/* Whether a file that starts with these bytes is such a listing. */
bool listing_recognise(struct span start);
/* Adds the listed symbols; lines that list none are passed over. */
void listing_read(struct input *in, struct symbols *symbols);

#endif
