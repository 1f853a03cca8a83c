/* Moves records from the ring buffers to the output, until the recording is over. */
#ifndef UBT_TOOL_BPF_RELAY_H
#define UBT_TOOL_BPF_RELAY_H

#include "formats/bpf/loader.h"

struct relay {
    struct bpf_loader *loader;
    const struct output *out; /* its descriptor is written, past its buffer */
    uint64_t stall_limit;     /* how long the reader may take nothing, in nanoseconds; 0 for ever */
};

/* Returns at the command's end, at Ctrl-C, or after `duration` nanoseconds. */
void relay_while_recording(const struct relay *relay, uint64_t duration);
/* What is left after bpf_detach(). */
void relay_rest(const struct relay *relay);

#endif
