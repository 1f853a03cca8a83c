/* Makes the fields of an event out of bytes that have a type in BTF. */
#ifndef UBT_BINARY_BPF_DECODE_H
#define UBT_BINARY_BPF_DECODE_H

#include "common/base/pool.h"
#include "common/stream/format.h"
#include "formats/binary/bpf/btf.h"

enum {
    /* What the kernel may add to a record in a perf event array. */
    PERF_PADDING_MAX = 7
};

/* Where a field's value is. */
struct bpf_place {
    uint64_t bit_offset;
    uint32_t size;                    /* in bytes, of its type */
    uint32_t bit_size;                /* 0 unless it is a bitfield */
    const struct btf_type *enum_type; /* or NULL */
    bool is_array;
    char digits[24]; /* of an enum's value that has no name */
};

/* Set `btf` in a zeroed struct. */
struct bpf_decoder {
    const struct btf *btf;
    ARRAY(struct field) fields;
    ARRAY(struct bpf_place) places;
    ARRAY(struct value) values;
    struct pool names;
    uint64_t least_size; /* only a last array of bytes may be cut short */
    uint32_t members;    /* so far, with those that give no field */
};

/*
 * Adds the fields of `size` bytes at `offset`, with names that start with `name`. `type` may be 0.
 */
void bpf_decoder_add(struct bpf_decoder *decoder, const char *name, uint32_t type, uint32_t offset,
                     uint32_t size);
/* A value for each field, good until the next call; NULL if there are too few bytes. */
const struct value *bpf_decode(struct bpf_decoder *decoder, struct span bytes);
/* Whether the last field is an array without a length, which takes all the bytes that are left. */
bool bpf_decoder_is_open_ended(const struct bpf_decoder *decoder);
/* Whether the two make the same fields of the same bytes. */
bool bpf_decoders_agree(const struct bpf_decoder *a, const struct bpf_decoder *b);
void bpf_decoder_free(struct bpf_decoder *decoder);

#endif
