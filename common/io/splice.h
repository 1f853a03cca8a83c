/*
 * Gathers pieces of output for one system call. A pipe on Linux then takes their pages, and not a
 * copy, so a piece must not change until the pipe's reader has taken it.
 */
#ifndef UBT_IO_SPLICE_H
#define UBT_IO_SPLICE_H

#include "common/base/span.h"

enum {
    SPLICE_COPY_MAX = 16 << 10
};

struct splicer;

struct splicer *splicer_new(int fd);
/*
 * Adds a copy of `changing`, which has at most SPLICE_COPY_MAX bytes, and then `lasting` itself.
 * These two return false, with errno set, if a write fails.
 */
bool splicer_add(struct splicer *splicer, struct span changing, struct span lasting);
bool splicer_flush(struct splicer *splicer);
/* After a flush: waits until the pipe no longer refers to any piece. */
void splicer_wait(const struct splicer *splicer);
/* Does not flush. Accepts NULL. */
void splicer_free(struct splicer *splicer);

#endif
