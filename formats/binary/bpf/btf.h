/*
 * BTF, the description of C types that `clang -g` puts in a BPF object, and that a kernel has of
 * itself. Types are known by their ids, of which 0 is void. Damage calls fail().
 */
#ifndef UBT_BINARY_BPF_BTF_H
#define UBT_BINARY_BPF_BTF_H

#include "common/base/array.h"
#include "common/base/cursor.h"

enum btf_kind {
    BTF_VOID,
    BTF_INTEGER,
    BTF_POINTER,
    BTF_ARRAY,
    BTF_STRUCT,
    BTF_UNION,
    BTF_ENUM,
    BTF_FORWARD,
    BTF_TYPEDEF,
    BTF_VOLATILE,
    BTF_CONST,
    BTF_RESTRICT,
    BTF_FUNCTION,
    BTF_PROTOTYPE,
    BTF_VARIABLE,
    BTF_SECTION,
    BTF_FLOAT,
    BTF_DECLARATION_TAG,
    BTF_TYPE_TAG,
    BTF_WIDE_ENUM,
    BTF_NEWER, /* stands for every later kind; it has a name, but no size and no details */
    BTF_KIND_COUNT,
};

enum {
    BTF_MAGIC = 0xeb9f,
    BTF_HEADER_SIZE = 24,
    BTF_TYPE_SIZE = 12, /* without its details */
    /* The kernel's own limit on a chain of types, which also ends one that is a loop. */
    BTF_DEPTH_MAX = 32,
    BTF_INTEGER_SIGNED = 1 << 24, /* in an integer's details */
    BTF_INTEGER_BOOL = 4 << 24,
};

/* Of a function, in its `count`; of a variable, in its details. */
enum btf_linkage {
    BTF_STATIC,
    BTF_GLOBAL,
    BTF_EXTERN,
};

struct btf_type {
    uint32_t offset; /* in the BTF */
    uint32_t name;
    uint32_t size_or_type; /* depending on the kind */
    uint32_t count;        /* of members, enumerators, parameters or variables */
    uint8_t kind;
    bool has_flag; /* a struct has bitfields; an enum is signed; a forward is of a union */
};

/* A zeroed struct has no types. */
struct btf {
    const char *file;
    uint64_t offset; /* in the file */
    bool big_endian;
    uint32_t pointer_size;
    struct span bytes;
    struct span strings;
    struct span layout; /* of each kind; empty in older BTF */
    ARRAY(struct btf_type) types;
    /* A module's BTF is split: its ids, and its offsets of types and names, follow the kernel's. */
    const struct btf *base;
};

/* A type, and the BTF that it belongs to. */
struct btf_reference {
    const struct btf *btf;
    uint32_t id;
};

struct btf_member {
    struct span name;
    uint32_t type;
    uint32_t bit_size; /* 0 unless it is a bitfield */
    uint64_t bit_offset;
};

struct btf_enumerator {
    struct span name;
    uint64_t value; /* one of 32 bits has its sign extended */
};

/* `bytes` are at `offset` in `file`; the caller keeps both. Pointers have BPF's 8 bytes. */
struct btf btf_read(struct span bytes, bool big_endian, const char *file, uint64_t offset);
/* The same for a module's. `base` is not split, and the caller keeps it too. */
struct btf btf_read_split(struct span bytes, const struct btf *base, const char *file);
/* Fails if any type refers to a type or a name that does not exist. */
void btf_check(const struct btf *btf);
void btf_free(struct btf *btf);

_Noreturn void btf_refuse(const struct btf *btf, uint64_t offset, const char *found);
/* For what is not damage, but may come from a later libbpf or kernel. */
_Noreturn void btf_refuse_newer(const struct btf *btf, uint64_t offset, const char *what,
                                uint32_t number);
/* Reads what .BTF and .BTF.ext both start with. Returns the size of the whole header. */
uint32_t btf_read_header(const struct btf *btf, struct cursor *cursor, uint64_t offset);
/* The part of a section whose offset and size come next in its header. */
struct span btf_take_part(struct cursor *header, struct cursor section, uint32_t header_size);

struct span btf_string(const struct btf *btf, uint32_t offset);
const struct btf_type *btf_type(const struct btf *btf, uint32_t id);
/* The type under any typedefs and qualifiers. */
const struct btf_type *btf_plain_type(const struct btf *btf, uint32_t id);
/*
 * The next type above `after` with this name and one of these kinds, a bit for each; or 0. Those of
 * a base are not searched.
 */
uint32_t btf_find(const struct btf *btf, uint32_t kinds, struct span name, uint32_t after);
/* False if the type has no size, or one of more than 32 bits. */
bool btf_size_of(const struct btf *btf, uint32_t id, uint32_t *size);

/* What follows a type: an array's shape, a struct's members, a section's variables. */
struct cursor btf_details(const struct btf *btf, const struct btf_type *type);
/* One 32-bit word of btf_details(). */
uint32_t btf_detail(const struct btf *btf, const struct btf_type *type, uint32_t index);
struct btf_member btf_member(const struct btf *btf, const struct btf_type *type, uint32_t index);
struct btf_enumerator btf_enumerator(const struct btf *btf, const struct btf_type *type,
                                     uint32_t index);
bool btf_is_signed(const struct btf *btf, const struct btf_type *type);

static inline struct span btf_name(const struct btf *btf, const struct btf_type *type)
{
    return btf_string(btf, type->name);
}

static inline uint32_t btf_array_element(const struct btf *btf, const struct btf_type *array)
{
    return btf_detail(btf, array, 0);
}

static inline uint32_t btf_array_length(const struct btf *btf, const struct btf_type *array)
{
    return btf_detail(btf, array, 2);
}

static inline bool btf_has_members(const struct btf_type *type)
{
    return type->kind == BTF_STRUCT || type->kind == BTF_UNION;
}

static inline bool btf_is_enum(const struct btf_type *type)
{
    return type->kind == BTF_ENUM || type->kind == BTF_WIDE_ENUM;
}

/* Before version 15, clang kept 32 bits of each value of an enum, even of one that needs 64. */
static inline bool btf_has_whole_enumerators(const struct btf_type *type)
{
    return type->kind == BTF_WIDE_ENUM ||
           (type->kind == BTF_ENUM && type->size_or_type <= sizeof(uint32_t));
}

#endif
