#include "formats/binary/bpf/failure.h"

#include "common/base/diag.h"

void bpf_heed_failure(struct input *in, size_t distance)
{
    const struct span rest = input_peek(in, distance + 1);

    if (rest.length > distance || !span_ends_with(rest, BPF_FAILURE_TEXT))
        return;
    /* In a pipeline ubt-bpf has just said why; for a stored file, nobody has. */
    if (in->seekable || in->unpacker)
        fail("%s: the ubt-bpf that wrote this failed; record it again", in->name);
    diag_cut_input();
    fail_silently();
}
