/* pprof's profile.proto, once it is unpacked. */
#ifndef UBT_PPROF_READ_H
#define UBT_PPROF_READ_H

#include "formats/reader.h"

extern const struct reader PPROF_READER;

#endif
