/* Perfetto's protobuf traces, which are also what `scxtop trace` saves. */
#ifndef UBT_PERFETTO_READ_READ_H
#define UBT_PERFETTO_READ_READ_H

#include "formats/reader.h"

extern const struct reader PERFETTO_READER;

#endif
