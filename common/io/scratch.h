/* Unnamed temporary files in TMPDIR, which vanish when closed. Any error calls fail(). */
#ifndef UBT_IO_SCRATCH_H
#define UBT_IO_SCRATCH_H

#include "common/io/output.h"

/* The name of a scratch file in messages. */
extern const char SCRATCH_NAME[];

/* The caller closes its descriptor. */
struct output scratch_open(void);
/* What is written next goes to `offset`, over anything that is there. */
void scratch_seek(struct output *scratch, uint64_t offset);
/* Ends the writing, and returns the descriptor, at the start of the file. */
int scratch_rewind(struct output *scratch);
/* Reads what has been flushed, until `size` bytes or the end of the file. */
size_t scratch_read_at(int fd, void *buffer, size_t size, uint64_t offset);

#endif
