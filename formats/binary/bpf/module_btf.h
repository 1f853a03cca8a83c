/* The BTF of a kernel's modules, from a directory such as /sys/kernel/btf. */
#ifndef UBT_BINARY_BPF_MODULE_BTF_H
#define UBT_BINARY_BPF_MODULE_BTF_H

#include "formats/binary/bpf/btf.h"

struct btf_module {
    char *path;
    const char *name;
    char *bytes;
    struct btf btf;
};

/* Set `directory` and `base` in a zeroed struct. Without them there are no modules. */
struct btf_modules {
    const char *directory;
    const struct btf *base;
    bool is_read;
    ARRAY(struct btf_module) list;
};

/* The name that a kernel's own BTF has among those of its modules. */
extern const char BTF_KERNEL_NAME[];

/* Fills `list`, in the order of the names, unless that has been done. */
void btf_modules_read(struct btf_modules *modules);
void btf_modules_free(struct btf_modules *modules);

#endif
