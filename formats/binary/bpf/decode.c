#include "formats/binary/bpf/decode.h"

#include <stdio.h>

#include "common/base/diag.h"

enum {
    MEMBERS_MAX = 16384,
    ELEMENTS_MAX = 256, /* a longer array is one field of bytes */
};

static void add_type(struct bpf_decoder *decoder, struct btf_member member, unsigned depth);

static void add_field(struct bpf_decoder *decoder, struct span name, enum field_kind kind,
                      struct bpf_place place)
{
    const uint64_t bits = place.bit_size > 0 ? place.bit_size : (uint64_t)place.size * 8;

    if (decoder->places.count > 0 && array_last(&decoder->places)->is_array) {
        const struct bpf_place *last = array_last(&decoder->places);

        decoder->least_size = max_u64(decoder->least_size, last->bit_offset / 8 + last->size);
    }
    decoder->least_size =
        max_u64(decoder->least_size, (place.bit_offset + (place.is_array ? 0 : bits) + 7) / 8);
    array_push(&decoder->fields, (struct field){name.length > 0 ? name : span_of("value"), kind});
    array_push(&decoder->places, place);
    array_push(&decoder->values, (struct value){0});
}

/* Takes over `name`. */
static struct span keep_name(struct bpf_decoder *decoder, char *name)
{
    const struct span kept = pool_copy(&decoder->names, span_of(name));

    free(name);
    return kept;
}

static void count_member(struct bpf_decoder *decoder, unsigned depth)
{
    if (depth > BTF_DEPTH_MAX || ++decoder->members > MEMBERS_MAX)
        fail("%s: a type has more than %d members and elements, or more than %d levels of them",
             decoder->btf->file, MEMBERS_MAX, BTF_DEPTH_MAX);
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than BTF_DEPTH_MAX */
static void add_members(struct bpf_decoder *decoder, const struct btf_member *outer, unsigned depth)
{
    const struct btf_type *type = btf_plain_type(decoder->btf, outer->type);

    for (uint32_t i = 0; i < type->count; i++) {
        struct btf_member member = btf_member(decoder->btf, type, i);
        const bool has_both = outer->name.length > 0 && member.name.length > 0;

        if (member.name.length == 0 &&
            !btf_has_members(btf_plain_type(decoder->btf, member.type))) {
            count_member(decoder, depth);
            continue;
        }
        member.name =
            keep_name(decoder, format_string("%.*s%s%.*s", SPAN_ARGS(outer->name),
                                             has_both ? "." : "", SPAN_ARGS(member.name)));
        member.bit_offset += outer->bit_offset;
        add_type(decoder, member, depth + 1);
    }
}

static void add_array(struct bpf_decoder *decoder, const struct btf_member *array, uint32_t size,
                      unsigned depth)
{
    const struct btf *btf = decoder->btf;
    const struct btf_type *type = btf_plain_type(btf, array->type);
    const uint32_t length = btf_array_length(btf, type);
    const uint32_t element = btf_array_element(btf, type);
    const struct btf_type *plain = btf_plain_type(btf, element);
    const bool is_bytes = plain->kind == BTF_INTEGER && plain->size_or_type == 1;

    if (is_bytes || length > ELEMENTS_MAX || length == 0) {
        /* Many objects declare a task's name as an array of __u8. */
        const bool is_text = is_bytes && (span_is(btf_name(btf, plain), "char") ||
                                          span_ends_with(array->name, "comm"));

        add_field(decoder, array->name, is_text ? FIELD_TEXT : FIELD_BYTES,
                  (struct bpf_place){array->bit_offset, size, .is_array = is_bytes || length == 0});
        return;
    }
    for (uint32_t i = 0; i < length; i++) {
        const struct btf_member member = {
            keep_name(decoder, format_string("%.*s[%" PRIu32 "]", SPAN_ARGS(array->name), i)),
            element, .bit_offset = array->bit_offset + (uint64_t)i * (size / length) * 8};

        add_type(decoder, member, depth + 1);
    }
}

static bool is_number_size(uint32_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

static enum field_kind kind_of(const struct btf *btf, const struct btf_type *type, uint32_t size)
{
    if (!is_number_size(size) || (type->kind == BTF_FLOAT && size < sizeof(float)))
        return FIELD_BYTES;
    if (type->kind == BTF_POINTER || type->kind == BTF_FLOAT)
        return type->kind == BTF_POINTER ? FIELD_HEX : FIELD_REAL;
    if (btf_is_enum(type))
        return FIELD_TEXT;
    return btf_is_signed(btf, type) ? FIELD_SIGNED : FIELD_UNSIGNED;
}

static void add_type(struct bpf_decoder *decoder, struct btf_member member, unsigned depth)
{
    const struct btf *btf = decoder->btf;
    const struct btf_type *type = btf_plain_type(btf, member.type);
    uint32_t size;

    count_member(decoder, depth);
    if (!btf_size_of(btf, member.type, &size) || member.bit_size > 64 ||
        member.bit_size > (uint64_t)size * 8 || member.bit_offset > UINT32_MAX ||
        (member.bit_size == 0 && member.bit_offset % 8 != 0))
        fail("%s: the member %.*s has no possible size or offset", btf->file,
             SPAN_ARGS(member.name));
    if (btf_has_members(type)) {
        add_members(decoder, &member, depth);
    } else if (type->kind == BTF_ARRAY) {
        add_array(decoder, &member, size, depth);
    } else {
        const enum field_kind kind = kind_of(btf, type, member.bit_size > 0 ? 8 : size);

        add_field(decoder, member.name, kind,
                  (struct bpf_place){member.bit_offset, size, member.bit_size,
                                     .enum_type = kind == FIELD_TEXT ? type : NULL});
    }
}
/* NOLINTEND(misc-no-recursion) */

void bpf_decoder_add(struct bpf_decoder *decoder, const char *name, uint32_t type, uint32_t offset,
                     uint32_t size)
{
    const struct btf_member whole = {span_of(name), type, .bit_offset = (uint64_t)offset * 8};

    if (type != 0)
        add_type(decoder, whole, 0);
    else
        add_field(decoder, whole.name, is_number_size(size) ? FIELD_UNSIGNED : FIELD_BYTES,
                  (struct bpf_place){whole.bit_offset, size, .is_array = !is_number_size(size)});
}

static uint64_t load_number(const struct bpf_place *place, const uint8_t *bytes, bool big_endian)
{
    uint64_t number = 0;

    if (place->bit_size == 0)
        return load_sized(bytes + place->bit_offset / 8, place->size, big_endian);
    for (uint32_t i = 0; i < place->bit_size; i++) {
        const uint64_t at = place->bit_offset + i;
        const uint64_t bit = bytes[at / 8] >> (big_endian ? 7 - at % 8 : at % 8) & 1;

        number |= bit << (big_endian ? place->bit_size - 1 - i : i);
    }
    return number;
}

static struct span name_enumerator(const struct btf *btf, struct bpf_place *place, uint64_t number,
                                   unsigned bits)
{
    const uint64_t extended = sign_extend(number, bits);

    for (uint32_t i = 0; btf_has_whole_enumerators(place->enum_type) && i < place->enum_type->count;
         i++) {
        const struct btf_enumerator enumerator = btf_enumerator(btf, place->enum_type, i);

        if (enumerator.value == number || enumerator.value == extended)
            return enumerator.name;
    }
    if (btf_is_signed(btf, place->enum_type))
        snprintf(place->digits, sizeof place->digits, "%" PRId64, (int64_t)extended);
    else
        snprintf(place->digits, sizeof place->digits, "%" PRIu64, number);
    return span_of(place->digits);
}

static uint64_t widen_float(uint32_t bits)
{
    float narrow;
    uint64_t result;

    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&result, &(double){narrow}, sizeof result);
    return result;
}

/*
 * A trailing array NAME holds a list of strings, such as a command's arguments, if a member
 * NAME_size says that it ends where the record does.
 */
static struct span take_text(const struct bpf_decoder *decoder, size_t index, struct span rest)
{
    const struct span name = decoder->fields.items[index].name;

    for (size_t i = 0; i < index && rest.length < decoder->places.items[index].size; i++) {
        const struct span other = decoder->fields.items[i].name;
        const uint64_t size = decoder->values.items[i].number;

        if (other.length == name.length + strlen("_size") && span_ends_with(other, "_size") &&
            span_starts_with(other, name.data) && decoder->fields.items[i].kind <= FIELD_SIGNED &&
            size > 0 && size <= rest.length && rest.length - size <= PERF_PADDING_MAX)
            return (struct span){rest.data, (size_t)size - (rest.data[size - 1] == '\0')};
    }
    return span_until_nul(rest);
}

static struct value decode_field(struct bpf_decoder *decoder, size_t index, struct span bytes)
{
    struct bpf_place *place = &decoder->places.items[index];
    const uint32_t kind = decoder->fields.items[index].kind;

    if (kind >= FIELD_TEXT && !place->enum_type) {
        struct span rest = span_after(bytes, (size_t)(place->bit_offset / 8));

        if (place->size > 0 || index + 1 < decoder->places.count)
            rest.length = (size_t)min_u64(rest.length, place->size);
        return value_of_span(kind == FIELD_TEXT ? take_text(decoder, index, rest) : rest);
    }

    const unsigned bits = place->bit_size > 0 ? place->bit_size : place->size * 8;
    uint64_t number = load_number(place, (const uint8_t *)bytes.data, decoder->btf->big_endian);

    if (place->enum_type)
        return value_of_span(name_enumerator(decoder->btf, place, number, bits));
    if (kind == FIELD_SIGNED)
        number = sign_extend(number, bits);
    else if (kind == FIELD_REAL && place->size == sizeof(float))
        number = widen_float((uint32_t)number);
    return (struct value){.number = number};
}

const struct value *bpf_decode(struct bpf_decoder *decoder, struct span bytes)
{
    array_reserve(&decoder->values, 1);
    if (bytes.length < decoder->least_size)
        return NULL;
    for (size_t i = 0; i < decoder->places.count; i++)
        decoder->values.items[i] = decode_field(decoder, i, bytes);
    return decoder->values.items;
}

bool bpf_decoder_is_open_ended(const struct bpf_decoder *decoder)
{
    return decoder->places.count > 0 && array_last(&decoder->places)->size == 0;
}

bool bpf_decoders_agree(const struct bpf_decoder *a, const struct bpf_decoder *b)
{
    bool agree = a->fields.count == b->fields.count;

    for (size_t i = 0; agree && i < a->fields.count; i++) {
        const struct bpf_place *first = &a->places.items[i], *second = &b->places.items[i];

        agree = span_equal(a->fields.items[i].name, b->fields.items[i].name) &&
                a->fields.items[i].kind == b->fields.items[i].kind &&
                first->bit_offset == second->bit_offset && first->size == second->size &&
                first->bit_size == second->bit_size;
    }
    return agree;
}

void bpf_decoder_free(struct bpf_decoder *decoder)
{
    array_free(&decoder->fields);
    array_free(&decoder->places);
    array_free(&decoder->values);
    pool_free(&decoder->names);
}
