/* The field that a CO-RE relocation names, and where the kernel has it. */
#ifndef UBT_BINARY_BPF_FIELD_H
#define UBT_BINARY_BPF_FIELD_H

#include "formats/binary/bpf/core.h"

enum {
    CORE_STEPS_MAX = 64
};

/* To a member with a name, or, if that is empty, to an element of an array. */
struct core_step {
    struct span name;
    uint32_t index;
    uint32_t type;
};

/* Anonymous members are not steps, since the kernel may nest its members otherwise. */
struct core_path {
    uint32_t first_index; /* as in pointer[1].member */
    struct core_step steps[CORE_STEPS_MAX];
    size_t count;
    struct btf_member field; /* its offset counts from the pointer */
};

/* These move `field` to a part of itself. False if it has no such part. */
bool btf_enter_array(const struct btf *btf, struct btf_member *field, uint32_t index);
bool btf_enter_member(const struct btf *btf, struct btf_member *field, struct span name);

/* False if the access does not suit the type. */
bool core_path_read(struct core_path *path, const struct btf *local, uint32_t type,
                    struct span access);
/* Finds the field in one of the kernel's types. False if it is not there, or is unlike ours. */
bool core_path_follow(const struct core_path *path, const struct btf *local,
                      struct btf_reference type, struct btf_member *field);
/* What a relocation of this kind says of the field. False if no one load can read it. */
bool core_field_value(const struct btf *btf, const struct btf_member *field, enum core_kind kind,
                      bool big_endian, uint64_t *value);

#endif
