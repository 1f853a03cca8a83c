#include "formats/binary/symbols/jit_map.h"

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

    if (in->size < map->size)
        map->resume = 0;
    map->size = in->size;
    input_seek(in, map->resume);
    for (struct span line; input_offset(in) < map->size && lines_next(&lines, &line);) {
        add_line(map, line);
        if (!lines.unfinished)
            map->resume = input_offset(in);
    }
    lines_close(&lines);
    address_map_finish(&map->places);
}

const struct symbol *jit_map_find(const struct jit_map *map, uint64_t address)
{
    const uint32_t index = address_map_find(&map->places, address);

    return index != NONE ? &map->list.items[index] : NULL;
}

bool jit_map_is_unfinished(const struct jit_map *map, const struct symbol *symbol)
{
    return symbol && map->resume < map->size && symbol == array_last(&map->list);
}

void jit_map_free(struct jit_map *map)
{
    address_map_free(&map->places);
    array_free(&map->list);
    pool_free(&map->names);
}
