#include "formats/binary/bpf/compare.h"

enum {
    /* Bounds the work for types that contain each other. */
    STEPS_MAX = 1 << 20
};

struct type_comparison {
    const struct btf *local, *kernel;
    enum btf_match_rule rule;
    uint32_t steps;
};

struct type_pair {
    const struct btf_type *local, *kernel;
    unsigned depth;
    bool is_pointed_to;
};

static bool alike(struct type_comparison *comparison, uint32_t local, uint32_t kernel,
                  struct type_pair outer);

struct span btf_without_flavour(struct span name)
{
    for (size_t end = name.length; end >= 5; end--) {
        const char *at = name.data + end - 5;

        if (at[0] != '_' && memcmp(at + 1, "___", 3) == 0 && at[4] != '_')
            return (struct span){name.data, end - 4};
    }
    return name;
}

static bool same_name(struct span local, struct span kernel)
{
    return span_equal(btf_without_flavour(local), btf_without_flavour(kernel));
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than BTF_DEPTH_MAX */
/* Whether the kernel's type has a member or an enumerator like this one of the local type. */
static bool has_part(struct type_comparison *comparison, struct type_pair pair, uint32_t index)
{
    const struct btf *local = comparison->local, *kernel = comparison->kernel;

    for (uint32_t i = 0; i < pair.kernel->count && ++comparison->steps < STEPS_MAX; i++) {
        if (btf_is_enum(pair.local)) {
            if (same_name(btf_enumerator(local, pair.local, index).name,
                          btf_enumerator(kernel, pair.kernel, i).name))
                return true;
            continue;
        }

        const struct btf_member ours = btf_member(local, pair.local, index);
        const struct btf_member theirs = btf_member(kernel, pair.kernel, i);

        if (same_name(ours.name, theirs.name) && alike(comparison, ours.type, theirs.type, pair))
            return true;
    }
    return false;
}

static bool has_all_parts(struct type_comparison *comparison, struct type_pair pair)
{
    for (uint32_t i = 0; i < pair.local->count; i++)
        if (!has_part(comparison, pair, i))
            return false;
    return true;
}

static bool prototypes_compatible(struct type_comparison *comparison, struct type_pair pair)
{
    if (pair.local->count != pair.kernel->count)
        return false;
    for (uint32_t i = 0; i < pair.local->count; i++)
        if (!alike(comparison, btf_detail(comparison->local, pair.local, 2 * i + 1),
                   btf_detail(comparison->kernel, pair.kernel, 2 * i + 1), pair))
            return false;
    return alike(comparison, pair.local->size_or_type, pair.kernel->size_or_type, pair);
}

static enum btf_kind kind_of(const struct type_comparison *comparison, const struct btf_type *type,
                             bool is_pointed_to)
{
    if (type->kind == BTF_FORWARD && is_pointed_to)
        return type->has_flag ? BTF_UNION : BTF_STRUCT;
    if (type->kind == BTF_UNION && comparison->rule == BTF_LIKE_FIELD)
        return BTF_STRUCT;
    return btf_is_enum(type) ? BTF_ENUM : (enum btf_kind)type->kind;
}

static bool alike(struct type_comparison *comparison, uint32_t local, uint32_t kernel,
                  struct type_pair outer)
{
    const struct btf *ours = comparison->local, *theirs = comparison->kernel;
    struct type_pair pair = {btf_plain_type(ours, local), btf_plain_type(theirs, kernel),
                             outer.depth + 1, outer.is_pointed_to};
    const enum btf_kind kind = kind_of(comparison, pair.local, pair.is_pointed_to);
    const bool is_whole = comparison->rule == BTF_LIKE_WHOLE;
    const bool is_field = comparison->rule == BTF_LIKE_FIELD;
    const bool same_size = pair.local->size_or_type == pair.kernel->size_or_type;
    const bool names_match = same_name(btf_name(ours, pair.local), btf_name(theirs, pair.kernel));

    if (pair.depth > BTF_DEPTH_MAX || ++comparison->steps >= STEPS_MAX ||
        kind != kind_of(comparison, pair.kernel, pair.is_pointed_to) || (is_whole && !names_match))
        return false;
    switch (kind) {
    case BTF_POINTER:
        pair.is_pointed_to = true;
        return is_field ||
               alike(comparison, pair.local->size_or_type, pair.kernel->size_or_type, pair);
    case BTF_ARRAY:
        return (!is_whole ||
                btf_array_length(ours, pair.local) == btf_array_length(theirs, pair.kernel)) &&
               alike(comparison, btf_array_element(ours, pair.local),
                     btf_array_element(theirs, pair.kernel), pair);
    case BTF_PROTOTYPE:
        return prototypes_compatible(comparison, pair);
    case BTF_INTEGER:
        return !is_whole ||
               (same_size && btf_is_signed(ours, pair.local) == btf_is_signed(theirs, pair.kernel));
    case BTF_ENUM:
        if (is_field)
            return names_match || pair.local->name == 0 || pair.kernel->name == 0;
        return !is_whole || (same_size && has_all_parts(comparison, pair));
    case BTF_STRUCT:
    case BTF_UNION:
        return !is_whole || pair.is_pointed_to || has_all_parts(comparison, pair);
    default:
        return true;
    }
}
/* NOLINTEND(misc-no-recursion) */

bool btf_compatible(const struct btf *local, uint32_t local_id, const struct btf *kernel,
                    uint32_t kernel_id, enum btf_match_rule rule)
{
    struct type_comparison comparison = {local, kernel, rule, 0};

    return alike(&comparison, local_id, kernel_id, (struct type_pair){0});
}
