#include "formats/binary/bpf/btf.h"

#include "common/base/diag.h"

enum {
    VERSION = 1,
    BPF_POINTER_SIZE = 8,
    HEADER_WITH_LAYOUT_SIZE = 32,
    LAYOUT_SIZE = 4, /* of one kind's: the two sizes of DETAILS, and flags */
};

/* The bytes that follow a type: a fixed size, plus a size for each member. */
static const struct {
    uint8_t fixed, each;
} DETAILS[BTF_KIND_COUNT] = {
    [BTF_INTEGER] = {4, 0},    [BTF_ARRAY] = {12, 0},   [BTF_STRUCT] = {0, 12},
    [BTF_UNION] = {0, 12},     [BTF_ENUM] = {0, 8},     [BTF_PROTOTYPE] = {0, 8},
    [BTF_VARIABLE] = {4, 0},   [BTF_SECTION] = {0, 12}, [BTF_DECLARATION_TAG] = {4, 0},
    [BTF_WIDE_ENUM] = {0, 12},
};

void btf_refuse(const struct btf *btf, uint64_t offset, const char *found)
{
    fail("%s: offset %" PRIu64 ": damaged BTF: %s; build it again", btf->file, offset, found);
}

void btf_refuse_newer(const struct btf *btf, uint64_t offset, const char *what, uint32_t number)
{
    fail("%s: offset %" PRIu64 ": BTF with %s %" PRIu32 " is newer than ubt-bpf; "
         "use a later ubt, or an earlier compiler or pahole",
         btf->file, offset, what, number);
}

uint32_t btf_read_header(const struct btf *btf, struct cursor *cursor, uint64_t offset)
{
    const uint16_t magic = cursor_u16(cursor);
    const uint8_t version = cursor_u8(cursor);

    if (magic != BTF_MAGIC || version == 0)
        btf_refuse(btf, offset, "no magic number, or no version");
    if (version > VERSION)
        btf_refuse_newer(btf, offset, "version", version);
    cursor_skip(cursor, 1); /* flags */
    return cursor_u32(cursor);
}

struct span btf_take_part(struct cursor *header, struct cursor section, uint32_t header_size)
{
    cursor_skip(&section, (uint64_t)header_size + cursor_u32(header));

    const struct span part = cursor_bytes(&section, cursor_u32(header));

    if (section.overrun)
        cursor_set_error(header);
    return part;
}

static size_t details_size(const struct btf_type *type)
{
    return DETAILS[type->kind].fixed + (size_t)DETAILS[type->kind].each * type->count;
}

static uint32_t first_id(const struct btf *btf)
{
    return btf->base ? (uint32_t)btf->base->types.count : 0;
}

static uint32_t first_offset(const struct btf *btf)
{
    return btf->base ? (uint32_t)btf->base->bytes.length : 0;
}

/* BTF may list the layout of each kind, so that an older reader can pass over a newer one. */
static size_t newer_details_size(const struct btf *btf, const struct btf_type *type)
{
    struct cursor sizes = cursor_over(btf->layout, btf->big_endian);

    cursor_skip(&sizes, (uint64_t)type->kind * LAYOUT_SIZE);

    const size_t fixed = cursor_u8(&sizes);
    const size_t each = cursor_u8(&sizes);

    if (sizes.overrun)
        btf_refuse_newer(btf, btf->offset + type->offset - first_offset(btf), "a type of kind",
                         type->kind);
    return (size_t)min_u64(fixed + (uint64_t)each * type->count, INT32_MAX);
}

static void read_types(struct btf *btf, struct span types)
{
    const uint8_t *const start = (const uint8_t *)btf->bytes.data;
    const uint8_t *at = (const uint8_t *)types.data;

    array_reserve(&btf->types, types.length / BTF_TYPE_SIZE + 1);
    if (!btf->base)
        array_push(&btf->types, (struct btf_type){.kind = BTF_VOID});
    for (size_t left = types.length; left > 0;) {
        const uint32_t offset = (uint32_t)(at - start);

        if (left < BTF_TYPE_SIZE)
            btf_refuse(btf, btf->offset + offset, "a type that is cut short");

        const uint32_t info = load_u32(at + 4, btf->big_endian);
        struct btf_type type = {
            .offset = first_offset(btf) + offset,
            .name = load_u32(at, btf->big_endian),
            .size_or_type = load_u32(at + 8, btf->big_endian),
            .count = info & 0xffffff,
            .kind = info >> 24 & 0x7f,
            .has_flag = info >> 31,
        };

        if (type.kind == BTF_VOID)
            btf_refuse(btf, btf->offset + offset, "a type of no kind");

        const bool is_newer = type.kind >= BTF_NEWER;
        const size_t size =
            BTF_TYPE_SIZE + (is_newer ? newer_details_size(btf, &type) : details_size(&type));

        if (is_newer)
            type = (struct btf_type){type.offset, type.name, .kind = BTF_NEWER};
        if (left < size)
            btf_refuse(btf, btf->offset + offset, "a type that is cut short");
        array_push(&btf->types, type);
        at += size;
        left -= size;
    }
}

static struct btf read_parts(struct btf btf)
{
    const struct cursor section = cursor_over(btf.bytes, btf.big_endian);
    struct cursor header = section;
    const uint32_t header_size = btf_read_header(&btf, &header, btf.offset);
    const struct span types = btf_take_part(&header, section, header_size);

    btf.strings = btf_take_part(&header, section, header_size);
    if (header_size >= HEADER_WITH_LAYOUT_SIZE)
        btf.layout = btf_take_part(&header, section, header_size);
    if (btf.base && btf.layout.length == 0)
        btf.layout = btf.base->layout;
    if (header.overrun || btf.bytes.length > INT32_MAX)
        btf_refuse(&btf, btf.offset, "types or names that lie outside their section");
    read_types(&btf, types);
    return btf;
}

struct btf btf_read(struct span bytes, bool big_endian, const char *file, uint64_t offset)
{
    return read_parts((struct btf){file, offset, big_endian, BPF_POINTER_SIZE, .bytes = bytes});
}

struct btf btf_read_split(struct span bytes, const struct btf *base, const char *file)
{
    return read_parts(
        (struct btf){file, 0, base->big_endian, base->pointer_size, .bytes = bytes, .base = base});
}

static bool states_size(enum btf_kind kind)
{
    return kind == BTF_INTEGER || kind == BTF_STRUCT || kind == BTF_UNION || kind == BTF_ENUM ||
           kind == BTF_WIDE_ENUM || kind == BTF_FLOAT;
}

void btf_check(const struct btf *btf)
{
    for (uint32_t id = 1; id < btf->types.count; id++) {
        const struct btf_type *type = &btf->types.items[id];

        btf_name(btf, type);
        if (type->kind == BTF_ARRAY)
            btf_type(btf, btf_array_element(btf, type));
        else if (!states_size(type->kind) && type->kind != BTF_SECTION && type->kind != BTF_FORWARD)
            btf_type(btf, type->size_or_type);
        for (uint32_t i = 0; btf_has_members(type) && i < type->count; i++)
            btf_type(btf, btf_member(btf, type, i).type);
    }
}

void btf_free(struct btf *btf)
{
    array_free(&btf->types);
}

/* From a name to the end of the table that holds it; empty if none does. */
static inline struct span strings_from(const struct btf *btf, size_t offset)
{
    if (btf->base && offset < btf->base->strings.length)
        return span_after(btf->base->strings, offset);
    offset -= btf->base ? btf->base->strings.length : 0;
    return offset < btf->strings.length ? span_after(btf->strings, offset) : (struct span){0};
}

struct span btf_string(const struct btf *btf, uint32_t offset)
{
    struct cursor cursor = cursor_over(strings_from(btf, offset), false);
    const struct span text = cursor_string(&cursor);

    if (cursor.overrun)
        btf_refuse(btf, btf->offset, "a name that lies outside the table of names");
    return text;
}

const struct btf_type *btf_type(const struct btf *btf, uint32_t id)
{
    if (btf->base && id < first_id(btf))
        return &btf->base->types.items[id];
    if (id - first_id(btf) >= btf->types.count)
        btf_refuse(btf, btf->offset, "a reference to a type that does not exist");
    return &btf->types.items[id - first_id(btf)];
}

static const struct btf *owner_of(const struct btf *btf, const struct btf_type *type)
{
    return btf->base && type->offset < first_offset(btf) ? btf->base : btf;
}

static bool is_transparent(enum btf_kind kind)
{
    return kind == BTF_TYPEDEF || kind == BTF_VOLATILE || kind == BTF_CONST ||
           kind == BTF_RESTRICT || kind == BTF_TYPE_TAG;
}

const struct btf_type *btf_plain_type(const struct btf *btf, uint32_t id)
{
    const struct btf_type *type = btf_type(btf, id);

    for (int steps = 0; is_transparent(type->kind); steps++) {
        const struct btf *owner = owner_of(btf, type);

        if (steps == BTF_DEPTH_MAX)
            btf_refuse(owner, owner->offset + type->offset - first_offset(owner),
                       "a chain of more than 32 typedefs and qualifiers");
        type = btf_type(btf, type->size_or_type);
    }
    return type;
}

uint32_t btf_find(const struct btf *btf, uint32_t kinds, struct span name, uint32_t after)
{
    const uint32_t first = first_id(btf);

    if (name.length == 0)
        return 0;
    for (uint32_t i = after < first ? 0 : after - first + 1; i < btf->types.count; i++) {
        const struct btf_type *type = &btf->types.items[i];

        if (!(kinds >> type->kind & 1))
            continue;

        const struct span text = strings_from(btf, type->name);

        if (text.length > name.length && text.data[name.length] == '\0' &&
            text.data[0] == name.data[0] && memcmp(text.data, name.data, name.length) == 0)
            return first + i;
    }
    return 0;
}

bool btf_size_of(const struct btf *btf, uint32_t id, uint32_t *size)
{
    const struct btf_type *type = btf_plain_type(btf, id);
    uint64_t total = 1;

    for (int steps = 0; type->kind == BTF_ARRAY; steps++) {
        total *= btf_array_length(btf, type);
        if (steps == BTF_DEPTH_MAX || total > UINT32_MAX)
            return false;
        type = btf_plain_type(btf, btf_array_element(btf, type));
    }
    if (type->kind != BTF_POINTER && !states_size(type->kind))
        return false;
    total *= type->kind == BTF_POINTER ? btf->pointer_size : type->size_or_type;
    *size = (uint32_t)total;
    return total <= UINT32_MAX;
}

struct cursor btf_details(const struct btf *btf, const struct btf_type *type)
{
    const struct btf *owner = owner_of(btf, type);
    const char *start = owner->bytes.data + (type->offset - first_offset(owner));

    return cursor_over(span_of_bytes(start + BTF_TYPE_SIZE, details_size(type)), btf->big_endian);
}

uint32_t btf_detail(const struct btf *btf, const struct btf_type *type, uint32_t index)
{
    struct cursor details = btf_details(btf, type);

    cursor_skip(&details, index * sizeof(uint32_t));
    return cursor_u32(&details);
}

struct btf_member btf_member(const struct btf *btf, const struct btf_type *type, uint32_t index)
{
    const uint32_t place = btf_detail(btf, type, 3 * index + 2);
    struct btf_member member = {
        .name = btf_string(btf, btf_detail(btf, type, 3 * index)),
        .type = btf_detail(btf, type, 3 * index + 1),
        .bit_size = type->has_flag ? place >> 24 : 0,
        .bit_offset = type->has_flag ? place & 0xffffff : place,
    };

    return member;
}

struct btf_enumerator btf_enumerator(const struct btf *btf, const struct btf_type *type,
                                     uint32_t index)
{
    const uint32_t first = index * (type->kind == BTF_ENUM ? 2 : 3);
    const uint32_t low = btf_detail(btf, type, first + 1);

    return (struct btf_enumerator){
        btf_string(btf, btf_detail(btf, type, first)),
        type->kind == BTF_ENUM ? sign_extend(low, 32)
                               : (uint64_t)btf_detail(btf, type, first + 2) << 32 | low,
    };
}

bool btf_is_signed(const struct btf *btf, const struct btf_type *type)
{
    return type->kind == BTF_INTEGER ? (btf_detail(btf, type, 0) & BTF_INTEGER_SIGNED) != 0
                                     : btf_is_enum(type) && type->has_flag;
}
