#include "formats/binary/elf/relocations.h"

#include "formats/binary/elf/symbol_table.h"

enum relocation_operation {
    ADD_LOAD_ADDRESS,
    SET_SYMBOL,
    /* RISC-V's linker shortens code, so a length is left as one symbol less another. */
    ADD_SYMBOL,
    SUBTRACT_SYMBOL,
};

static const struct relocation_kind {
    uint16_t machine;
    uint16_t type;
    uint8_t size;
    uint8_t operation;
} KINDS[] = {
    {ELF_MACHINE_X86_64, 8, 8, ADD_LOAD_ADDRESS}, {ELF_MACHINE_AARCH64, 1027, 8, ADD_LOAD_ADDRESS},
    {ELF_MACHINE_RISCV, 3, 8, ADD_LOAD_ADDRESS},  {ELF_MACHINE_X86_64, 1, 8, SET_SYMBOL},
    {ELF_MACHINE_X86_64, 10, 4, SET_SYMBOL},      {ELF_MACHINE_AARCH64, 257, 8, SET_SYMBOL},
    {ELF_MACHINE_AARCH64, 258, 4, SET_SYMBOL},    {ELF_MACHINE_386, 1, 4, SET_SYMBOL},
    {ELF_MACHINE_ARM, 2, 4, SET_SYMBOL},          {ELF_MACHINE_RISCV, 1, 4, SET_SYMBOL},
    {ELF_MACHINE_RISCV, 2, 8, SET_SYMBOL},        {ELF_MACHINE_RISCV, 33, 1, ADD_SYMBOL},
    {ELF_MACHINE_RISCV, 34, 2, ADD_SYMBOL},       {ELF_MACHINE_RISCV, 35, 4, ADD_SYMBOL},
    {ELF_MACHINE_RISCV, 36, 8, ADD_SYMBOL},       {ELF_MACHINE_RISCV, 37, 1, SUBTRACT_SYMBOL},
    {ELF_MACHINE_RISCV, 38, 2, SUBTRACT_SYMBOL},  {ELF_MACHINE_RISCV, 39, 4, SUBTRACT_SYMBOL},
    {ELF_MACHINE_RISCV, 40, 8, SUBTRACT_SYMBOL},
};

/* NULL if it is unknown. */
static const struct relocation_kind *kind_of(const struct elf *elf, uint32_t type)
{
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (KINDS[i].machine == elf->machine && KINDS[i].type == type)
            return &KINDS[i];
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
    for (size_t i = 0; i < size; i++)
        field[elf->big_endian ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

void elf_relocate_pointers(struct elf *elf, struct elf_contents *contents)
{
    const uint32_t index = elf_find_named_section(elf, ".rela.dyn");
    struct span bytes;

    if (index == NONE || !elf_load_section(elf, index, "the relocations", &bytes))
        return;
    for (struct cursor entries = cursor_over(bytes, elf->big_endian); entries.left > 0;) {
        const struct elf_relocation relocation =
            elf_take_relocation(elf, &elf->sections.items[index], &entries);
        uint8_t *field = field_at(contents, relocation.offset - contents->address, elf->word_size);
        const struct relocation_kind *kind = field ? kind_of(elf, relocation.type) : NULL;

        if (kind && kind->operation == ADD_LOAD_ADDRESS && !entries.overrun)
            store_field(elf, field, elf->word_size, relocation.addend);
    }
}

struct relocator {
    struct elf *elf;
    struct elf_symbol_table symbols;
    uint32_t text; /* the section */
    bool has_addends;
    struct elf_contents *contents;
};

/* False if it is unknown or damaged. */
static bool apply(const struct relocator *relocator, struct elf_relocation relocation)
{
    const struct elf *elf = relocator->elf;
    const struct relocation_kind *kind = kind_of(elf, relocation.type);
    uint8_t *field = kind ? field_at(relocator->contents, relocation.offset, kind->size) : NULL;
    struct elf_symbol symbol;

    if (!field || relocation.symbol >= relocator->symbols.count ||
        !elf_symbol_table_get(&relocator->symbols, relocation.symbol, &symbol))
        return relocation.type == 0;

    const uint64_t stored = load_sized(field, kind->size, elf->big_endian);
    uint64_t value = symbol.value + (relocator->has_addends ? relocation.addend : stored);

    if (kind->operation != SET_SYMBOL)
        value = kind->operation == ADD_SYMBOL ? stored + value : stored - value;
    else if (symbol.section == relocator->text)
        value += ELF_RELOCATED_TEXT;
    else if (symbol.section == NONE || elf->sections.items[symbol.section].flags & ELF_FLAG_LOADED)
        value = 1; /* as a linker marks what it discards: 0 would end a list of ranges */
    store_field(elf, field, kind->size, value);
    return true;
}

static bool apply_table(struct elf *elf, uint32_t index, struct elf_contents *contents)
{
    const struct elf_section *table = &elf->sections.items[index];
    struct relocator relocator = {elf, .text = elf_find_named_section(elf, ".text"),
                                  table->type == ELF_SECTION_RELOCATIONS_WITH_ADDENDS, contents};
    struct span bytes;

    if (table->link >= elf->sections.count)
        return elf_note_problem(elf, table->header_offset, "relocations have no symbol table");
    if (!elf_symbol_table_open(&relocator.symbols, elf, table->link) ||
        !elf_load_section(elf, index, "the relocations", &bytes))
        return false;
    for (struct cursor entries = cursor_over(bytes, elf->big_endian); entries.left > 0;) {
        const uint64_t offset = table->offset + bytes.length - entries.left;
        const struct elf_relocation relocation = elf_take_relocation(elf, table, &entries);

        if (entries.overrun || !apply(&relocator, relocation))
            return elf_note_problem(elf, offset,
                                    "a relocation of type %" PRIu32 " is unknown or garbled",
                                    relocation.type);
    }
    return true;
}

static uint32_t find_relocations(const struct elf *elf, uint32_t target)
{
    for (uint32_t i = 0; i < elf->sections.count; i++) {
        const struct elf_section *table = &elf->sections.items[i];

        if (table->info == target && (table->type == ELF_SECTION_RELOCATIONS ||
                                      table->type == ELF_SECTION_RELOCATIONS_WITH_ADDENDS))
            return i;
    }
    return NONE;
}

struct elf_contents elf_relocated_contents(struct elf *elf, const char *name)
{
    struct elf_contents contents = elf_section_contents(elf, name);
    const uint32_t table = elf->type == ELF_TYPE_RELOCATABLE && contents.bytes.length > 0
                               ? find_relocations(elf, elf_find_contents(elf, name))
                               : NONE;

    if (table == NONE || apply_table(elf, table, &contents))
        return contents;
    free(contents.memory);
    return (struct elf_contents){0};
}
