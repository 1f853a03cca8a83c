/* Joins beginnings and ends into whole slices. */
#ifndef UBT_TRACKS_PAIRING_H
#define UBT_TRACKS_PAIRING_H

#include "formats/tracks/record.h"

/*
 * Takes every record from `edges`, which is sorted, and adds the slices to `slices`. An end closes
 * the latest open slice of its group that has its name. One that closes none is added as it is.
 */
void track_pair(struct sorter *edges, struct sorter *slices);

#endif
