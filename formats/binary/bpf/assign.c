#include "formats/binary/bpf/assign.h"

#include "formats/binary/bpf/field.h"

static char *parse_integer(struct span text, bool is_signed, unsigned bits, uint64_t *number)
{
    const bool is_negative = span_take_prefix(&text, "-");
    const uint64_t most = UINT64_MAX >> (64 - bits) >> is_signed;
    uint64_t size;

    if (!span_starts_with(text, "0x") && text.length > 1 && text.data[0] == '0')
        return format_string("a number that starts with 0 may be meant as octal; "
                             "write it in decimal, or with 0x");
    if (span_to_number(text, &size) &&
        (is_negative ? is_signed && size <= most + 1 : size <= most)) {
        *number = is_negative ? 0 - size : size;
        return NULL;
    }
    return format_string("the value does not fit its type: expected a number from %s%" PRIu64
                         " to %" PRIu64,
                         is_signed ? "-" : "", is_signed ? most + 1 : 0, most);
}

static bool is_bool(const struct btf *btf, const struct btf_type *type)
{
    return type->kind == BTF_INTEGER && (btf_detail(btf, type, 0) & BTF_INTEGER_BOOL);
}

/* Older BTF marks no enum as signed, so a negative value implies a signed type. */
static char *check_enumerator(uint64_t value, bool is_signed, unsigned bits)
{
    const uint64_t kept = value & UINT64_MAX >> (64 - bits);

    if (value == (is_signed || value >> 63 ? sign_extend(kept, bits) : kept))
        return NULL;
    return format_string("the value does not fit its type, of %u bits", bits);
}

static char *parse_value(const struct btf *btf, const struct btf_type *type, struct span text,
                         unsigned bits, uint64_t *number)
{
    if (is_bool(btf, type)) {
        *number = span_is(text, "true") || span_is(text, "1") || span_is(text, "y");
        return *number || span_is(text, "false") || span_is(text, "0") || span_is(text, "n")
                   ? NULL
                   : format_string("the value does not fit its type: expected true or false");
    }
    for (uint32_t i = 0; btf_has_whole_enumerators(type) && i < type->count; i++) {
        *number = btf_enumerator(btf, type, i).value;
        if (span_equal(btf_enumerator(btf, type, i).name, text))
            return check_enumerator(*number, btf_is_signed(btf, type), bits);
    }
    return parse_integer(text, btf_is_signed(btf, type), bits, number);
}

static bool holds_text(const struct btf *btf, const struct btf_type *type)
{
    const struct btf_type *element =
        type->kind == BTF_ARRAY ? btf_plain_type(btf, btf_array_element(btf, type)) : NULL;

    return element && element->kind == BTF_INTEGER && element->size_or_type == 1 &&
           !is_bool(btf, element);
}

static char *store_text(uint8_t *at, uint32_t size, struct span text)
{
    if (text.length >= size)
        return format_string("the value does not fit its type: %" PRIu32 " bytes, with a NUL",
                             size);
    memset(at, 0, size);
    if (text.length > 0)
        memcpy(at, text.data, text.length);
    return NULL;
}

static char *store(struct bpf_object *object, const struct bpf_variable *variable,
                   const struct btf_member *field, struct span text)
{
    const struct btf *btf = &object->btf;
    const struct btf_type *type = btf_plain_type(btf, field->type);
    struct bpf_map *map = &object->maps.items[variable->map];
    uint32_t size = 0;
    uint64_t number = 0;

    btf_size_of(btf, field->type, &size);

    const uint64_t bits = field->bit_size > 0 ? field->bit_size : (uint64_t)size * 8;

    if (bits == 0 || field->bit_offset + bits > ((uint64_t)variable->offset + variable->size) * 8)
        return format_string("that lies outside the variable");
    if (!map->contents)
        map->contents = allocate(map->value_size, 1);
    if (holds_text(btf, type) && field->bit_size == 0)
        return store_text(map->contents + field->bit_offset / 8, size, text);
    if (bits > 64 || (type->kind != BTF_INTEGER && type->kind != BTF_POINTER && !btf_is_enum(type)))
        return format_string(
            "that is neither an integer nor a string; name a .MEMBER or an [INDEX]");

    char *problem = parse_value(btf, type, text, (unsigned)bits, &number);

    for (uint64_t i = 0; i < bits && !problem; i++) {
        const uint64_t at = field->bit_offset + (btf->big_endian ? bits - 1 - i : i);
        const unsigned mask = 1U << (btf->big_endian ? 7 - at % 8 : at % 8);
        uint8_t *byte = &map->contents[at / 8];

        *byte = (uint8_t)(number >> i & 1 ? *byte | mask : *byte & ~mask);
    }
    return problem;
}

/* Up to the next "." or "[". */
static struct span take_name(struct span *path)
{
    const struct span name = {path->data,
                              (size_t)min_u64(span_find(*path, "."), span_find(*path, "["))};

    *path = span_after(*path, name.length);
    return name;
}

/* A function's static variable is named FUNCTION.NAME. */
static struct span take_variable_name(const struct bpf_object *object, struct span *path)
{
    const struct span first = take_name(path);
    struct span rest = *path;

    if (!span_take_prefix(&rest, "."))
        return first;

    const struct span both = {first.data, first.length + 1 + take_name(&rest).length};

    if (bpf_variable_named(object, both) == NONE)
        return first;
    *path = rest;
    return both;
}

static char *follow(const struct btf *btf, struct span path, struct btf_member *field)
{
    while (path.length > 0) {
        const struct span rest = path;
        uint64_t index;

        if (span_take_prefix(&path, ".")
                ? !btf_enter_member(btf, field, take_name(&path))
                : !span_take_prefix(&path, "[") ||
                      !span_to_decimal(span_take_until(&path, ']'), &index) || index > INT32_MAX ||
                      !btf_enter_array(btf, field, (uint32_t)index))
            return format_string("the variable has no %.*s", SPAN_ARGS(rest));
    }
    return NULL;
}

static char *assign_function(struct bpf_extern *function, struct span value)
{
    function->state = BPF_EXTERN_NUMBER;
    return parse_integer(value, true, 32, &function->value);
}

static char *assign_size(struct bpf_map *map, struct span value)
{
    uint64_t number = 0;
    char *problem = parse_integer(value, false, 32, &number);

    map->max_entries = (uint32_t)number;
    return problem;
}

char *bpf_assign(struct bpf_object *object, struct span assignment)
{
    if (span_find(assignment, "=") == assignment.length)
        return format_string("expected NAME=VALUE");

    struct span path = span_take_until(&assignment, '=');
    const struct span name = take_variable_name(object, &path);
    const uint32_t index = bpf_variable_named(object, name);
    const uint32_t map = bpf_map_named(object, name);
    const uint32_t external = bpf_extern_named(object, name);

    if (map != NONE && span_is(path, ".max_entries"))
        return assign_size(&object->maps.items[map], assignment);
    if (map != NONE && object->maps.items[map].inner && span_is(path, ".values.max_entries"))
        return assign_size(object->maps.items[map].inner, assignment);
    if (external != NONE && object->externs.items[external].kind == BPF_EXTERN_FUNCTION &&
        path.length == 0)
        return assign_function(&object->externs.items[external], assignment);
    if (index == NONE)
        return format_string("%s has no variable %.*s", object->name, SPAN_ARGS(name));
    if (external != NONE)
        object->externs.items[external].state = BPF_EXTERN_NUMBER;

    const struct bpf_variable *variable = &object->variables.items[index];
    struct btf_member field = {.type = variable->type,
                               .bit_offset = (uint64_t)variable->offset * 8};
    char *problem = follow(&object->btf, path, &field);

    return problem ? problem : store(object, variable, &field, assignment);
}
