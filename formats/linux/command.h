/*
 * The command that a live source watches; a process has one. It is held before its exec, so that
 * it can be attached to first. Its standard output is our standard error, away from the trace.
 * A tool passes command_kill, or a function that calls it, to signals_set_cleanup().
 */
#ifndef UBT_LINUX_COMMAND_H
#define UBT_LINUX_COMMAND_H

#include <sys/types.h>

#include "common/base/basics.h"

/* arguments[0] is looked for in PATH. The caller keeps the strings. */
pid_t command_hold(const char *const arguments[], size_t count);
/* Lets it run. Fails if it cannot be run. */
void command_release(void);

/* A descriptor for poll(2) that becomes readable when the command may have ended. */
int command_descriptor(void);
/* Does not wait. False if there is no command. */
bool command_has_ended(void);

/*
 * Ends it, and its descendants, if it still runs: by SIGTERM, and after two seconds by SIGKILL.
 * Returns its exit status, or 128 plus the signal that ended it, and warns unless that is 0. It is
 * 0 if there is no command, if it had to be ended, or after a Ctrl-C.
 */
int command_finish(bool interrupted);
/* Kills it, and its descendants, if it still runs. Safe in a signal handler. */
void command_kill(void);

#endif
