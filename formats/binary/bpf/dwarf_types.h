/* The types in an object's DWARF, as BTF. clang's own BTF lacks those that only locals have. */
#ifndef UBT_BINARY_BPF_DWARF_TYPES_H
#define UBT_BINARY_BPF_DWARF_TYPES_H

#include "common/io/output.h"
#include "formats/binary/bpf/object.h"

struct dwarf_types {
    struct output bytes;
    struct btf btf; /* pointers are all to void */
};

/* There are none if the object has no DWARF. Damage calls fail(). */
struct dwarf_types *dwarf_types_read(struct bpf_object *object);
/* Accepts NULL. */
void dwarf_types_free(struct dwarf_types *types);

#endif
