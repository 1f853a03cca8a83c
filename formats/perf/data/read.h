/* Reads perf.data, as a file or as `perf record -o -` writes it. */
#ifndef UBT_PERF_DATA_READ_H
#define UBT_PERF_DATA_READ_H

#include "formats/reader.h"

extern const struct reader PERF_READER;

/* Fails, saying so, if `path` is the directory that `perf record --threads` writes. */
void perf_refuse_directory(const char *path);

#endif
