/*
 * Raw records have no end record, so a failed ubt-bpf would pass for a short or empty trace. It
 * ends its output with a line of text instead, which fails whoever reads it.
 */
#ifndef UBT_BINARY_BPF_FAILURE_H
#define UBT_BINARY_BPF_FAILURE_H

#include "common/io/input.h"

#define BPF_FAILURE_TEXT "# ubt-bpf: failed\n"

enum {
    BPF_FAILURE_SIZE = sizeof BPF_FAILURE_TEXT - 1
};

/* Fails if the input ends, within `distance` bytes, with that line. */
void bpf_heed_failure(struct input *in, size_t distance);

#endif
