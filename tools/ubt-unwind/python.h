/*
 * With -X perf, CPython calls its interpreter through a small trampoline for each Python function.
 * Those are made at run time and have no unwind rule, and on x86-64 older ones keep no frame
 * pointer either.
 */
#ifndef UBT_UNWIND_PYTHON_H
#define UBT_UNWIND_PYTHON_H

#include "tools/ubt-unwind/location.h"

/* Whether `caller` is in such a trampoline: it is in no file, and `callee` is the interpreter. */
bool is_python_trampoline(const struct locations *locations, const struct location *caller,
                          const struct location *callee);

#endif
