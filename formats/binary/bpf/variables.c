/* Global variables, the maps that hold them, and what the object expects of the kernel. */
#include "common/base/names.h"
#include "formats/binary/bpf/reading.h"

enum {
    CONFIG_SIZE_MAX = 1 << 20
};

struct symbol_index {
    struct names names;
    struct map by_name;   /* keyed by offset and section */
    struct map by_offset; /* keyed by offset and section */
};

/* Whether the name is `base`, or that with a suffix, as .rodata.str1.1 is. */
static bool has_base_name(struct span name, const char *base)
{
    return span_take_prefix(&name, base) && (name.length == 0 || name.data[0] == '.');
}

static uint32_t add_section_map(struct bpf_object *object, struct span name, uint32_t size,
                                bool is_constant)
{
    const struct bpf_map map = {
        .name = name,
        .type = BPF_MAP_ARRAY,
        .key_size = sizeof(uint32_t),
        .value_size = size,
        .max_entries = 1,
        .is_section = true,
        .is_constant = is_constant,
    };

    array_push(&object->maps, map);
    return (uint32_t)object->maps.count - 1;
}

static void read_section(struct bpf_reading *reading, uint32_t section)
{
    struct bpf_object *object = reading->object;
    const struct span name = reading->section_names.items[section];
    const struct elf_section *header = &object->elf.sections.items[section];
    const bool is_constant = has_base_name(name, ".rodata");

    if (header->size == 0 ||
        (!is_constant && !has_base_name(name, ".data") && !has_base_name(name, ".bss")))
        return;
    if (header->size > INT32_MAX)
        bpf_refuse_damage(reading, header->header_offset, "%.*s has over 2 GiB", SPAN_ARGS(name));

    const struct cursor bytes = bpf_section_bytes(reading, section);

    map_put(&reading->maps, pair_key(section, 0),
            add_section_map(object, name, (uint32_t)header->size, is_constant));
    if (bytes.left > 0)
        array_last(&object->maps)->contents =
            (uint8_t *)copy_span(span_of_bytes(bytes.at, bytes.left));
}

/*
 * clang leaves most offsets in the BTF to a linker, so they come from the symbols. Only the offset
 * tells apart the static variables of one name in a linked object.
 */
static const struct elf_symbol *find_symbol(const struct bpf_reading *reading,
                                            const struct symbol_index *index, uint32_t section,
                                            uint32_t offset, struct span name)
{
    uint32_t found = map_get(&index->by_offset, pair_key(section, offset));

    if (found == NONE || !span_equal(reading->symbols.items[found].name, name))
        found = map_get(&index->by_name, pair_key(section, names_find(&index->names, name)));
    return found == NONE ? NULL : &reading->symbols.items[found];
}

static void add_variable(struct bpf_reading *reading, const struct elf_symbol *symbol, uint32_t id)
{
    struct bpf_object *object = reading->object;
    struct bpf_variable variable = {
        .name = symbol->name,
        .id = id,
        .type = btf_type(&object->btf, id)->size_or_type,
        .map = map_get(&reading->maps, pair_key(symbol->section, 0)),
        .offset = (uint32_t)symbol->value,
    };

    if (variable.map == NONE || !object->maps.items[variable.map].is_section)
        return;
    if (!btf_size_of(&object->btf, variable.type, &variable.size) ||
        add_saturating(symbol->value, variable.size) > object->maps.items[variable.map].value_size)
        bpf_refuse_damage(reading, object->btf.offset, "variable %.*s does not fit its section",
                          SPAN_ARGS(symbol->name));
    array_push(&object->variables, variable);
}

/* The values of __kconfig are variables in one more constant map. */
static uint32_t add_config_variable(struct bpf_reading *reading, const struct bpf_extern *external)
{
    struct bpf_object *object = reading->object;
    struct bpf_variable variable = {.name = external->name, .type = external->type};

    if (object->maps.count == 0 || !array_last(&object->maps)->is_section ||
        !span_is(array_last(&object->maps)->name, ".kconfig"))
        add_section_map(object, span_of(".kconfig"), 0, true);

    struct bpf_map *map = array_last(&object->maps);

    if (!btf_size_of(&object->btf, external->type, &variable.size) || variable.size == 0 ||
        (uint64_t)map->value_size + variable.size > CONFIG_SIZE_MAX)
        fail("%s: the __kconfig variable %.*s has no size, or too great a size", object->name,
             SPAN_ARGS(external->name));
    variable.map = (uint32_t)object->maps.count - 1;
    variable.offset = map->value_size;
    map->value_size += (variable.size + 7) / 8 * 8;
    array_push(&object->variables, variable);
    return (uint32_t)object->variables.count - 1;
}

static void add_extern(struct bpf_reading *reading, const struct elf_symbol *symbol,
                       const struct btf_type *type, bool is_config)
{
    struct bpf_extern external = {
        .name = symbol->name,
        .kind = type->kind == BTF_FUNCTION ? BPF_EXTERN_FUNCTION
                : is_config                ? BPF_EXTERN_CONFIG
                                           : BPF_EXTERN_VARIABLE,
        .is_weak = symbol->binding == ELF_BINDING_WEAK,
        .type = type->size_or_type,
    };

    if (external.kind == BPF_EXTERN_CONFIG)
        external.variable = add_config_variable(reading, &external);
    array_push(&reading->object->externs, external);
}

static void read_section_type(struct bpf_reading *reading, const struct symbol_index *index,
                              uint32_t id, bool externs)
{
    struct bpf_object *object = reading->object;
    const struct btf *btf = &object->btf;
    const struct btf_type *list = btf_type(btf, id);
    const struct span name = btf_name(btf, list);
    const bool is_config = span_is(name, ".kconfig");
    const uint32_t section = externs ? NONE : bpf_section_named(reading, name);
    const uint32_t zeros =
        span_is(name, ".data") ? bpf_section_named(reading, span_of(".bss")) : NONE;

    if (externs != (is_config || span_is(name, ".ksyms")))
        return;
    for (uint32_t i = 0; i < list->count; i++) {
        const uint32_t entry = btf_detail(btf, list, 3 * i);
        const struct btf_type *type = btf_type(btf, entry);
        const uint32_t offset = btf_detail(btf, list, 3 * i + 1);
        const struct elf_symbol *symbol =
            find_symbol(reading, index, section, offset, btf_name(btf, type));

        /* clang 14 lists a struct of bitfields that starts as zeros under .data. */
        if (!symbol && zeros != NONE)
            symbol = find_symbol(reading, index, zeros, offset, btf_name(btf, type));
        if (symbol && externs && (type->kind == BTF_VARIABLE || type->kind == BTF_FUNCTION))
            add_extern(reading, symbol, type, is_config);
        else if (symbol && type->kind == BTF_VARIABLE)
            add_variable(reading, symbol, entry);
    }

    const uint32_t map = map_get(&reading->maps, pair_key(section, 0));

    if (map != NONE && object->maps.items[map].is_section)
        object->maps.items[map].value_type = id;
}

static int compare_variables(const void *a, const void *b)
{
    const struct bpf_variable *first = a, *second = b;

    return compare_u64(pair_key(first->map, first->offset), pair_key(second->map, second->offset));
}

void bpf_read_variables(struct bpf_reading *reading)
{
    struct bpf_object *object = reading->object;
    struct symbol_index index = {0};

    for (uint32_t i = 0; i < reading->section_names.count; i++)
        read_section(reading, i);
    for (uint32_t i = 0; i < reading->symbols.count; i++) {
        const struct elf_symbol *symbol = &reading->symbols.items[i];

        if (symbol->type != ELF_SYMBOL_OBJECT && symbol->section != NONE)
            continue;
        map_put(&index.by_name, pair_key(symbol->section, names_intern(&index.names, symbol->name)),
                i);
        if (symbol->size > 0)
            map_put(&index.by_offset, pair_key(symbol->section, (uint32_t)symbol->value), i);
    }
    /* Externs come after the sort, since they hold the indexes of variables. */
    for (int externs = 0; externs < 2; externs++) {
        array_sort(&object->variables, compare_variables);
        for (uint32_t id = 1; id < object->btf.types.count; id++)
            if (object->btf.types.items[id].kind == BTF_SECTION)
                read_section_type(reading, &index, id, externs);
    }
    names_free(&index.names);
    map_free(&index.by_name);
    map_free(&index.by_offset);
}
