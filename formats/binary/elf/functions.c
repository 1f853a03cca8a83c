#include "formats/binary/elf/functions.h"

#include "formats/binary/elf/code_symbols.h"
#include "formats/binary/elf/symbol_table.h"

struct function_collector {
    struct elf_functions *functions;
    const struct elf_section *only; /* or NULL, for any */
    struct cursor versions;         /* of the entries of .dynsym */
};

static bool has_old_version(const struct function_collector *collector, size_t index,
                            struct span name)
{
    const char *mark = name.length > 0 ? memchr(name.data, '@', name.length) : NULL;

    return elf_version_is_hidden(collector->versions, index) || (mark && mark[1] != '@');
}

static void collect(void *context, size_t index, const struct elf_section *section,
                    struct symbol symbol)
{
    const struct function_collector *collector = context;
    const uint64_t place = symbol.address - section->address;
    struct span name = symbol.name;

    if (!(section->flags & ELF_FLAG_EXECUTABLE) || place >= section->size ||
        (collector->only && section != collector->only))
        return;
    /* So that free wins over cfree, which is kept only for old programs. */
    if (has_old_version(collector, index, name))
        symbol.binding = BINDING_WEAK_LOCAL;
    symbol.name = span_take_until(&name, '@');
    if (symbol.size > 0) {
        symbols_add(&collector->functions->sized, symbol);
    } else {
        symbol.size = section->size - place;
        symbols_add(&collector->functions->labels, symbol);
    }
}

bool elf_read_functions(struct elf *elf, struct elf_functions *functions)
{
    struct function_collector collector = {.functions = functions};

    if (elf->type == ELF_TYPE_RELOCATABLE) {
        const uint32_t text = elf_find_named_section(elf, ".text");

        if (text == NONE)
            return !elf->problem;
        collector.only = &elf->sections.items[text];
    }
    collector.versions = elf_load_versions(elf);
    elf_visit_symbols(elf, collect, &collector);
    symbols_finish(&functions->sized);
    symbols_finish(&functions->labels);
    for (uint32_t i = 0; i < functions->sized.list.count; i++) {
        const struct symbol *symbol = &functions->sized.list.items[i];

        address_map_add(&functions->places, symbol->address,
                        add_saturating(symbol->address, symbol->size), i);
    }
    address_map_finish(&functions->places);
    return !elf->problem;
}

const struct symbol *elf_function_at(const struct elf_functions *functions, uint64_t address)
{
    const uint32_t index = address_map_find(&functions->places, address);

    if (index != NONE)
        return &functions->sized.list.items[index];

    const struct symbol *label = symbols_at_or_below(&functions->labels, address);
    const struct symbol *before = symbols_at_or_below(&functions->sized, address);

    if (!label || address - label->address >= label->size)
        return NULL;
    /* A label ends at the next function, or at the end of the function that contains it. */
    if ((before && before->address >= label->address) ||
        address_map_find(&functions->places, label->address) != NONE)
        return NULL;
    return label;
}

void elf_functions_free(struct elf_functions *functions)
{
    symbols_free(&functions->sized);
    symbols_free(&functions->labels);
    address_map_free(&functions->places);
}
