#include "formats/binary/symbols/jit_map.h"

#include "common/base/bucket_sort.h"
#include "common/io/lines.h"

bool jit_map_is_named(struct span path)
{
    return span_starts_with(span_basename(path), "perf-") && span_ends_with(path, ".map");
}

void jit_map_add(struct jit_map *map, struct symbol symbol)
{
    address_map_add(&map->places, symbol.address, add_saturating(symbol.address, symbol.size),
                    (uint32_t)map->list.count);
    array_push(&map->list, symbol);
}

/* Where V8 marks a function's tier, as with the * of "JS:*f a.js:1". 0 if the name has no mark. */
static size_t tier_place(struct span name)
{
    static const char *const kinds[] = {"JS:", "Eval:", "Script:", "Function:", "LazyCompile:"};
    static const char marks[] = {'~', '^', '+', '*'};
    struct span rest = name;

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (span_take_prefix(&rest, kinds[i]))
            return rest.length > 0 && memchr(marks, rest.data[0], sizeof marks)
                       ? name.length - rest.length
                       : 0;
    return 0;
}

static bool is_same_function(struct span a, struct span b)
{
    if (a.length != b.length)
        return false;

    const size_t tier = tier_place(a);

    if (tier == 0 || tier != tier_place(b))
        return span_equal(a, b);
    return memcmp(a.data, b.data, tier) == 0 &&
           span_equal(span_after(a, tier + 1), span_after(b, tier + 1));
}

/*
 * Finds where symbols overlap whose names are not alike. It goes up the addresses, with the
 * furthest end so far and the furthest of any other name.
 */
static void find_overlaps(struct address_map *overlaps, const struct symbol *sorted, size_t count,
                          bool (*are_alike)(struct span a, struct span b))
{
    struct span name = {0};
    uint64_t furthest = 0, furthest_other = 0, found_to = 0;

    address_map_free(overlaps);
    for (size_t i = 0; i < count; i++) {
        const struct symbol *symbol = &sorted[i];
        const uint64_t end = add_saturating(symbol->address, symbol->size);

        if (symbol->address < furthest) {
            const bool is_alike = are_alike(symbol->name, name);
            const uint64_t to = min_u64(end, is_alike ? furthest_other : furthest);

            address_map_add(overlaps, max_u64(symbol->address, found_to), to, 0);
            found_to = max_u64(found_to, to);
            furthest_other = max_u64(furthest_other, to);
        }
        if (end > furthest) {
            furthest = end;
            name = symbol->name;
        }
    }
    address_map_finish(overlaps);
}

void jit_map_finish(struct jit_map *map)
{
    ARRAY(struct symbol) sorted;

    address_map_finish(&map->places);
    array_copy(&sorted, &map->list);
    array_bucket_sort(&sorted);
    find_overlaps(&map->renamed, sorted.items, sorted.count, span_equal);
    find_overlaps(&map->reused, sorted.items, sorted.count, is_same_function);
    array_free(&sorted);
}

static void add_line(struct jit_map *map, struct span line)
{
    struct symbol symbol = {0};

    if (!span_to_hex(span_take_word(&line), &symbol.address) ||
        !span_to_hex(span_take_word(&line), &symbol.size) || span_trim(line).length == 0)
        return;
    symbol.name = pool_copy(&map->names, span_trim(line));
    jit_map_add(map, symbol);
}

void jit_map_update(struct jit_map *map, struct input *in)
{
    if (in->size == map->size)
        return;
    input_seek(in, 0);

    struct lines lines = lines_open(in);

    if (in->size < map->size) {
        map->resume = map->whole_count = 0;
        address_map_free(&map->places);
    }
    /* A last line that had no end is read again, since it may have had only part of its name. */
    map->list.count = map->whole_count;
    map->size = in->size;
    input_seek(in, map->resume);
    for (struct span line; input_offset(in) < map->size && lines_next(&lines, &line);) {
        add_line(map, line);
        if (!lines.unfinished) {
            map->resume = input_offset(in);
            map->whole_count = map->list.count;
        }
    }
    lines_close(&lines);
    jit_map_finish(map);
}

static struct span without_tier(struct jit_map *map, struct span name)
{
    char *text = copy_span(name);

    text[tier_place(name)] = '?';
    name = pool_copy(&map->names, span_of(text));
    free(text);
    return name;
}

struct jit_match jit_map_find(struct jit_map *map, uint64_t address)
{
    const uint32_t index = address_map_find(&map->places, address);

    if (index >= map->list.count)
        return (struct jit_match){.listing = JIT_UNLISTED};
    if (address_map_find(&map->reused, address) != NONE)
        return (struct jit_match){.listing = JIT_SEVERAL_FUNCTIONS};

    struct jit_match match = {JIT_ONE_NAME, map->list.items[index]};

    if (address_map_find(&map->renamed, address) != NONE) {
        match.listing = JIT_SEVERAL_TIERS;
        match.symbol.name = without_tier(map, match.symbol.name);
    }
    return match;
}

void jit_map_free(struct jit_map *map)
{
    address_map_free(&map->places);
    address_map_free(&map->renamed);
    address_map_free(&map->reused);
    array_free(&map->list);
    pool_free(&map->names);
}
