#include "formats/binary/elf/symbol_table.h"

enum {
    INDEX_UNDEFINED = 0,
    INDEX_FIRST_RESERVED = 0xff00,
    INDEX_ELSEWHERE = 0xffff,
    VERSION_HIDDEN = 0x8000,
};

static bool load_section_indexes(struct elf_symbol_table *table, uint32_t owner)
{
    struct elf *elf = table->elf;

    for (uint32_t i = 0; i < elf->sections.count; i++)
        if (elf->sections.items[i].type == ELF_SECTION_SYMBOL_INDEXES &&
            elf->sections.items[i].link == owner)
            return elf_load_section(elf, i, "the symbols' section numbers",
                                    &table->section_indexes);
    return true;
}

bool elf_symbol_table_open_entries(struct elf_symbol_table *table, struct elf *elf,
                                   uint32_t section)
{
    const struct elf_section *header = &elf->sections.items[section];
    const size_t entry_size = 8 + 2 * elf->word_size;

    *table =
        (struct elf_symbol_table){.elf = elf, .offset = header->offset, .entry_size = entry_size};
    if (header->entry_size != entry_size || header->size % entry_size != 0)
        return elf_note_problem(elf, header->header_offset,
                                "a symbol table of %" PRIu64 " bytes in entries of %" PRIu64
                                ", where whole entries of %zu are expected",
                                header->size, header->entry_size, entry_size);
    if (header->link >= elf->sections.count ||
        elf->sections.items[header->link].type != ELF_SECTION_STRINGS)
        return elf_note_problem(elf, header->header_offset,
                                "the symbols' names are said to be in section %" PRIu32
                                ", which is no string table",
                                header->link);
    if (!elf_load_section(elf, section, "the symbol table", &table->entries) ||
        !load_section_indexes(table, section))
        return false;
    table->count = table->entries.length / entry_size;
    return true;
}

bool elf_symbol_table_open(struct elf_symbol_table *table, struct elf *elf, uint32_t section)
{
    if (!elf_symbol_table_open_entries(table, elf, section) ||
        !elf_load_section(elf, elf->sections.items[section].link, "the symbols' names",
                          &table->names)) {
        table->count = 0;
        return false;
    }
    table->names_size = elf_terminated_size(table->names);
    return true;
}

size_t elf_terminated_size(struct span strings)
{
    while (strings.length > 0 && strings.data[strings.length - 1] != '\0')
        strings.length--;
    return strings.length;
}

static uint64_t entry_offset(const struct elf_symbol_table *table, size_t index)
{
    return table->offset + index * table->entry_size;
}

static bool find_name(const struct elf_symbol_table *table, size_t index, uint32_t offset,
                      struct span *name)
{
    if (offset > 0 && offset >= table->names_size)
        return elf_note_problem(table->elf, entry_offset(table, index),
                                "the name of symbol %zu runs past the end of the string table",
                                index);
    *name = span_of(offset > 0 && table->names.data ? table->names.data + offset : "");
    return true;
}

static bool find_section(const struct elf_symbol_table *table, size_t index, uint16_t number,
                         uint32_t *section)
{
    struct cursor wide = cursor_over(table->section_indexes, table->elf->big_endian);

    *section = number;
    if (number == INDEX_ELSEWHERE) {
        cursor_skip(&wide, (uint64_t)index * 4);
        *section = cursor_u32(&wide);
    } else if (number == INDEX_UNDEFINED || number >= INDEX_FIRST_RESERVED) {
        *section = NONE;
        return true;
    }
    return (!wide.overrun && *section < table->elf->sections.count) ||
           elf_note_problem(table->elf, entry_offset(table, index),
                            "symbol %zu is in a section that does not exist", index);
}

bool elf_symbol_table_get(const struct elf_symbol_table *table, size_t index,
                          struct elf_symbol *symbol)
{
    const struct elf *elf = table->elf;
    const uint8_t *entry = (const uint8_t *)table->entries.data + index * table->entry_size;
    const size_t word = elf->word_size;
    /* After the name come the value and the size, and the rest; in 64 bits, the other way round. */
    const uint8_t *words = entry + word;
    const uint8_t *rest = entry + (word == 4 ? 12 : 4);
    const uint8_t info = rest[0];
    const uint16_t section = load_u16(rest + 2, elf->big_endian);

    symbol->name_offset = load_u32(entry, elf->big_endian);
    symbol->value = load_sized(words, word, elf->big_endian);
    symbol->size = load_sized(words + word, word, elf->big_endian);
    symbol->type = info & 0xf;
    symbol->binding = info >> 4;
    return find_name(table, index, symbol->name_offset, &symbol->name) &&
           find_section(table, index, section, &symbol->section);
}

struct cursor elf_load_versions(struct elf *elf)
{
    const uint32_t section = elf_find_section(elf, ELF_SECTION_SYMBOL_VERSIONS);
    struct span bytes;

    if (section == NONE || elf_find_section(elf, ELF_SECTION_SYMBOLS) != NONE ||
        !elf_load_section(elf, section, "the symbols' versions", &bytes))
        bytes = (struct span){0};
    return cursor_over(bytes, elf->big_endian);
}

bool elf_version_is_hidden(struct cursor versions, size_t index)
{
    cursor_skip(&versions, (uint64_t)index * 2);
    return cursor_u16(&versions) & VERSION_HIDDEN;
}
