/*
 * fail() leaves it to the end of the process to release things, and a fuzzer's does not end. This
 * notes what is taken after reclaim_begin(). Link with --wrap for calloc, realloc and free.
 */
#ifndef UBT_FUZZ_RECLAIM_H
#define UBT_FUZZ_RECLAIM_H

void reclaim_begin(void);
/* Frees the memory, closes the descriptors and reaps the children. */
void reclaim_all(void);

#endif
