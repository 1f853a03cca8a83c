/* Reads back what ubt-chrome and ubt-perfetto write as arguments. */
#ifndef UBT_TRACKS_MARKS_H
#define UBT_TRACKS_MARKS_H

#include "formats/tracks/log.h"

/*
 * Moves a slice's repairs and outcome, or an event's CPU, weight and stack, from its arguments to
 * the record. Leaves the other arguments in `kept`, under their first names, and returns them.
 */
struct span track_take_marks(struct track_log *log, struct track_record *record,
                             struct span arguments, struct output *kept);
/* Clears the ids and the name that the writers make up for a track that belongs to no thread. */
void track_forget_made_up_owner(struct track_log *log, uint32_t track);
/* The unit of a sample's weight, by its event's name; NONE if that does not say. */
uint32_t track_sample_unit(struct track_log *log, struct span event);

#endif
