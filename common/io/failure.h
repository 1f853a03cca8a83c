/*
 * Raw BPF records, a trace.dat and folded stacks have no end record, so the output of a tool that
 * failed would pass for a short trace. It ends with a line of text instead, which fails its reader.
 */
#ifndef UBT_IO_FAILURE_H
#define UBT_IO_FAILURE_H

#include "common/io/input.h"

#define BPF_FAILURE_TEXT "# ubt-bpf: failed\n"
#define DAT_FAILURE_TEXT "# ubt-ftrace: failed\n"
#define FOLDED_FAILURE_LINE "# ubt-fold: failed"

enum failed_output {
    FAILED_BPF,
    FAILED_DAT,
    FAILED_FOLDED,
};

/* For a reader that has met the line. */
_Noreturn void failure_refuse(const struct input *in, enum failed_output output);
/* Fails if the input ends with the line. Of a pipe it sees only what has been read. */
void failure_check_end(const struct input *in, enum failed_output output);
/* Fails if no more than `distance` bytes are left, and they end with the line. */
void failure_check_rest(struct input *in, enum failed_output output, size_t distance);
/* Makes the input seekable, and fails if it ends with the line. */
void failure_check_whole(struct input *in, enum failed_output output);

#endif
