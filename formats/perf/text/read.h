/* Reads the text that perf script prints. */
#ifndef UBT_PERF_TEXT_READ_H
#define UBT_PERF_TEXT_READ_H

#include "formats/reader.h"

extern const struct reader PERF_TEXT_READER;

#endif
