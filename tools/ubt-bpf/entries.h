/* The entries of a map, or a global variable, as events. */
#ifndef UBT_TOOL_BPF_ENTRIES_H
#define UBT_TOOL_BPF_ENTRIES_H

#include "common/stream/writer.h"
#include "formats/binary/bpf/decode.h"
#include "formats/binary/bpf/object.h"

struct bpf_entries {
    const char *name;
    uint32_t map;
    struct bpf_variable variable; /* the part of a section that is wanted; else zeroed */
    uint32_t element_size;        /* of that variable, which may be an array */
    struct bpf_decoder decoder;   /* of a key, and the value after it */
};

/* Fails if the object has no such map or variable. */
struct bpf_entries bpf_entries_prepare(const struct bpf_object *object, const char *name);
/* Returns how many events it has written. */
uint64_t bpf_entries_write(struct bpf_entries *entries, const struct bpf_object *object, int map_fd,
                           struct writer *writer, uint64_t time);

#endif
