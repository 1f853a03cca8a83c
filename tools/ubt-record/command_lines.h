/*
 * The command lines of the recorded processes, as perf:cmdline events. The kernel reports none, so
 * each is read from /proc after its exec. A process that has ended by then has none.
 */
#ifndef UBT_RECORD_COMMAND_LINES_H
#define UBT_RECORD_COMMAND_LINES_H

#include <sys/types.h>

#include "formats/perf/session/session.h"

struct command_lines;

/* Only for `ancestor` and its descendants; with EVERY_TASK, for every exec that is noted. */
struct command_lines *command_lines_new(struct perf_session *session, pid_t ancestor);
void command_lines_note_exec(struct command_lines *lines, uint32_t pid);
/* Writes those that can be read by now, at the time of the last event. */
void command_lines_write(struct command_lines *lines);
/* Accepts NULL. */
void command_lines_free(struct command_lines *lines);

#endif
