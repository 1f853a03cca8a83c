/* Chrome's trace events, as an object or an array, and V8's .cpuprofile. */
#ifndef UBT_CHROME_READ_H
#define UBT_CHROME_READ_H

#include "formats/reader.h"

extern const struct reader CHROME_READER;

#endif
