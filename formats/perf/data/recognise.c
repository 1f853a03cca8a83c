#include "formats/perf/data/recognise.h"

bool perf_recognise(struct span start)
{
    return span_starts_with(start, "PERFILE2") || span_starts_with(start, "2ELIFREP") ||
           span_starts_with(start, "PERFFILE") || span_starts_with(start, "ELIFFREP");
}
