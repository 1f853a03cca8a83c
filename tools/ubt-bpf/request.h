/* What the kernel must be told of a program's hook when it loads the program. */
#ifndef UBT_TOOL_BPF_REQUEST_H
#define UBT_TOOL_BPF_REQUEST_H

#include "tools/ubt-bpf/kernel.h"
#include "tools/ubt-bpf/plan.h"

/* Fails if the kernel lacks the function or the tracepoint. The caller closes `attach_btf_fd`. */
struct bpf_program_request bpf_describe_program(const struct bpf_plan *plan,
                                                const struct bpf_placement *placement);

#endif
