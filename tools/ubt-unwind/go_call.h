/*
 * Finds the frame that a chain of frame pointers has skipped, from the calls in Go's code. Go makes
 * no tail calls between ordinary functions, so the target of a direct call is the next frame.
 */
#ifndef UBT_UNWIND_GO_CALL_H
#define UBT_UNWIND_GO_CALL_H

#include "tools/ubt-unwind/location.h"

/*
 * For a checked return address `outer` that follows a direct call of a Go function: the place where
 * that function calls the one of `inner`. NULL unless there is exactly one.
 */
struct location *go_call_between(struct locations *locations, const struct location *outer,
                                 const struct location *inner);

#endif
