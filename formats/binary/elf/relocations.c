#include "formats/binary/elf/relocations.h"

struct machine_relocations {
    uint16_t machine;
    uint32_t relative; /* the load address plus the addend */
};

static const struct machine_relocations MACHINES[] = {
    {ELF_MACHINE_X86_64, 8},
    {ELF_MACHINE_AARCH64, 1027},
    {ELF_MACHINE_RISCV, 3},
};

static const struct machine_relocations *machine_of(const struct elf *elf)
{
    for (size_t i = 0; i < COUNT_OF(MACHINES); i++)
        if (MACHINES[i].machine == elf->machine)
            return &MACHINES[i];
    return NULL;
}

struct elf_relocation elf_take_relocation(const struct elf *elf, const struct elf_section *table,
                                          struct cursor *entries)
{
    const unsigned type_bits = elf->word_size == 8 ? 32 : 8;
    struct elf_relocation relocation = {.offset = cursor_sized(entries, elf->word_size)};
    const uint64_t info = cursor_sized(entries, elf->word_size);

    relocation.symbol = (uint32_t)(info >> type_bits);
    relocation.type = (uint32_t)(info & ((UINT64_C(1) << type_bits) - 1));
    if (table->type == ELF_SECTION_RELOCATIONS_WITH_ADDENDS)
        relocation.addend = cursor_sized(entries, elf->word_size);
    return relocation;
}

/* NULL unless the contents have `size` bytes at that offset. */
static uint8_t *field_at(const struct elf_contents *contents, uint64_t offset, size_t size)
{
    return offset < contents->bytes.length && contents->bytes.length - offset >= size
               ? (uint8_t *)contents->memory + offset
               : NULL;
}

static void store_field(const struct elf *elf, uint8_t *field, size_t size, uint64_t value)
{
    if (size == 8)
        store_u64(field, value, elf->big_endian);
    else
        store_u32(field, (uint32_t)value, elf->big_endian);
}

void elf_relocate_pointers(struct elf *elf, struct elf_contents *contents)
{
    const struct machine_relocations *machine = machine_of(elf);
    const uint32_t index = elf_find_named_section(elf, ".rela.dyn");
    struct span bytes;

    if (!machine || index == NONE || !elf_load_section(elf, index, "the relocations", &bytes))
        return;
    for (struct cursor entries = cursor_over(bytes, elf->big_endian); entries.left > 0;) {
        const struct elf_relocation relocation =
            elf_take_relocation(elf, &elf->sections.items[index], &entries);
        uint8_t *field = field_at(contents, relocation.offset - contents->address, elf->word_size);

        if (field && relocation.type == machine->relative && !entries.overrun)
            store_field(elf, field, elf->word_size, relocation.addend);
    }
}
