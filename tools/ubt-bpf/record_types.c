#include "tools/ubt-bpf/record_types.h"

#include "common/base/diag.h"

/* The next type that is defined, and not only declared. */
static uint32_t find_defined(const struct btf *btf, uint32_t kinds, struct span name,
                             uint32_t after)
{
    uint32_t size;

    do
        after = btf_find(btf, kinds, name, after);
    while (after != 0 && !btf_size_of(btf, after, &size));
    return after;
}

/* False if this BTF has no such type. A struct or a union comes before a typedef. */
static bool describe(struct bpf_record_type *type, const struct btf *btf)
{
    const uint32_t tagged = 1U << BTF_STRUCT | 1U << BTF_UNION;
    const uint32_t kinds = find_defined(btf, tagged, type->name, 0) ? tagged : 1U << BTF_TYPEDEF;
    uint32_t id = find_defined(btf, kinds, type->name, 0);

    if (id == 0)
        return false;
    type->decoder.btf = btf;
    bpf_decoder_add(&type->decoder, "", id, 0, 0);
    btf_size_of(btf, id, &type->size);
    if (bpf_decoder_is_open_ended(&type->decoder))
        type->size = UINT32_MAX;
    while ((id = find_defined(btf, kinds, type->name, id)) != 0) {
        struct bpf_decoder other = {.btf = btf};

        bpf_decoder_add(&other, "", id, 0, 0);
        if (!bpf_decoders_agree(&type->decoder, &other))
            fail("--type: %s has several different types named %.*s; rename all but one", btf->file,
                 SPAN_ARGS(type->name));
        bpf_decoder_free(&other);
    }
    return true;
}

static void choose_struct(struct bpf_record_types *types, uint32_t map, struct span name,
                          bool is_for_its_ring)
{
    struct bpf_record_type *type = &types->by_map[map];

    if (type->name.length > 0 && type->is_for_its_ring == is_for_its_ring)
        fail("--type %.*s: the records of %.*s have a type already, and a ring can have but one; "
             "write --type RING=STRUCT for each ring",
             SPAN_ARGS(name), SPAN_ARGS(types->object->maps.items[map].name));
    bpf_decoder_free(&type->decoder);
    *type = (struct bpf_record_type){name, .is_for_its_ring = is_for_its_ring};
    if (describe(type, &types->object->btf))
        return;
    /* clang leaves out of the BTF a type that only local variables have. */
    if (elf_find_named_section(&types->object->elf, ".debug_info") == NONE)
        fail("--type: %s has no struct %.*s in its BTF, and no DWARF; build it with clang -g, and "
             "do not strip it",
             types->object->name, SPAN_ARGS(name));
    if (!types->dwarf)
        types->dwarf = dwarf_types_read(types->object);
    if (!describe(type, &types->dwarf->btf))
        fail("--type: %s describes no struct %.*s; a global variable of that type makes clang -g "
             "describe it",
             types->object->name, SPAN_ARGS(name));
}

/* The name of a map that lists its rings stands for each of them. */
static bool is_named(const struct bpf_object *object, uint32_t map, uint32_t named)
{
    for (size_t i = 0; named != NONE && i < object->maps.items[named].slots.count; i++)
        if (object->maps.items[named].slots.items[i].map == map)
            return true;
    return map == named;
}

static void apply_option(struct bpf_record_types *types, const char *option)
{
    const struct bpf_object *object = types->object;
    const bool names_ring = strchr(option, '=') != NULL;
    struct span name = span_of(option);
    const uint32_t ring = names_ring ? bpf_map_named(object, span_take_until(&name, '=')) : NONE;
    bool found = false;

    for (uint32_t i = 0; i < object->maps.count; i++) {
        if (bpf_has_records(&object->maps.items[i]) && (!names_ring || is_named(object, i, ring))) {
            choose_struct(types, i, name, names_ring);
            found = true;
        }
    }
    if (!found)
        fail("--type %s: %s has no %sring buffer or perf event array; --map gives a map's entries",
             option, object->name, names_ring ? "such " : "");
}

struct bpf_record_types bpf_record_types_choose(struct bpf_object *object,
                                                const char *const options[], size_t count)
{
    struct bpf_record_types types = {object,
                                     .by_map = allocate(object->maps.count, sizeof *types.by_map)};

    /* A type for one ring wins over one for all, whichever was given first. */
    for (int names_ring = 0; names_ring < 2; names_ring++)
        for (size_t i = 0; i < count; i++)
            if (names_ring == (strchr(options[i], '=') != NULL))
                apply_option(&types, options[i]);
    for (size_t i = 0; i < object->maps.count; i++) {
        struct bpf_record_type *type = &types.by_map[i];

        if (bpf_has_records(&object->maps.items[i]) && type->name.length == 0) {
            *type = (struct bpf_record_type){object->maps.items[i].name,
                                             .decoder.btf = &object->btf, .size = UINT32_MAX};
            bpf_decoder_add(&type->decoder, "bytes", 0, 0, 0);
        }
    }
    return types;
}

void bpf_record_types_free(struct bpf_record_types *types)
{
    for (size_t i = 0; i < types->object->maps.count; i++)
        bpf_decoder_free(&types->by_map[i].decoder);
    dwarf_types_free(types->dwarf);
    free(types->by_map);
}
