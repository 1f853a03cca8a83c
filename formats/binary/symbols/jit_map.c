#include "formats/binary/symbols/jit_map.h"

#include "common/io/lines.h"

bool jit_map_is_named(struct span path)
{
    return span_starts_with(span_basename(path), "perf-") && span_ends_with(path, ".map");
}

static void add_line(struct jit_map *map, struct span line)
{
    struct symbol symbol = {0};

    if (!span_to_hex(span_take_word(&line), &symbol.address) ||
        !span_to_hex(span_take_word(&line), &symbol.size) || span_trim(line).length == 0)
        return;
    symbol.name = pool_copy(&map->names, span_trim(line));
    array_push(&map->list, symbol);
}

/* Merging layers of similar length keeps them few, without sorting everything at each update. */
static void add_layer(struct jit_map *map, size_t first)
{
    while (map->layers.count > 0 &&
           first - array_last(&map->layers)->first < 2 * (map->list.count - first)) {
        first = array_last(&map->layers)->first;
        coverage_free(&array_last(&map->layers)->coverage);
        map->layers.count--;
    }
    array_push(&map->layers, (struct jit_layer){first, coverage_of(map->list.items + first,
                                                                   map->list.count - first)});
}

void jit_map_update(struct jit_map *map, struct input *in)
{
    const size_t first = map->list.count;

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
    if (map->list.count > first)
        add_layer(map, first);
}

const struct symbol *jit_map_find(const struct jit_map *map, uint64_t address)
{
    for (size_t i = map->layers.count; i-- > 0;) {
        const uint32_t index = coverage_find(&map->layers.items[i].coverage, address);

        if (index != NONE)
            return &map->list.items[map->layers.items[i].first + index];
    }
    return NULL;
}

bool jit_map_is_unfinished(const struct jit_map *map, const struct symbol *symbol)
{
    return symbol && map->resume < map->size && symbol == array_last(&map->list);
}

void jit_map_free(struct jit_map *map)
{
    for (size_t i = 0; i < map->layers.count; i++)
        coverage_free(&map->layers.items[i].coverage);
    array_free(&map->layers);
    array_free(&map->list);
    pool_free(&map->names);
}
