/* The entries of a map, or of a global variable, as the values of fields. */
#ifndef UBT_TOOL_BPF_ENTRIES_H
#define UBT_TOOL_BPF_ENTRIES_H

#include "formats/binary/bpf/decode.h"
#include "formats/binary/bpf/object.h"

struct bpf_entries {
    const char *option; /* for messages */
    char *name;
    struct span settings; /* what follows the name and its comma */
    uint32_t map;
    struct bpf_variable variable; /* the part of a section that is wanted; else zeroed */
    uint32_t element_size;        /* of that variable, which may be an array */
    struct bpf_decoder decoder;   /* of a key, and the value after it */
};

/* `values` has one for each of the decoder's fields. `cpu` is NONE unless the map is per-CPU. */
typedef void bpf_entry_visitor(void *context, const struct value *values, uint32_t cpu);

/* `text` is NAME[,SETTING=VALUE]... Fails if the object has no such map or variable. */
struct bpf_entries bpf_entries_prepare(const struct bpf_object *object, const char *option,
                                       const char *text);
/* Returns the number of keys. */
uint64_t bpf_entries_visit(struct bpf_entries *entries, const struct bpf_object *object, int map_fd,
                           bpf_entry_visitor *visit, void *context);
void bpf_entries_free(struct bpf_entries *entries);

#endif
