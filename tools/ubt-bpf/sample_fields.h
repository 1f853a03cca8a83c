/*
 * Which fields of a map's entries make them samples. BTF does not say what an integer means, so
 * they are known by the names that tracing programs give them, or from the settings of --map.
 */
#ifndef UBT_TOOL_BPF_SAMPLE_FIELDS_H
#define UBT_TOOL_BPF_SAMPLE_FIELDS_H

#include "tools/ubt-bpf/entries.h"

struct sample_fields {
    uint32_t stack_map; /* NONE if the entries are not samples */
    /* Indexes of fields, or NONE. */
    uint32_t user_stack, kernel_stack;
    uint32_t pid, tid;
    uint32_t pid_and_tid; /* as bpf_get_current_pid_tgid() returns them */
    uint32_t comm;
    uint32_t weight;
    struct span unit; /* in the stream */
    uint64_t scale;   /* from the weight's field to that unit */
};

/* Fails on a bad setting. Warns if the key seems to hold stack ids that cannot be used. */
struct sample_fields sample_fields_choose(const struct bpf_entries *entries,
                                          const struct bpf_object *object);

#endif
