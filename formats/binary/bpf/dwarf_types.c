#include "formats/binary/bpf/dwarf_types.h"

#include "common/base/diag.h"
#include "formats/binary/bpf/btf_write.h"
#include "formats/binary/dwarf/entries.h"

enum {
    TAG_MEMBER = 0x0d,
    TAG_SUBRANGE = 0x21,
    TAG_ENUMERATOR = 0x28,
    ENCODING_FLOAT = 4,
    ENCODING_SIGNED = 5,
    ENCODING_SIGNED_CHAR = 6,
    BITFIELD_SHIFT = 24,
};

/* By tag. An atomic type is taken as a volatile one. */
static const uint8_t KINDS[] = {
    [0x01] = BTF_ARRAY,    [0x04] = BTF_WIDE_ENUM, [0x0f] = BTF_POINTER,  [0x13] = BTF_STRUCT,
    [0x16] = BTF_TYPEDEF,  [0x17] = BTF_UNION,     [0x24] = BTF_INTEGER,  [0x26] = BTF_CONST,
    [0x35] = BTF_VOLATILE, [0x37] = BTF_RESTRICT,  [0x47] = BTF_VOLATILE,
};

/* A type, or a part of one: a member, an enumerator, or a dimension. */
struct described_type {
    enum btf_kind kind;
    uint32_t name;
    uint64_t refers_to; /* an offset in .debug_info, or 0 */
    uint32_t size;
    uint32_t bit_size;
    uint64_t number; /* an encoding, a member's offset in bits, a value, or a length */
    ARRAY(struct described_type) parts;
};

struct type_conversion {
    ARRAY(struct described_type) types; /* by id minus 1 */
    struct map ids;                     /* by offset */
    struct output strings;
};

static uint64_t offset_of_member(const struct dwarf_entry *entry, bool big_endian)
{
    const struct dwarf_value *values = entry->values;
    const uint64_t start = values[DWARF_AT_CONSTANT].number * 8;
    const uint64_t from_top = values[DWARF_AT_BIT_OFFSET].number;

    if (values[DWARF_AT_BIT_OFFSET].class == DWARF_ABSENT)
        return start + values[DWARF_AT_DATA_BIT_OFFSET].number;
    return start + (big_endian ? from_top
                               : values[DWARF_AT_BYTE_SIZE].number * 8 - from_top -
                                     values[DWARF_AT_BIT_SIZE].number);
}

static struct described_type describe(struct type_conversion *conversion,
                                      const struct dwarf_unit *unit,
                                      const struct dwarf_entry *entry)
{
    const struct dwarf_value *values = entry->values;
    const struct dwarf_value type = values[DWARF_AT_TYPE];
    const struct span name = dwarf_text(unit, DWARF_INFO, values[DWARF_AT_NAME]);
    const struct described_type described = {
        .kind = entry->tag < COUNT_OF(KINDS) ? KINDS[entry->tag] : BTF_VOID,
        .name = name.length > 0 ? (uint32_t)conversion->strings.used : 0,
        .refers_to = type.number + (type.class == DWARF_ENTRY_IN_UNIT ? unit->offset : 0),
        .size = (uint32_t)values[DWARF_AT_BYTE_SIZE].number,
        .bit_size = (uint32_t)values[DWARF_AT_BIT_SIZE].number,
        .number = entry->tag == TAG_MEMBER ? offset_of_member(entry, unit->dwarf->big_endian)
                                           : values[DWARF_AT_CONSTANT].number,
    };

    output_span(&conversion->strings, name);
    output_char(&conversion->strings, '\0');
    return described;
}

/*
 * BTF has a type for each dimension of an array. Returns the index of the new one, the innermost.
 */
static uint32_t add_dimension(struct type_conversion *conversion, uint32_t outer, uint64_t offset)
{
    const struct described_type inner = {BTF_ARRAY,
                                         .refers_to = conversion->types.items[outer].refers_to};

    conversion->types.items[outer].refers_to = offset;
    array_push(&conversion->types, inner);
    map_put(&conversion->ids, offset, (uint32_t)conversion->types.count);
    return (uint32_t)conversion->types.count - 1;
}

static void read_unit(struct type_conversion *conversion, const struct dwarf_unit *unit)
{
    ARRAY(uint32_t) parents = {0}; /* the index of a type, or NONE for any other entry */
    struct cursor cursor = dwarf_entries_from(unit, unit->root_offset);
    struct dwarf_entry entry;

    while (cursor.left > 0 && dwarf_take_entry(unit, &cursor, DWARF_VALUES_OF_ANY, &entry)) {
        uint32_t parent = parents.count > 0 ? *array_last(&parents) : NONE;
        const bool is_type = entry.tag < COUNT_OF(KINDS) && KINDS[entry.tag] != BTF_VOID;
        const bool is_part =
            entry.tag == TAG_MEMBER || entry.tag == TAG_SUBRANGE || entry.tag == TAG_ENUMERATOR;

        if (entry.tag == 0 && parents.count > 0)
            parents.count--;
        if (entry.tag == TAG_SUBRANGE && parent != NONE &&
            conversion->types.items[parent].parts.count > 0)
            parent = *array_last(&parents) = add_dimension(conversion, parent, entry.offset);
        if (entry.has_children)
            array_push(&parents, is_type ? (uint32_t)conversion->types.count : NONE);
        if (is_type) {
            array_push(&conversion->types, describe(conversion, unit, &entry));
            map_put(&conversion->ids, entry.offset, (uint32_t)conversion->types.count);
        } else if (is_part && parent != NONE) {
            array_push(&conversion->types.items[parent].parts, describe(conversion, unit, &entry));
        }
    }
    array_free(&parents);
}

/* 0, for void, if it is not a type that is kept. */
static uint32_t id_of(const struct type_conversion *conversion, uint64_t offset)
{
    const uint32_t id = map_get(&conversion->ids, offset);

    return id == NONE ? 0 : id;
}

static void write_with_parts(struct btf_writer *writer, const struct type_conversion *conversion,
                             const struct described_type *from, struct btf_type type)
{
    const bool is_enum = btf_is_enum(&type);

    type.count = (uint16_t)min_u64(from->parts.count, UINT16_MAX);
    for (size_t i = 0; i < type.count; i++)
        type.has_flag |=
            is_enum ? from->parts.items[i].number >> 63 : from->parts.items[i].bit_size;
    btf_write_type(writer, &type);
    for (size_t i = 0; i < type.count; i++) {
        const struct described_type *part = &from->parts.items[i];

        btf_write_word(writer, part->name);
        btf_write_word(writer,
                       is_enum ? (uint32_t)part->number : id_of(conversion, part->refers_to));
        btf_write_word(writer, is_enum ? (uint32_t)(part->number >> 32)
                                       : part->bit_size << BITFIELD_SHIFT | (uint32_t)part->number);
    }
}

static void write_type(struct btf_writer *writer, const struct type_conversion *conversion,
                       const struct described_type *from)
{
    struct btf_type type = {
        .name = from->name, .size_or_type = from->size, .kind = (uint8_t)from->kind};
    const bool is_signed = from->number == ENCODING_SIGNED || from->number == ENCODING_SIGNED_CHAR;

    /* One without a size is only declared. */
    if (btf_has_members(&type) && from->size == 0 && from->parts.count == 0 && from->name != 0)
        type.kind = BTF_FORWARD;
    if (type.kind == BTF_INTEGER && from->number == ENCODING_FLOAT)
        type.kind = BTF_FLOAT;
    if (btf_has_members(&type) || btf_is_enum(&type)) {
        write_with_parts(writer, conversion, from, type);
        return;
    }
    if (type.kind != BTF_INTEGER && type.kind != BTF_FLOAT)
        type.size_or_type = type.kind == BTF_POINTER ? 0 : id_of(conversion, from->refers_to);
    btf_write_type(writer, &type);
    if (type.kind == BTF_INTEGER)
        btf_write_word(writer, is_signed ? BTF_INTEGER_SIGNED : 0);
    if (type.kind != BTF_ARRAY)
        return;
    btf_write_word(writer, type.size_or_type);
    btf_write_word(writer, 0); /* the type of an index */
    btf_write_word(writer, from->parts.count > 0 ? (uint32_t)from->parts.items[0].number : 0);
}

/* Relocations can be left out: each adds the address of a section, which is 0. */
static struct dwarf *open_dwarf(struct bpf_object *object)
{
    struct span sections[DWARF_SECTION_COUNT] = {0};

    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++) {
        const uint32_t index = elf_find_named_section(&object->elf, DWARF_SECTION_NAMES[i]);

        if (index != NONE && !elf_load_section(&object->elf, index, "a section", &sections[i]))
            fail("%s: %s", object->name, object->elf.problem);
    }
    return dwarf_open(sections, object->elf.big_endian, object->elf.in->size);
}

struct dwarf_types *dwarf_types_read(struct bpf_object *object)
{
    struct dwarf_types *types = allocate(1, sizeof *types);
    struct dwarf *dwarf = open_dwarf(object);
    struct type_conversion conversion = {0};
    struct btf_writer writer = {.big_endian = object->elf.big_endian};

    output_char(&conversion.strings, '\0');
    for (size_t i = 0; i < dwarf->units.count; i++) {
        const struct dwarf_unit *unit =
            dwarf_unit_of_entry(dwarf, dwarf->units.items[i].root_offset);

        if (unit)
            read_unit(&conversion, unit);
    }
    if (dwarf_flaws(dwarf)->damage)
        fail("%s: %s; build the object again", object->name, dwarf_flaws(dwarf)->damage);
    for (size_t i = 0; i < conversion.types.count; i++) {
        write_type(&writer, &conversion, &conversion.types.items[i]);
        array_free(&conversion.types.items[i].parts);
    }
    types->bytes = btf_write_finish(&writer, output_contents(&conversion.strings));
    types->btf = btf_read(output_contents(&types->bytes), writer.big_endian, object->name, 0);
    array_free(&conversion.types);
    map_free(&conversion.ids);
    output_free(&conversion.strings);
    dwarf_close(dwarf);
    return types;
}

void dwarf_types_free(struct dwarf_types *types)
{
    if (!types)
        return;
    btf_free(&types->btf);
    output_free(&types->bytes);
    free(types);
}
