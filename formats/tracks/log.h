/*
 * Takes the records of a trace in any order of time, in bounded memory, and then writes them as one
 * part of a stream: slices as calls, and the rest as events whose fields are their arguments.
 */
#ifndef UBT_TRACKS_LOG_H
#define UBT_TRACKS_LOG_H

#include "formats/tracks/record.h"
#include "formats/tracks/stacks.h"

/* For a reader that leaves out arguments beyond TRACK_ARGUMENTS_MAX. */
extern const struct finding_kind FINDING_LONG_ARGUMENTS;

struct track_log;

struct track_log *track_log_new(void);
struct track_stacks *track_log_stacks(struct track_log *log);
uint32_t track_log_name(struct track_log *log, struct span text);
/* Tracks are numbered from 0. */
uint32_t track_log_add_track(struct track_log *log, uint32_t pid, uint32_t tid);
/* May be changed until the writing starts. The pointer is valid until a track is added. */
struct track_owner *track_log_owner(struct track_log *log, uint32_t track);
/* Sets the record's rank. */
void track_log_add(struct track_log *log, struct track_record *record, struct span arguments);
bool track_log_is_empty(const struct track_log *log);

/* Ends the adding. `offset` is added to every time, or more if one would be negative. */
void track_log_start(struct track_log *log, struct writer *writer, int64_t offset);
/* For a reader that writes other events too: writes the records that start by `time`. */
void track_log_write_until(struct track_log *log, uint64_t time);
/* Writes the rest, if the writing has started, and releases the log. */
void track_log_finish(struct track_log *log);

#endif
