/* Says which frames of JIT code were left without names, or may have wrong ones, and why. */
#ifndef UBT_SYMBOLIZE_JIT_FINDINGS_H
#define UBT_SYMBOLIZE_JIT_FINDINGS_H

#include "tools/ubt-symbolize/jit.h"

/* `unlisted` counts the frames that no file lists. The files are read again for a new `batch`. */
void report_jit(const struct jit_sources *sources, uint64_t unlisted, uint64_t batch,
                struct findings *findings);

#endif
