/*
 * Helper processes: a standard program run without a shell, or a copy of this one. They ignore
 * Ctrl-C and end when their pipes close, so they last exactly as long as the tool needs them.
 */
#ifndef UBT_IO_CHILD_H
#define UBT_IO_CHILD_H

#include <sys/types.h>

/*
 * Runs arguments[0], found in PATH, reading `input_fd` and writing `output_fd`; its messages are
 * discarded. Returns -1, with errno set, if it cannot be run.
 */
pid_t child_run(const char *const arguments[], int input_fd, int output_fd);

/*
 * As fork(2), but the copy has the default signal actions and no standard output. It must not call
 * fail(), and must end with _exit(). Fails if there can be no copy.
 */
pid_t child_fork(void);

/* The exit status, or 128 plus the number of the signal that ended it. */
int child_wait(pid_t child);
/* Kills the child and waits for it. Accepts 0, for none. */
void child_stop(pid_t child);

#endif
