/* Recognises a perf.data by its magic number. */
#ifndef UBT_PERF_DATA_RECOGNISE_H
#define UBT_PERF_DATA_RECOGNISE_H

#include "common/base/span.h"

enum {
    PERF_MAGIC_SIZE = 8
};

/* Whether the bytes start with that of any version, in either byte order. */
bool perf_recognise(struct span start);

#endif
