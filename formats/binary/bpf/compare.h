/* Whether a type of a BPF object is compatible with one of the kernel's. */
#ifndef UBT_BINARY_BPF_COMPARE_H
#define UBT_BINARY_BPF_COMPARE_H

#include "formats/binary/bpf/btf.h"

enum btf_match_rule {
    BTF_LIKE_FIELD, /* one can be read in place of the other; any two pointers can */
    BTF_LIKE_SHAPE, /* the same kinds, also through pointers and parameters */
    BTF_LIKE_WHOLE, /* also the same names, integers, and every member and enumerator of `local` */
};

/* Without a suffix such as ___old, which lets an object declare several forms of one type. */
struct span btf_without_flavour(struct span name);

bool btf_compatible(const struct btf *local, uint32_t local_id, const struct btf *kernel,
                    uint32_t kernel_id, enum btf_match_rule rule);

#endif
