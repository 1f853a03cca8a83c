#include "formats/binary/elf/code_symbols.h"

#include "formats/binary/elf/symbol_table.h"

bool elf_is_stripped(const struct elf *elf)
{
    return elf_find_section(elf, ELF_SECTION_SYMBOLS) == NONE;
}

bool elf_names_an_address(const struct elf *elf, const struct elf_symbol *entry)
{
    if (entry->section == NONE || entry->type == ELF_SYMBOL_SECTION ||
        entry->type == ELF_SYMBOL_FILE || entry->type == ELF_SYMBOL_THREAD_LOCAL)
        return false;

    const struct elf_section *section = &elf->sections.items[entry->section];

    /* A linker assigns a PIE's symbols at 0, such as __executable_start, to its first section. */
    return (section->flags & ELF_FLAG_LOADED) && (entry->value != 0 || section->address == 0);
}

struct symbol elf_symbol_of(const struct elf *elf, const struct elf_symbol *entry)
{
    struct symbol symbol = {.address = entry->value, .size = entry->size, .name = entry->name};

    /* The lowest bit of an Arm function's value says that it is Thumb code. */
    if (elf->machine == ELF_MACHINE_ARM &&
        (entry->type == ELF_SYMBOL_FUNCTION || entry->type == ELF_SYMBOL_INDIRECT_FUNCTION))
        symbol.address &= ~UINT64_C(1);
    if (entry->binding == ELF_BINDING_LOCAL)
        symbol.binding = BINDING_LOCAL;
    else if (entry->binding == ELF_BINDING_WEAK)
        symbol.binding = BINDING_WEAK;
    return symbol;
}

uint32_t elf_find_symbols(const struct elf *elf)
{
    return elf_find_section(elf, elf_is_stripped(elf) ? ELF_SECTION_DYNAMIC_SYMBOLS
                                                      : ELF_SECTION_SYMBOLS);
}

bool elf_visit_symbols(struct elf *elf, elf_symbol_visitor *visit, void *context)
{
    const uint32_t section = elf_find_symbols(elf);
    struct elf_symbol_table table;
    uint64_t name_bytes = 0;

    if (section == NONE)
        return true;
    if (!elf_symbol_table_open(&table, elf, section))
        return false;
    for (size_t i = 0; i < table.count; i++) {
        struct elf_symbol entry = {0};

        if (!elf_symbol_table_get(&table, i, &entry))
            return false;
        name_bytes += entry.name.length;
        if (name_bytes / ELF_NAME_BYTES_PER_FILE_BYTE > elf->in->size)
            return elf_note_problem(elf, table.offset,
                                    "the symbols' names add up to over %d times the file's size",
                                    ELF_NAME_BYTES_PER_FILE_BYTE);
        if (elf_names_an_address(elf, &entry))
            visit(context, &elf->sections.items[entry.section], elf_symbol_of(elf, &entry));
    }
    return true;
}

static void add_symbol(void *symbols, const struct elf_section *section, struct symbol symbol)
{
    if (section->flags & ELF_FLAG_EXECUTABLE)
        symbols_add(symbols, symbol);
    else
        symbols_add_other(symbols, symbol.address);
}

bool elf_add_code_symbols(struct elf *elf, struct symbols *symbols)
{
    return elf_visit_symbols(elf, add_symbol, symbols);
}
