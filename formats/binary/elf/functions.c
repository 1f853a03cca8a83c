#include "formats/binary/elf/functions.h"

#include "common/base/bucket_sort.h"
#include "formats/binary/elf/code_symbols.h"

enum {
    ENTRY_SIZE_MAX = (1 << 29) - 1
};

static const char GO_ABI_SUFFIX[] = ".abi0";

/* `only` is NULL for any section. */
static void add_entries(struct elf_functions *functions, const struct elf_symbol_table *table,
                        const struct elf_section *only)
{
    struct elf *elf = table->elf;
    const struct cursor versions = elf_load_versions(elf);
    struct elf_symbol entry;

    array_reserve(&functions->sized.list, table->count);
    for (size_t i = 0; i < table->count && elf_symbol_table_get(table, i, &entry); i++) {
        if (entry.name_offset == 0 || !elf_names_an_address(elf, &entry))
            continue;
        /* An assembler's local label may have a size, and must not hide the function around it. */
        if (entry.type == ELF_SYMBOL_UNTYPED && entry.size > 0 &&
            !symbol_name_is_wanted(elf_names_get(&functions->names, entry.name_offset)))
            continue;

        const struct elf_section *section = &elf->sections.items[entry.section];
        const struct symbol symbol = elf_symbol_of(elf, &entry);
        const uint64_t place = symbol.address - section->address;
        const uint64_t size = symbol.size > 0 ? symbol.size : section->size - place;
        /* So that free wins over cfree, which is kept only for old programs. */
        const unsigned binding = versions.left > 0 && elf_version_is_hidden(versions, i)
                                     ? BINDING_WEAK_LOCAL
                                     : symbol.binding;
        struct function_entries *entries = symbol.size > 0 ? &functions->sized : &functions->labels;

        if ((section->flags & ELF_FLAG_EXECUTABLE) && place < section->size &&
            (!only || section == only))
            array_push(&entries->list,
                       (struct function_entry){symbol.address, entry.name_offset,
                                               min_u64(size, ENTRY_SIZE_MAX) & ENTRY_SIZE_MAX,
                                               binding & 3, false});
    }
}

static void finish_entries(struct function_entries *entries)
{
    array_bucket_sort(&entries->list);

    struct function_entry *list = entries->list.items;
    const size_t count = entries->list.count;

    if (count > 0)
        entries->ranges = key_ranges_of(list[0].address, list[count - 1].address, count);
    for (size_t i = 0; i < count; i++) {
        key_ranges_add(&entries->ranges, list[i].address);
        if (i > 0 && list[i - 1].address == list[i].address && list[i - 1].size > list[i].size)
            list[i].size = list[i - 1].size;
    }
}

static void note_outer_functions(struct elf_functions *functions)
{
    const struct function_entry *list = functions->sized.list.items;

    for (uint32_t i = 0; i + 1 < functions->sized.list.count; i++)
        if (list[i].address < list[i + 1].address &&
            list[i].size > list[i + 1].address - list[i].address)
            address_map_add(&functions->outer, list[i].address,
                            add_saturating(list[i].address, list[i].size), i);
    address_map_finish(&functions->outer);
}

bool elf_read_functions(struct elf *elf, struct elf_functions *functions)
{
    const bool is_relocatable = elf->type == ELF_TYPE_RELOCATABLE;
    const uint32_t text = is_relocatable ? elf_find_named_section(elf, ".text") : NONE;
    const uint32_t section = elf_find_symbols(elf);
    struct elf_symbol_table table;

    if (section == NONE || (is_relocatable && text == NONE) ||
        !elf_symbol_table_open_entries(&table, elf, section))
        return !elf->problem;
    table.names_size = elf_names_open(&functions->names, elf, elf->sections.items[section].link);
    functions->is_dynamic = elf_is_stripped(elf);
    add_entries(functions, &table, is_relocatable ? &elf->sections.items[text] : NULL);
    finish_entries(&functions->sized);
    finish_entries(&functions->labels);
    note_outer_functions(functions);
    return !elf->problem;
}

static struct symbol symbol_of(struct elf_functions *functions, const struct function_entry *entry)
{
    const struct span whole = elf_names_get(&functions->names, entry->name);
    struct span version = whole;
    struct symbol symbol = {entry->address, entry->size, span_take_until(&version, '@'),
                            .binding = (enum symbol_binding)entry->binding};

    if (symbol.name.length < whole.length && !span_starts_with(version, "@"))
        symbol.binding = BINDING_WEAK_LOCAL;
    /* Go's linker adds this to functions in assembly. */
    if (span_ends_with(symbol.name, GO_ABI_SUFFIX))
        symbol.name.length -= strlen(GO_ABI_SUFFIX);
    if (symbol.name.length < whole.length)
        symbol.name = pool_copy(&functions->names.pool, symbol.name);
    return symbol;
}

/* Merges the last entry at an address with its aliases. NULL if none has a name that is wanted. */
static const struct symbol *resolve(struct elf_functions *functions,
                                    const struct function_entries *entries, size_t index)
{
    struct function_entry *list = entries->list.items;
    struct function_entry *last = &list[index];
    struct symbol *kept = NULL;

    if (last->is_resolved)
        return last->name == NONE ? NULL : functions->resolved.items[last->name];
    for (size_t i = index + 1; i-- > 0 && list[i].address == last->address;) {
        const struct symbol alias = symbol_of(functions, &list[i]);

        if (!symbol_name_is_wanted(alias.name))
            continue;
        if (kept)
            symbol_merge_alias(kept, &alias);
        else
            kept =
                memcpy(pool_allocate(&functions->names.pool, sizeof alias), &alias, sizeof alias);
    }
    last->is_resolved = true;
    last->name = kept ? (uint32_t)functions->resolved.count : NONE;
    if (kept) {
        kept->size = last->size;
        array_push(&functions->resolved, kept);
    }
    return kept;
}

static size_t count_up_to(const struct function_entries *entries, uint64_t address)
{
    return key_ranges_count_up_to(&entries->ranges, entries->list.items, address, address);
}

/* The index of the innermost function that covers the address, or NONE. */
static uint32_t covering(const struct elf_functions *functions, uint64_t address)
{
    const size_t count = count_up_to(&functions->sized, address);
    const struct function_entry *before =
        count > 0 ? &functions->sized.list.items[count - 1] : NULL;

    return before && address - before->address < before->size
               ? (uint32_t)count - 1
               : address_map_find(&functions->outer, address);
}

/*
 * The last label at or below the address, and not below `lowest`. Each that is passed over for its
 * name, as Arm's $x is, becomes the one that was found, so that it is passed over only once.
 */
static const struct symbol *label_before(struct elf_functions *functions, uint64_t lowest,
                                         uint64_t address)
{
    struct function_entry *list = functions->labels.list.items;
    const size_t count = count_up_to(&functions->labels, address);
    const struct symbol *label = NULL;
    size_t left = count;

    for (; left > 0 && list[left - 1].address >= lowest; left--) {
        const bool was_passed = list[left - 1].is_resolved;

        if (left < count && list[left].address == list[left - 1].address)
            continue;
        label = resolve(functions, &functions->labels, left - 1);
        if (label || was_passed)
            break;
    }
    for (size_t i = left; label && i < count; i++)
        if (list[i].is_resolved)
            list[i].name = list[left - 1].name;
    return label;
}

const struct symbol *elf_function_at(struct elf_functions *functions, uint64_t address)
{
    const uint32_t function = covering(functions, address);

    if (function != NONE)
        return resolve(functions, &functions->sized, function);

    /* A label ends at the next function, or at the end of the function that contains it. */
    const size_t before = count_up_to(&functions->sized, address);
    const struct symbol *label = label_before(
        functions,
        before > 0 ? add_saturating(functions->sized.list.items[before - 1].address, 1) : 0,
        address);

    return label && address - label->address < label->size &&
                   covering(functions, label->address) == NONE
               ? label
               : NULL;
}

const struct symbol *elf_function_named(struct elf_functions *functions, struct span name)
{
    const struct function_entry *list = functions->sized.list.items;
    const size_t count = functions->sized.list.count;
    const struct symbol *found = NULL;

    for (size_t i = 0; i < count; i++) {
        const bool is_last = i + 1 == count || list[i + 1].address != list[i].address;
        const struct symbol *function = is_last ? resolve(functions, &functions->sized, i) : NULL;

        if (!function || !span_equal(function->name, name))
            continue;
        if (found)
            return NULL;
        found = function;
    }
    return found;
}

static void free_entries(struct function_entries *entries)
{
    array_free(&entries->list);
    key_ranges_free(&entries->ranges);
}

void elf_functions_free(struct elf_functions *functions)
{
    free_entries(&functions->sized);
    free_entries(&functions->labels);
    address_map_free(&functions->outer);
    array_free(&functions->resolved);
    elf_names_free(&functions->names);
}
