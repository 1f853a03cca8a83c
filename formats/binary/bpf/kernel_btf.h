/*
 * A kernel's BTF, from a file that holds it alone, as /sys/kernel/btf/vmlinux does, or an ELF file.
 */
#ifndef UBT_BINARY_BPF_KERNEL_BTF_H
#define UBT_BINARY_BPF_KERNEL_BTF_H

#include "formats/binary/bpf/btf.h"
#include "formats/binary/elf/elf.h"

/* A zeroed struct may be closed. */
struct btf_file {
    struct input *in;
    struct elf elf;
    struct btf btf;
};

/* Takes over `in`. */
void btf_file_open(struct btf_file *file, struct input *in);
void btf_file_close(struct btf_file *file);

#endif
