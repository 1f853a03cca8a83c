#include "formats/binary/elf/functions.h"

#include "formats/binary/elf/code_symbols.h"
#include "formats/binary/elf/symbol_table.h"

static const char GO_ABI_SUFFIX[] = ".abi0";

struct function_collector {
    struct elf_functions *functions;
    const struct elf_section *only; /* or NULL, for any */
    struct cursor versions;         /* of the entries of .dynsym */
};

static void collect(void *context, size_t index, const struct elf_section *section,
                    struct symbol symbol)
{
    const struct function_collector *collector = context;
    const uint64_t place = symbol.address - section->address;
    const size_t whole_length = symbol.name.length;
    struct span version = symbol.name;

    if (!(section->flags & ELF_FLAG_EXECUTABLE) || place >= section->size ||
        (collector->only && section != collector->only))
        return;
    symbol.name = span_take_until(&version, '@');

    const bool has_version = symbol.name.length < whole_length;
    struct symbols *table =
        symbol.size > 0 ? &collector->functions->sized : &collector->functions->labels;

    /* So that free wins over cfree, which is kept only for old programs. */
    if (elf_version_is_hidden(collector->versions, index) ||
        (has_version && !span_starts_with(version, "@")))
        symbol.binding = BINDING_WEAK_LOCAL;
    if (symbol.size == 0)
        symbol.size = section->size - place;
    /* Go's linker adds this to functions in assembly. */
    if (span_ends_with(symbol.name, GO_ABI_SUFFIX))
        symbol.name.length -= strlen(GO_ABI_SUFFIX);
    if (symbol.name.length < whole_length)
        symbols_add(table, symbol);
    else
        symbols_add_uncopied(table, symbol);
}

static void note_outer_functions(struct elf_functions *functions)
{
    const struct symbol *list = functions->sized.list.items;

    for (uint32_t i = 0; i + 1 < functions->sized.list.count; i++)
        if (list[i].size > list[i + 1].address - list[i].address)
            address_map_add(&functions->outer, list[i].address,
                            add_saturating(list[i].address, list[i].size), i);
    address_map_finish(&functions->outer);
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
    array_reserve(&functions->sized.list, elf_count_symbols(elf));
    elf_visit_symbols(elf, collect, &collector);

    const struct span names = elf_keep_symbol_names(elf, &functions->strings);

    if (elf_is_stripped(elf))
        functions->dynamic_names = names;
    symbols_finish(&functions->sized);
    symbols_finish(&functions->labels);
    note_outer_functions(functions);
    return !elf->problem;
}

/* `before` is the last function that starts at or below the address, or NULL. */
static const struct symbol *covering(const struct elf_functions *functions,
                                     const struct symbol *before, uint64_t address)
{
    if (before && address - before->address < before->size)
        return before;

    const uint32_t index = address_map_find(&functions->outer, address);

    return index == NONE ? NULL : &functions->sized.list.items[index];
}

const struct symbol *elf_function_at(const struct elf_functions *functions, uint64_t address)
{
    const struct symbol *before = symbols_at_or_below(&functions->sized, address);
    const struct symbol *function = covering(functions, before, address);

    if (function)
        return function;

    const struct symbol *label = symbols_at_or_below(&functions->labels, address);

    if (!label || address - label->address >= label->size)
        return NULL;
    /* A label ends at the next function, or at the end of the function that contains it. */
    if ((before && before->address >= label->address) ||
        covering(functions, before, label->address))
        return NULL;
    return label;
}

void elf_functions_free(struct elf_functions *functions)
{
    symbols_free(&functions->sized);
    symbols_free(&functions->labels);
    address_map_free(&functions->outer);
    pool_free(&functions->strings);
}
