/*
 * CO-RE: an instruction holds an offset, a size or another fact about a type, as the object
 * declares it, and is given the same fact about the kernel's type of that name.
 */
#ifndef UBT_BINARY_BPF_CORE_H
#define UBT_BINARY_BPF_CORE_H

#include "common/base/map.h"
#include "formats/binary/bpf/module_btf.h"

enum core_kind {
    CORE_FIELD_OFFSET,
    CORE_FIELD_SIZE,
    CORE_FIELD_EXISTS,
    CORE_FIELD_SIGNED,
    CORE_FIELD_LEFT_SHIFT,
    CORE_FIELD_RIGHT_SHIFT,
    CORE_TYPE_LOCAL_ID,
    CORE_TYPE_KERNEL_ID,
    CORE_TYPE_EXISTS,
    CORE_TYPE_SIZE,
    CORE_ENUMERATOR_EXISTS,
    CORE_ENUMERATOR_VALUE,
    CORE_TYPE_MATCHES,
    CORE_KIND_COUNT,
};

struct core_relocation {
    uint32_t at; /* the instruction's offset in its function */
    uint32_t type;
    struct span access; /* indexes of elements and members, such as "0:3:1" */
    uint32_t kind;
    bool is_shifted; /* its function also asks how far to shift this field, as for a bitfield */
    uint64_t file_offset;
};

/* Set `local`, `kernel` and perhaps `modules` in a zeroed struct. */
struct core {
    const struct btf *local, *kernel;
    struct btf_modules *modules;            /* searched for a name that the kernel lacks */
    ARRAY(struct btf_reference) candidates; /* runs of the kernel's types, each ended by id 0 */
    struct map runs;                        /* by local type */
};

/*
 * Changes the instruction that `code` starts with, after which `size` bytes of its function are
 * left. If the kernel's types do not allow that, returns why, as text to free; else NULL.
 */
char *core_relocate(struct core *core, const struct core_relocation *relocation, uint8_t *code,
                    size_t size);
void core_free(struct core *core);

#endif
