/* Writes BTF, and puts an object's in the form that the kernel takes. */
#ifndef UBT_BINARY_BPF_BTF_WRITE_H
#define UBT_BINARY_BPF_BTF_WRITE_H

#include "common/io/output.h"
#include "formats/binary/bpf/object.h"

/* Set `big_endian` in a zeroed struct. */
struct btf_writer {
    struct output types;
    bool big_endian;
};

void btf_write_word(struct btf_writer *writer, uint32_t word);
/* The caller writes the type's details next. */
void btf_write_type(struct btf_writer *writer, const struct btf_type *type);
/* Releases the writer. Returns the whole BTF, in memory, for output_free(). */
struct output btf_write_finish(struct btf_writer *writer, struct span strings);

/* Ids stay as they are. `for_old_kernel` also replaces the kinds that came after Linux 5.8. */
struct output bpf_btf_for_kernel(const struct bpf_object *object, bool for_old_kernel);

#endif
