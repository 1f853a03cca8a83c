#include "formats/binary/bpf/field.h"

#include "formats/binary/bpf/compare.h"

enum {
    /* Bounds the work for anonymous members that contain each other. */
    SEARCH_MAX = 1 << 16
};

static bool take_index(struct span *access, uint32_t *index)
{
    uint64_t number = 0;
    const bool is_number = span_to_decimal(span_take_until(access, ':'), &number);

    *index = (uint32_t)number;
    return is_number && number <= INT32_MAX;
}

static bool enter_element(const struct btf *btf, struct btf_member *field, uint32_t element,
                          uint32_t index)
{
    uint32_t size = 0;

    if (index > 0 && (!btf_size_of(btf, element, &size) || (uint64_t)size * index > UINT32_MAX))
        return false;
    *field = (struct btf_member){.type = element,
                                 .bit_offset = field->bit_offset + (uint64_t)size * index * 8};
    return true;
}

/* An array of no elements is the open end of a struct. */
bool btf_enter_array(const struct btf *btf, struct btf_member *field, uint32_t index)
{
    const struct btf_type *type = btf_plain_type(btf, field->type);

    return type->kind == BTF_ARRAY &&
           (btf_array_length(btf, type) == 0 || index < btf_array_length(btf, type)) &&
           enter_element(btf, field, btf_array_element(btf, type), index);
}

static struct btf_member member_of(const struct btf *btf, const struct btf_member *outer,
                                   uint32_t index)
{
    struct btf_member member = btf_member(btf, btf_plain_type(btf, outer->type), index);

    member.bit_offset += outer->bit_offset;
    return member;
}

bool core_path_read(struct core_path *path, const struct btf *local, uint32_t type,
                    struct span access)
{
    struct btf_member *field = &path->field;
    uint32_t index;

    path->count = 0;
    *field = (struct btf_member){0};
    if (!take_index(&access, &path->first_index) ||
        !enter_element(local, field, type, path->first_index))
        return false;
    while (access.length > 0) {
        const struct btf_type *outer = btf_plain_type(local, field->type);

        if (path->count == CORE_STEPS_MAX || !take_index(&access, &index))
            return false;
        if (btf_has_members(outer) && index < outer->count)
            *field = member_of(local, field, index);
        else if (!btf_enter_array(local, field, index))
            return false;
        if (field->name.length > 0 || outer->kind == BTF_ARRAY)
            path->steps[path->count++] = (struct core_step){field->name, index, field->type};
    }
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than BTF_DEPTH_MAX */
static bool enter_member(const struct btf *btf, struct btf_member *field, struct span name,
                         unsigned depth, uint32_t *searched)
{
    const struct btf_type *type = btf_plain_type(btf, field->type);

    if (!btf_has_members(type) || depth == BTF_DEPTH_MAX)
        return false;
    for (uint32_t i = 0; i < type->count && ++*searched < SEARCH_MAX; i++) {
        struct btf_member member = member_of(btf, field, i);

        if (member.name.length == 0 ? enter_member(btf, &member, name, depth + 1, searched)
                                    : span_equal(member.name, name)) {
            *field = member;
            return true;
        }
    }
    return false;
}

bool btf_enter_member(const struct btf *btf, struct btf_member *field, struct span name)
{
    uint32_t searched = 0;

    return enter_member(btf, field, name, 0, &searched);
}

bool core_path_follow(const struct core_path *path, const struct btf *local,
                      struct btf_reference type, struct btf_member *field)
{
    *field = (struct btf_member){0};
    if (!enter_element(type.btf, field, type.id, path->first_index))
        return false;
    for (size_t i = 0; i < path->count; i++) {
        const struct core_step *step = &path->steps[i];

        if (step->name.length == 0 ? !btf_enter_array(type.btf, field, step->index)
                                   : !btf_enter_member(type.btf, field, step->name))
            return false;
        if (!btf_compatible(local, step->type, type.btf, field->type, BTF_LIKE_FIELD))
            return false;
    }
    return true;
}

bool core_field_value(const struct btf *btf, const struct btf_member *field, enum core_kind kind,
                      bool big_endian, uint64_t *value)
{
    uint64_t offset = field->bit_offset / 8;
    uint32_t size;

    if (!btf_size_of(btf, field->type, &size) || (field->bit_size > 0 && size == 0))
        return false;

    const uint64_t bits = field->bit_size > 0 ? field->bit_size : (uint64_t)size * 8;

    /* A bitfield is read by the smallest aligned load, no less than its type, that holds it. */
    for (; field->bit_size > 0; size *= 2) {
        if (size > sizeof(uint64_t))
            return false;
        offset = field->bit_offset / 8 / size * size;
        if (field->bit_offset + bits <= (offset + size) * 8)
            break;
    }

    const uint64_t skipped = field->bit_offset - offset * 8;
    const uint64_t values[] = {
        [CORE_FIELD_OFFSET] = offset,
        [CORE_FIELD_SIZE] = size,
        [CORE_FIELD_EXISTS] = 1,
        [CORE_FIELD_SIGNED] = btf_is_signed(btf, btf_plain_type(btf, field->type)),
        [CORE_FIELD_LEFT_SHIFT] =
            big_endian ? 64 - (uint64_t)size * 8 + skipped : 64 - bits - skipped,
        [CORE_FIELD_RIGHT_SHIFT] = 64 - bits,
    };

    *value = values[kind];
    return true;
}
