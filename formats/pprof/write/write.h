/* A call tree as pprof's profile.proto, without gzip. */
#ifndef UBT_PPROF_WRITE_H
#define UBT_PPROF_WRITE_H

#include "common/io/output.h"
#include "common/profile/profile.h"

/* The largest message that Protocol Buffers allows. */
#define PPROF_SIZE_MAX UINT64_C(0x7fffffff)

/* Each stack is written out in full, but only one at a time is held in memory. */
void pprof_write(struct output *out, const struct measure *measure, const struct profile *profile);

#endif
