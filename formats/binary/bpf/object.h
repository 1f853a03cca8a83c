/*
 * A BPF object as clang builds it: its functions, its maps, and what each function refers to.
 * Reading one does not involve the kernel, and works on any host. Damage, and any feature that
 * could not be loaded, calls fail().
 */
#ifndef UBT_BINARY_BPF_OBJECT_H
#define UBT_BINARY_BPF_OBJECT_H

#include "formats/binary/bpf/core.h"
#include "formats/binary/bpf/instruction.h"
#include "formats/binary/elf/elf.h"

/* Those that get special treatment; the numbers are the kernel's. */
enum bpf_map_type {
    BPF_MAP_HASH = 1,
    BPF_MAP_ARRAY = 2,
    BPF_MAP_PERF_EVENTS = 4,
    BPF_MAP_HASH_PER_CPU = 5,
    BPF_MAP_ARRAY_PER_CPU = 6,
    BPF_MAP_STACKS = 7,
    BPF_MAP_LRU_HASH = 9,
    BPF_MAP_LRU_HASH_PER_CPU = 10,
    BPF_MAP_PREFIX_TRIE = 11,
    BPF_MAP_ARRAY_OF_MAPS = 12,
    BPF_MAP_HASH_OF_MAPS = 13,
    BPF_MAP_RING = 27,
    BPF_MAP_USER_RING = 31,
};

/* A map that another holds from the start. */
struct bpf_slot {
    uint32_t key;
    uint32_t map;
};

/* One defined in .maps, or a section of global variables, which is an array of one value. */
struct bpf_map {
    struct span name;
    uint32_t type;
    uint32_t key_size;
    uint32_t value_size;
    uint32_t max_entries;
    uint32_t flags;
    uint32_t numa_node;
    uint32_t extra;
    uint32_t key_type, value_type; /* in the BTF, or 0 */
    struct bpf_map *inner;         /* what a map of maps holds; else NULL */
    uint64_t slots_offset;         /* of its member `values`, in .maps */
    ARRAY(struct bpf_slot) slots;
    uint8_t *contents; /* of a section; NULL if it starts as zeros */
    bool is_section;
    bool is_constant;
};

/* A global variable that the BTF describes. */
struct bpf_variable {
    struct span name;
    uint32_t id; /* in the BTF, of the variable itself */
    uint32_t type;
    uint32_t map;
    uint32_t offset;
    uint32_t size;
};

enum bpf_extern_kind {
    BPF_EXTERN_CONFIG,
    BPF_EXTERN_VARIABLE,
    BPF_EXTERN_FUNCTION,
};

enum bpf_extern_state {
    BPF_EXTERN_MISSING,
    BPF_EXTERN_NUMBER, /* `value` is an address, or what a function is to return */
    BPF_EXTERN_BTF_ID, /* `value` is an id in the kernel's BTF */
};

/* What is declared with __kconfig or __ksym. The loader fills in `state` and `value`. */
struct bpf_extern {
    struct span name;
    enum bpf_extern_kind kind;
    bool is_weak;
    uint32_t type;
    uint32_t variable; /* that holds a __kconfig value */
    enum bpf_extern_state state;
    uint64_t value;
};

enum bpf_reference_kind {
    BPF_TO_FUNCTION,
    BPF_TO_CALLBACK,
    BPF_TO_MAP,
    BPF_TO_VARIABLE,
    BPF_TO_EXTERN,
};

struct bpf_reference {
    enum bpf_reference_kind kind;
    size_t at;       /* the instruction's offset in its function */
    uint32_t target; /* the index of a function, a map or an extern */
    uint32_t offset; /* of a variable in its map's value */
};

/* In the kernel's layout. Names are offsets in the BTF's strings. */
struct bpf_line {
    uint32_t instruction, file, text, line_and_column;
};

struct bpf_function {
    struct span name;
    struct span section_name;
    uint32_t section;
    uint64_t offset;   /* in the section */
    uint64_t sort_key; /* the section, and then the offset */
    uint32_t type;     /* in the BTF, or 0 */
    struct span code;
    ARRAY(struct bpf_reference) references;
    ARRAY(struct core_relocation) relocations;
    ARRAY(struct bpf_line) lines;
};

struct bpf_object {
    const char *name; /* the file's */
    struct elf elf;
    struct btf btf;
    struct span licence;
    ARRAY(struct bpf_function) functions; /* in the file's order */
    ARRAY(struct bpf_map) maps;
    ARRAY(struct bpf_variable) variables; /* by map, and then by offset */
    ARRAY(struct bpf_extern) externs;
};

/* The caller keeps `in`, which must be seekable, until bpf_object_free(). */
void bpf_object_read(struct bpf_object *object, struct input *in);
void bpf_object_free(struct bpf_object *object);

/* These give an index, or NONE. Several of one name, as a linker may leave, call fail(). */
uint32_t bpf_map_named(const struct bpf_object *object, struct span name);
uint32_t bpf_variable_named(const struct bpf_object *object, struct span name);
uint32_t bpf_extern_named(const struct bpf_object *object, struct span name);

static inline bool bpf_holds_rings(const struct bpf_map *map)
{
    return map->inner && map->inner->type == BPF_MAP_RING;
}

static inline bool bpf_has_records(const struct bpf_map *map)
{
    return map->type == BPF_MAP_RING || map->type == BPF_MAP_PERF_EVENTS || bpf_holds_rings(map);
}

/* Whether a map with so many keys must refuse another, or drop an old one. */
static inline bool bpf_is_full(const struct bpf_map *map, uint64_t keys)
{
    return map->type != BPF_MAP_ARRAY && map->type != BPF_MAP_ARRAY_PER_CPU &&
           keys >= map->max_entries;
}

/* A program is attached to something. The other functions are only called. */
static inline bool bpf_is_program(const struct bpf_function *function)
{
    return !span_is(function->section_name, ".text");
}

#endif
