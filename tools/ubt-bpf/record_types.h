/* Which struct the records of each ring have, as --type says. */
#ifndef UBT_TOOL_BPF_RECORD_TYPES_H
#define UBT_TOOL_BPF_RECORD_TYPES_H

#include "formats/binary/bpf/decode.h"
#include "formats/binary/bpf/dwarf_types.h"

/* How the records of one of the object's maps become events. */
struct bpf_record_type {
    struct span name;
    struct bpf_decoder decoder;
    uint32_t size;        /* of the struct; UINT32_MAX if any number of bytes may follow */
    bool is_for_its_ring; /* the option named the ring */
};

struct bpf_record_types {
    struct bpf_object *object;
    struct bpf_record_type *by_map;
    struct dwarf_types *dwarf; /* NULL until it is needed */
};

/* Each option is [RING=]STRUCT. Records without a type are raw bytes. Fails on a bad option. */
struct bpf_record_types bpf_record_types_choose(struct bpf_object *object,
                                                const char *const options[], size_t count);
void bpf_record_types_free(struct bpf_record_types *types);

#endif
