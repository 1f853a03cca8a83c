#include "formats/binary/dwarf/names.h"

#include "common/io/output.h"
#include "formats/binary/dwarf/containers.h"
#include "formats/binary/dwarf/entries.h"

enum {
    REFERENCES_MAX = 16, /* from an inlined call to its name; compilers need 3 */
    SCOPE_DEPTH_MAX = 64,
    QUALIFIED_NAME_MAX = (64 << 10) - 1,
};

/* What an entry and those that it leads to say. The place is that of the last of them. */
struct dwarf_declaration {
    struct dwarf_unit *unit;
    uint64_t offset;
    struct span name;
    struct span linkage_name;
    bool is_external;
};

/* Moves `offset` to the entry referred to, and returns its unit, or NULL. */
static struct dwarf_unit *follow(struct dwarf_unit *unit, struct dwarf_value reference,
                                 uint64_t *offset)
{
    struct dwarf *dwarf = unit->dwarf;

    *offset = reference.number + (reference.class == DWARF_ENTRY_IN_UNIT ? unit->offset : 0);
    if (reference.class == DWARF_ENTRY_IN_UNIT || reference.class == DWARF_ENTRY_IN_FILE)
        return dwarf_unit_of_entry(dwarf, *offset);
    if (reference.class == DWARF_ENTRY_IN_SHARED && dwarf->shared)
        return dwarf_unit_of_entry(dwarf->shared, *offset);
    dwarf->flaws.lacks_shared |= reference.class == DWARF_ENTRY_IN_SHARED;
    return NULL;
}

/* Unless it `wants_place`, it stops at a linkage name. */
static struct dwarf_declaration find_declaration(struct dwarf_unit *unit, uint64_t offset,
                                                 bool wants_place)
{
    struct dwarf_declaration found = {unit, .offset = offset};
    struct dwarf_entry entry;

    for (unsigned followed = 0; unit; followed++) {
        struct cursor cursor = dwarf_entries_from(unit, offset);

        if (followed > REFERENCES_MAX)
            dwarf_note_damage(unit->dwarf, DWARF_INFO, offset, "references go round in a loop");
        if (followed > REFERENCES_MAX ||
            !dwarf_take_entry(unit, &cursor, DWARF_VALUES_OF_ANY, &entry))
            break;
        found.unit = unit;
        found.offset = offset;
        found.is_external |= entry.values[DWARF_AT_EXTERNAL].class != DWARF_ABSENT;
        if (found.name.length == 0)
            found.name = dwarf_text(unit, DWARF_INFO, entry.values[DWARF_AT_NAME]);
        if (found.linkage_name.length == 0)
            found.linkage_name = dwarf_text(unit, DWARF_INFO, entry.values[DWARF_AT_LINKAGE_NAME]);
        if (found.linkage_name.length > 0 && !wants_place)
            break;
        unit = follow(unit, entry.values[DWARF_AT_ORIGIN], &offset);
    }
    return found;
}

/* Writes each container around the declaration, from the outermost, and "::" after it. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than SCOPE_DEPTH_MAX */
static void write_scope(struct output *out, const struct dwarf_declaration *inner, unsigned depth)
{
    const struct dwarf_container *container = dwarf_container_of(inner->unit, inner->offset);

    if (!container || depth == SCOPE_DEPTH_MAX)
        return;

    const struct dwarf_declaration outer = find_declaration(inner->unit, container->offset, true);

    write_scope(out, &outer, depth + 1);
    if (outer.name.length > 0)
        output_span(out, outer.name);
    else if (container->kind == CONTAINER_NAMESPACE)
        output_text(out, "(anonymous namespace)");
    else
        output_format(out, "{%s#%" PRIu32 "}",
                      container->kind == CONTAINER_LAMBDA ? "lambda" : "unnamed type",
                      container->number);
    output_text(out, "::");
}

/* An external function without a linkage name is extern "C": its symbol has no namespace. */
static bool has_scope(const struct dwarf_declaration *function)
{
    const struct dwarf_container *container =
        function->unit->is_c ? NULL : dwarf_container_of(function->unit, function->offset);

    return container && !(container->kind == CONTAINER_NAMESPACE && function->is_external);
}

struct span dwarf_function_name(struct dwarf_unit *unit, uint64_t offset)
{
    const struct dwarf_declaration function = find_declaration(unit, offset, false);
    struct span name = function.name;
    struct output text = {0};

    if (function.linkage_name.length > 0)
        return function.linkage_name;
    if (name.length == 0 || !has_scope(&function))
        return name;

    struct dwarf *dwarf = function.unit->dwarf;
    const uint32_t known = map_get(&dwarf->name_ids, function.offset);

    if (known != NONE)
        return dwarf->names.items[known];
    write_scope(&text, &function, 0);
    output_span(&text, name);
    if (dwarf_take_steps(dwarf, text.used / 8, DWARF_INFO, function.offset) &&
        text.used <= QUALIFIED_NAME_MAX)
        name = pool_copy(&dwarf->paths, output_contents(&text));
    output_free(&text);
    map_put(&dwarf->name_ids, function.offset, (uint32_t)dwarf->names.count);
    array_push(&dwarf->names, name);
    return name;
}

struct span dwarf_plain_name(struct dwarf_unit *unit, uint64_t offset)
{
    const struct dwarf_declaration function = find_declaration(unit, offset, false);

    return function.linkage_name.length > 0 ? function.linkage_name : function.name;
}
