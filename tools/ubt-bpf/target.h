/* What is learnt, without privilege, of the kernel that an object is to run on. */
#ifndef UBT_TOOL_BPF_TARGET_H
#define UBT_TOOL_BPF_TARGET_H

#include "formats/binary/bpf/kernel_btf.h"
#include "formats/binary/bpf/link.h"

/* Set `object` and `btf_path` in a zeroed struct. Files are read when they are first needed. */
struct bpf_target {
    struct bpf_object *object;
    const char *btf_path; /* for CO-RE, in place of the running kernel's; or NULL */
    struct btf_file given, running;
    struct btf_modules modules; /* of the running kernel */
    struct core core;
    const char *system_call_prefix;
};

bpf_core_source bpf_target_core;
/* The running kernel's; NULL if it has none. */
const struct btf *bpf_target_btf(struct bpf_target *target);
/* Those of its modules that have BTF. */
const struct btf_modules *bpf_target_modules(struct bpf_target *target);
/* Such as "__x64_sys_". */
const char *bpf_target_system_call_prefix(struct bpf_target *target);
/* Whether the running kernel, or one of its modules, lists it. */
bool bpf_target_has_symbol(const char *name);
/* Gives each extern of the object that still has no value what the running kernel has for it. */
void bpf_target_resolve_externs(struct bpf_target *target, bool needs_addresses);
void bpf_target_free(struct bpf_target *target);

#endif
