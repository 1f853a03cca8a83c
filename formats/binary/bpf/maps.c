/*
 * Maps. A definition is a variable in .maps whose type holds the settings: a number N is a member
 * that points to an array of N, and a key or a value is a member that points to one.
 */
#include "common/base/names.h"
#include "formats/binary/bpf/reading.h"

/* For a map of stacks that leaves its sizes to user space. The depth is the kernel's limit. */
enum {
    DEFAULT_STACK_SIZE = 127 * sizeof(uint64_t),
    /* Two stacks with the same hash modulo this cannot both be kept, so most must stay free. */
    DEFAULT_STACKS = 16384,
};

enum {
    RING_OVERWRITES = 1 << 19 /* among a map's flags */
};

static _Noreturn void refuse_member(const struct bpf_reading *reading, const struct bpf_map *map,
                                    struct span member, const char *why)
{
    fail("%s: map %.*s: its member %.*s %s", reading->object->name, SPAN_ARGS(map->name),
         SPAN_ARGS(member), why);
}

/* NULL if there is no such setting. */
static uint32_t *setting_for(struct bpf_map *map, struct span member)
{
    const struct {
        const char *name;
        uint32_t *value;
    } settings[] = {
        {"type", &map->type},        {"max_entries", &map->max_entries},
        {"key", &map->key_size},     {"key_size", &map->key_size},
        {"value", &map->value_size}, {"value_size", &map->value_size},
        {"map_flags", &map->flags},  {"numa_node", &map->numa_node},
        {"map_extra", &map->extra},
    };

    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (span_is(member, settings[i].name))
            return settings[i].value;
    return NULL;
}

static uint32_t value_of(const struct bpf_reading *reading, struct bpf_map *map,
                         const struct btf_member *member)
{
    const struct btf *btf = &reading->object->btf;
    const struct btf_type *pointer = btf_plain_type(btf, member->type);
    const bool is_key = span_is(member->name, "key");
    uint32_t size;

    if (is_key || span_is(member->name, "value")) {
        if (pointer->kind != BTF_POINTER || !btf_size_of(btf, pointer->size_or_type, &size))
            refuse_member(reading, map, member->name,
                          "must point to a type with a size, as __type() does");
        *(is_key ? &map->key_type : &map->value_type) = pointer->size_or_type;
        return size;
    }
    if (pointer->kind != BTF_POINTER ||
        btf_plain_type(btf, pointer->size_or_type)->kind != BTF_ARRAY)
        refuse_member(reading, map, member->name, "must point to an array, as __uint() does");
    return btf_array_length(btf, btf_plain_type(btf, pointer->size_or_type));
}

static void read_member(const struct bpf_reading *reading, struct bpf_map *map,
                        const struct btf_member *member)
{
    uint32_t *setting = setting_for(map, member->name);

    if (span_is(member->name, "pinning") && value_of(reading, map, member) == 0)
        return;
    if (!setting)
        refuse_member(reading, map, member->name, "is not supported; leave it out");

    const uint32_t value = value_of(reading, map, member);

    if (*setting != 0 && *setting != value)
        refuse_member(reading, map, member->name, "contradicts an earlier one");
    *setting = value;
}

/* Reads the first `count` members. */
static void read_members(const struct bpf_reading *reading, struct bpf_map *map,
                         const struct btf_type *definition, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const struct btf_member member = btf_member(&reading->object->btf, definition, i);

        read_member(reading, map, &member);
    }
    if (map->type == BPF_MAP_STACKS && map->value_size == 0)
        map->value_size = DEFAULT_STACK_SIZE;
    if (map->type == BPF_MAP_STACKS && map->max_entries == 0)
        map->max_entries = DEFAULT_STACKS;
    if (map->type == BPF_MAP_RING && (map->flags & RING_OVERWRITES))
        fail("%s: map %.*s is a ring buffer that overwrites its records, which is not supported; "
             "build it without BPF_F_RB_OVERWRITE",
             reading->object->name, SPAN_ARGS(map->name));
    if (map->type == 0)
        fail("%s: map %.*s has no type; give it one with __uint(type, ...)", reading->object->name,
             SPAN_ARGS(map->name));
}

/* The member `values` is an array of pointers to the definition of the maps that this one holds. */
static void define_inner_map(const struct bpf_reading *reading, struct bpf_map *map,
                             const struct btf_member *values)
{
    const struct btf *btf = &reading->object->btf;
    const struct btf_type *type = btf_plain_type(btf, values->type);

    if (map->type != BPF_MAP_ARRAY_OF_MAPS && map->type != BPF_MAP_HASH_OF_MAPS)
        refuse_member(reading, map, values->name, "is supported only in a map of maps");
    if (type->kind == BTF_ARRAY)
        type = btf_plain_type(btf, btf_array_element(btf, type));
    if (type->kind != BTF_POINTER || btf_plain_type(btf, type->size_or_type)->kind != BTF_STRUCT)
        refuse_member(reading, map, values->name, "must list definitions, as __array() does");
    type = btf_plain_type(btf, type->size_or_type);
    map->value_size = sizeof(uint32_t);
    map->inner = allocate(1, sizeof *map->inner);
    map->inner->name = map->name;
    read_members(reading, map->inner, type, type->count);
}

static void define_map(struct bpf_reading *reading, const struct elf_symbol *symbol, uint32_t type)
{
    struct bpf_object *object = reading->object;
    const struct btf_type *definition = btf_plain_type(&object->btf, type);
    struct bpf_map map = {.name = symbol->name};
    struct btf_member last = {0};

    if (definition->kind != BTF_STRUCT)
        fail("%s: map %.*s is not a struct; only definitions of maps belong in .maps", object->name,
             SPAN_ARGS(map.name));
    if (definition->count > 0)
        last = btf_member(&object->btf, definition, definition->count - 1U);

    const bool has_values = span_is(last.name, "values");

    read_members(reading, &map, definition, (uint32_t)(definition->count - has_values));
    if (has_values) {
        define_inner_map(reading, &map, &last);
        map.slots_offset = symbol->value + last.bit_offset / 8;
    }
    map_put(&reading->maps, pair_key(symbol->section, (uint32_t)symbol->value),
            (uint32_t)object->maps.count);
    array_push(&object->maps, map);
}

/* Puts the type of each variable of .maps in `types`, by the id of its name. */
static void index_variables(const struct btf *btf, struct names *names, struct map *types)
{
    for (size_t i = 0; i < btf->types.count; i++) {
        const struct btf_type *section = &btf->types.items[i];

        if (section->kind != BTF_SECTION || !span_is(btf_string(btf, section->name), ".maps"))
            continue;
        for (struct cursor list = btf_details(btf, section); list.left > 0; cursor_skip(&list, 8)) {
            const struct btf_type *variable = btf_type(btf, cursor_u32(&list));
            const struct span name = btf_name(btf, variable);

            if (variable->kind != BTF_VARIABLE)
                continue;
            if (map_find_or_add(types, names_intern(names, name), variable->size_or_type) !=
                variable->size_or_type)
                fail("%s has several different maps named %.*s; rename all but one", btf->file,
                     SPAN_ARGS(name));
        }
    }
}

void bpf_read_maps(struct bpf_reading *reading)
{
    const char *file = reading->object->name;
    const uint32_t section = bpf_section_named(reading, span_of(".maps"));
    struct names names = {0};
    struct map types = {0};

    if (bpf_section_named(reading, span_of("maps")) != NONE)
        fail("%s: the section maps has definitions in the old style, which is not supported; "
             "write them with __uint() and __type(), in .maps",
             file);
    if (section == NONE)
        return;
    index_variables(&reading->object->btf, &names, &types);
    for (size_t i = 0; i < reading->symbols.count; i++) {
        const struct elf_symbol *symbol = &reading->symbols.items[i];

        if (symbol->section != section || symbol->type != ELF_SYMBOL_OBJECT)
            continue;

        const uint32_t type = map_get(&types, names_find(&names, symbol->name));

        if (type == NONE)
            fail("%s: map %.*s has no BTF to describe it; build the object with clang -g", file,
                 SPAN_ARGS(symbol->name));
        define_map(reading, symbol, type);
    }
    names_free(&names);
    map_free(&types);
}

void bpf_add_slot(struct bpf_reading *reading, uint64_t offset, const struct elf_symbol *symbol,
                  uint64_t file_offset)
{
    struct bpf_object *object = reading->object;
    struct cursor bytes = bpf_section_bytes(reading, bpf_section_named(reading, span_of(".maps")));
    struct bpf_map *outer = NULL;

    cursor_skip(&bytes, offset);

    const uint32_t place = (uint32_t)(symbol->value + cursor_u64(&bytes));
    const uint32_t inner = map_get(&reading->maps, pair_key(symbol->section, place));

    for (size_t i = 0; i < object->maps.count; i++) {
        struct bpf_map *map = &object->maps.items[i];

        if (map->inner && map->slots_offset <= offset &&
            (!outer || map->slots_offset > outer->slots_offset))
            outer = map;
    }
    if (!outer || inner == NONE || bytes.overrun)
        bpf_refuse_damage(reading, file_offset,
                          "a pointer in .maps is not from one map to another");
    array_push(&outer->slots,
               (struct bpf_slot){(uint32_t)((offset - outer->slots_offset) / 8), inner});
}
