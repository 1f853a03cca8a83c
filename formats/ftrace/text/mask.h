/*
 * Finds whether a CPU mask may have kept a CPU out of a recording in ftrace text, in which fewer
 * CPUs have lines than the header counts.
 */
#ifndef UBT_FTRACE_TEXT_MASK_H
#define UBT_FTRACE_TEXT_MASK_H

#include "common/stream/writer.h"
#include "formats/ftrace/text/source.h"

/*
 * Reads ahead in the recording that begins at `source`, or with the line `header` just taken from
 * it. The input must be seekable, and is left where it was; `header` is no longer valid.
 */
void text_mask_report(const struct text_source *source, struct span header, struct writer *writer);

#endif
