#include "formats/binary/bpf/kernel_btf.h"

#include "common/base/diag.h"

static struct btf read_from_elf(struct btf_file *file)
{
    struct elf *elf = &file->elf;
    struct span bytes;

    input_make_seekable(file->in);

    const uint32_t section = elf_open(elf, file->in) ? elf_find_named_section(elf, ".BTF") : NONE;

    if (section == NONE || !elf_load_section(elf, section, ".BTF", &bytes))
        fail("%s: %s", file->in->name,
             elf->problem ? elf->problem : "no section .BTF; pahole -J makes one from DWARF");
    return btf_read(bytes, elf->big_endian, file->in->name, elf->sections.items[section].offset);
}

static struct btf read_alone(struct input *in)
{
    const bool big_endian = span_starts_with(input_peek(in, 2), "\xeb\x9f");
    struct cursor header = cursor_over(input_peek(in, BTF_HEADER_SIZE), big_endian);

    if (cursor_u16(&header) != BTF_MAGIC)
        fail("%s: neither BTF nor an ELF file", in->name);
    return btf_read(input_peek(in, in->seekable && in->size > 0
                                       ? (size_t)min_u64(in->size, INT32_MAX)
                                       : INT32_MAX),
                    big_endian, in->name, 0);
}

void btf_file_open(struct btf_file *file, struct input *in)
{
    static const char *const LONGS[] = {"long unsigned int", "unsigned long", "long int", "long"};
    struct btf *btf = &file->btf;

    *file = (struct btf_file){.in = in};
    *btf = elf_recognise(input_peek(in, 4)) ? read_from_elf(file) : read_alone(in);
    /* BTF does not state the size of a pointer, but on Linux it is that of a long. */
    for (size_t i = 0; i < COUNT_OF(LONGS); i++) {
        const uint32_t id = btf_find(btf, 1U << BTF_INTEGER, span_of(LONGS[i]), 0);

        if (id != 0) {
            btf->pointer_size = btf_type(btf, id)->size_or_type;
            break;
        }
    }
}

void btf_file_close(struct btf_file *file)
{
    btf_free(&file->btf);
    elf_close(&file->elf);
    input_close(file->in);
}
