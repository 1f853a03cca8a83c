/* File descriptors: whole writes, and pipes. All are closed on exec. */
#ifndef UBT_IO_DESCRIPTOR_H
#define UBT_IO_DESCRIPTOR_H

#include <sys/types.h>
#include <sys/uio.h>

#include "common/base/span.h"

/* As read(2), but retries after a signal, and waits on a non-blocking descriptor. */
ssize_t descriptor_read(int fd, void *buffer, size_t size);
/* Reads until `size` bytes or the end of the file. */
ssize_t descriptor_read_at(int fd, void *buffer, size_t size, uint64_t offset);
/* False, with errno set, unless every byte was written. */
bool descriptor_write(int fd, const void *bytes, size_t size);
/*
 * The same for several pieces, of which the last is not empty. It changes them. While
 * `*may_splice`, a pipe takes their pages and not a copy; that is cleared if the descriptor or the
 * system refuses.
 */
bool descriptor_write_pieces(int fd, struct iovec *pieces, size_t count, bool *may_splice);
struct iovec descriptor_piece(struct span bytes);
/*
 * For a process that is about to end: writes a few bytes without waiting. If a pipe is full, a copy
 * of the process stays until its reader takes them or leaves. Safe in a signal handler.
 */
void descriptor_write_last(int fd, const void *bytes, size_t size);

/* For the writer of a pipe: until that is empty, or has no reader. */
void descriptor_wait_until_read(int fd);

/* Whether a read would return at once. */
bool descriptor_is_ready(int fd);
bool descriptor_is_ready_within(int fd, int milliseconds);
/* Whether it is a pipe or a socket, which is what some shells join a pipeline with. */
bool descriptor_is_pipe(int fd);
/* Asks for a larger buffer, where the system has a way to, so that stages switch less often. */
void descriptor_widen_pipe(int fd);
/*
 * Preallocates `size` bytes where the system can, which speeds up writing the file and renaming it
 * over another. descriptor_return_space() frees what is unused.
 */
void descriptor_reserve_space(int fd, uint64_t size);
void descriptor_return_space(int fd);

/* Calls fail() if it cannot. */
void descriptor_make_pipe(int ends[2]);

#endif
