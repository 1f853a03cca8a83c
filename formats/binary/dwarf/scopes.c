#include "formats/binary/dwarf/scopes.h"

#include "formats/binary/dwarf/lines.h"
#include "formats/binary/dwarf/names.h"
#include "formats/binary/dwarf/ranges.h"

enum {
    INLINE_DEPTH_MAX = 1024,
};

/* A function or an inlined call that has code. */
struct dwarf_scope {
    uint64_t offset; /* of its entry */
    uint32_t parent; /* NONE for a function */
    uint32_t depth;
    uint32_t call_file;
    uint32_t call_line;
    bool is_doubtful; /* its function may have been discarded */
    bool is_name_sought;
    struct span name;
};

struct dwarf_scopes {
    ARRAY(struct dwarf_scope) list;
    struct address_map map;      /* children come later, and so win */
    struct address_map doubtful; /* for the addresses that `map` lacks */
};

/* A symbol may be mangled, or have a suffix such as .cold or .isra.0. */
static bool is_symbol_of(struct span symbol, struct span name)
{
    if (span_starts_with(symbol, "_Z") && !span_starts_with(name, "_Z")) {
        char *part = copy_span(span_take_until(&name, '<'));
        const bool is_found = span_find(symbol, part) < symbol.length;

        free(part);
        return is_found;
    }
    return span_equal(span_take_until(&symbol, '.'), span_take_until(&name, '.'));
}

enum evidence {
    IS_DISCARDED,
    MAY_BE_KEPT,
    IS_KEPT,
};

/*
 * gold sets a discarded function's address to its offset in its section, which may overlap other
 * code. A function at such a low address is checked against the symbols, or else the line table.
 */
static enum evidence classify_function(struct dwarf_unit *unit, const struct dwarf_entry *entry,
                                       struct mapping range)
{
    const struct dwarf_code *code = &unit->dwarf->code;

    if (range.end > dwarf_unit_discarded_end(unit))
        return IS_KEPT;

    const struct symbol *symbol =
        code->symbol_at ? code->symbol_at(code->context, range.start) : NULL;

    if (!symbol)
        return dwarf_unit_has_lines_for(unit, range.start, range.end) ? MAY_BE_KEPT : IS_DISCARDED;
    if (symbol->address != range.start)
        return IS_DISCARDED;
    if (is_symbol_of(symbol->name, dwarf_plain_name(unit, entry->offset)))
        return IS_KEPT;
    /* The symbol may be an alias. */
    return symbol->size == range.end - range.start ? MAY_BE_KEPT : IS_DISCARDED;
}

/* Adds the ranges of a function. False if it has none, or was discarded. */
static bool add_function(struct dwarf_unit *unit, const struct dwarf_entry *entry, uint32_t id,
                         struct dwarf_scope *scope)
{
    struct dwarf_scopes *scopes = unit->scopes;
    const size_t before = scopes->map.added.count;

    if (!dwarf_add_ranges(unit, entry, &scopes->map, id))
        return false;

    const enum evidence evidence = classify_function(unit, entry, scopes->map.added.items[before]);

    if (evidence != IS_KEPT)
        scopes->map.added.count = before;
    scope->is_doubtful = evidence == MAY_BE_KEPT;
    if (scope->is_doubtful)
        dwarf_add_ranges(unit, entry, &scopes->doubtful, id);
    return evidence != IS_DISCARDED;
}

/* Returns the scope that the entry's children are in, or NONE. */
static uint32_t add_scope(struct dwarf_unit *unit, const struct dwarf_entry *entry, uint32_t around)
{
    struct dwarf_scopes *scopes = unit->scopes;
    const uint32_t id = (uint32_t)scopes->list.count;
    struct dwarf_scope scope = {.offset = entry->offset, .parent = NONE};

    if (entry->tag == DWARF_TAG_INLINED_SUBROUTINE) {
        /* The addresses in a discarded function count from 0, and may lie on other code. */
        if (around == NONE)
            return NONE;
        scope.parent = around;
        scope.depth = scopes->list.items[around].depth + 1;
        scope.is_doubtful = scopes->list.items[around].is_doubtful;
        scope.call_file = (uint32_t)entry->values[DWARF_AT_CALL_FILE].number;
        scope.call_line = (uint32_t)entry->values[DWARF_AT_CALL_LINE].number;
    } else if (entry->tag != DWARF_TAG_SUBPROGRAM) {
        return around;
    }
    if (scope.depth > INLINE_DEPTH_MAX) {
        dwarf_note_damage(unit->dwarf, DWARF_INFO, entry->offset,
                          "inlined calls are nested over 1,024 deep");
        return NONE;
    }
    if (scope.parent != NONE)
        dwarf_add_ranges(unit, entry, scope.is_doubtful ? &scopes->doubtful : &scopes->map, id);
    else if (!add_function(unit, entry, id, &scope))
        return NONE;
    array_push(&scopes->list, scope);
    dwarf_take_steps(unit->dwarf, sizeof scope / 2, DWARF_INFO, entry->offset);
    return id;
}

/* Functions may be defined inside types and other functions, so every entry is visited. */
static void read_scopes(struct dwarf_unit *unit)
{
    struct cursor cursor = dwarf_entries_from(unit, unit->root_offset);
    ARRAY(uint32_t) outer = {0};
    uint32_t around = NONE;
    struct dwarf_entry entry;

    unit->scopes = allocate(1, sizeof *unit->scopes);
    while (cursor.left > 0 && dwarf_take_entry(unit, &cursor, DWARF_VALUES_OF_FUNCTIONS, &entry)) {
        const uint32_t scope = add_scope(unit, &entry, around);

        if (entry.has_children) {
            array_push(&outer, around);
            around = scope;
        } else if (entry.tag == 0 && outer.count > 0) {
            around = outer.items[--outer.count];
        }
    }
    address_map_finish(&unit->scopes->map);
    address_map_finish(&unit->scopes->doubtful);
    array_free(&outer);
}

static uint32_t scope_at(const struct dwarf_scopes *scopes, uint64_t address)
{
    const uint32_t id = address_map_find(&scopes->map, address);

    return id != NONE ? id : address_map_find(&scopes->doubtful, address);
}

void dwarf_unit_functions_at(struct dwarf_unit *unit, uint64_t address, struct dwarf_chain *chain)
{
    struct dwarf_line line = dwarf_unit_line_at(unit, address);

    if (!unit->scopes)
        read_scopes(unit);
    /* With -fsplit-dwarf-inlining, the skeleton has the inlined calls too. */
    if (!unit->split && unit->scopes->list.count == 0 &&
        unit->dwarf->flaws.missing_split.length == 0)
        unit->dwarf->flaws.missing_split = unit->split_name;
    for (uint32_t id = scope_at(unit->scopes, address); id != NONE;) {
        struct dwarf_scope *scope = &unit->scopes->list.items[id];

        if (scope->parent == NONE)
            break;
        if (!scope->is_name_sought)
            scope->name = dwarf_function_name(unit, scope->offset);
        scope->is_name_sought = true;
        if (scope->name.length > 0)
            array_push(&chain->functions, (struct dwarf_function){scope->name, line});
        line = dwarf_unit_line_in(unit, scope->call_file, scope->call_line);
        id = scope->parent;
    }
    array_push(&chain->functions, (struct dwarf_function){.line = line});
}

void dwarf_scopes_free(struct dwarf_scopes *scopes)
{
    if (!scopes)
        return;
    array_free(&scopes->list);
    address_map_free(&scopes->map);
    address_map_free(&scopes->doubtful);
    free(scopes);
}
