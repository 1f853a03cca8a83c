/* What compilers add to a function's name, and change from one build to the next. */
#ifndef UBT_PROFILE_DIFF_SUFFIXES_H
#define UBT_PROFILE_DIFF_SUFFIXES_H

#include "common/base/span.h"

/* "probe" of "probe.constprop.0.cold". Never empty, unless the name is. */
struct span without_suffixes(struct span name);

#endif
