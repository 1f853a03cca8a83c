/* The layout is that of Linux's tools/perf/Documentation/jitdump-specification.txt. */
#include "formats/binary/symbols/jitdump.h"

#include "common/base/cursor.h"

enum {
    JITDUMP_MAGIC = 0x4A695444,
    HEADER_SIZE = 40,
    HEADER_PID = 20, /* these two are offsets */
    HEADER_FLAGS = 32,
    FLAG_ARCH_TIMESTAMP = 1,
    RECORD_HEADER_SIZE = 16, /* a type, a size and a time */
    FIELDS_MAX = 64 << 10,   /* of a record before its code, and so of a name */
    CODE_LOAD = 0,
    CODE_MOVE = 1,
    CODE_DEBUG_INFO = 2,
    CODE_UNWINDING_INFO = 4,
    TYPE_LIMIT = 256, /* five are defined */
};

static const char CUT[] = "it is cut short";

bool jitdump_is_named(struct span path)
{
    return span_starts_with(span_basename(path), "jit-") && span_ends_with(path, ".dump");
}

/* These return the problem, or NULL. Both records start with a pid, a tid and an address. */

static const char *add_load(struct jitdump *dump, struct jit_map *map, struct cursor body,
                            uint64_t body_size)
{
    const size_t before = body.left;

    cursor_skip(&body, 16);

    struct symbol symbol = {.address = cursor_u64(&body)};

    symbol.size = cursor_u64(&body);

    const uint64_t index = cursor_u64(&body);

    symbol.name = cursor_string(&body);
    /* The code follows, and perhaps padding. */
    if (body.overrun || symbol.size > body_size - (before - body.left))
        return "a function does not fit its record";
    symbol.name = pool_copy(&map->names, symbol.name);
    map_put(&dump->loads, index, (uint32_t)map->list.count);
    jit_map_add(map, symbol);
    return NULL;
}

static const char *add_move(const struct jitdump *dump, struct jit_map *map, struct cursor body)
{
    cursor_skip(&body, 24);

    struct symbol symbol = {.address = cursor_u64(&body)};

    symbol.size = cursor_u64(&body);

    const uint32_t load = map_get(&dump->loads, cursor_u64(&body));

    if (body.overrun || load == NONE || symbol.size != map->list.items[load].size)
        return "a function is moved that was not loaded";
    symbol.name = map->list.items[load].name;
    jit_map_add(map, symbol);
    return NULL;
}

static const char *read_header(struct jitdump *dump, struct jit_map *map, struct input *in)
{
    const struct span header = input_peek(in, HEADER_SIZE);

    if (header.length < HEADER_SIZE)
        return CUT;
    dump->big_endian = load_u32(input_data(in), true) == JITDUMP_MAGIC;

    const uint32_t size = load_u32(input_data(in) + 8, dump->big_endian);

    if (load_u32(input_data(in), dump->big_endian) != JITDUMP_MAGIC || size < HEADER_SIZE ||
        size > map->size)
        return "it has no valid header";
    dump->pid = load_u32(input_data(in) + HEADER_PID, dump->big_endian);
    dump->has_cpu_times =
        (load_u64(input_data(in) + HEADER_FLAGS, dump->big_endian) & FLAG_ARCH_TIMESTAMP) != 0;
    map->resume = size;
    return NULL;
}

static const char *read_record(struct jitdump *dump, struct jit_map *map, struct input *in)
{
    struct cursor header = cursor_over(input_peek(in, RECORD_HEADER_SIZE), dump->big_endian);
    const uint32_t type = cursor_u32(&header);
    const uint32_t size = cursor_u32(&header);
    const uint64_t time = cursor_u64(&header);
    const char *problem = NULL;

    if (!header.overrun && (size < RECORD_HEADER_SIZE || type >= TYPE_LIMIT))
        return "a record has no valid type or size";
    if (header.overrun || size > map->size - map->resume)
        return CUT;

    struct cursor body =
        cursor_over(input_peek(in, (size_t)min_u64(size, FIELDS_MAX)), dump->big_endian);

    cursor_skip(&body, RECORD_HEADER_SIZE);
    if (type == CODE_LOAD)
        problem = add_load(dump, map, body, size - RECORD_HEADER_SIZE);
    else if (type == CODE_MOVE)
        problem = add_move(dump, map, body);
    if (dump->times.count < map->list.count) {
        array_push(&dump->times, time);
        dump->last_time = max_u64(dump->last_time, time);
    }
    if (problem)
        return problem;
    dump->awaits_load = type == CODE_DEBUG_INFO || type == CODE_UNWINDING_INFO;
    map->resume += size;
    return NULL;
}

void jitdump_update(struct jitdump *dump, struct jit_map *map, struct input *in)
{
    map->size = in->size;
    for (dump->problem = NULL; !dump->problem && map->resume < map->size;) {
        input_discard(in, map->resume - input_offset(in));
        dump->problem = (map->resume == 0 ? read_header : read_record)(dump, map, in);
    }
    if (!dump->problem && dump->awaits_load)
        dump->problem = CUT;
    jit_map_finish(map);
}

void jitdump_free(struct jitdump *dump)
{
    map_free(&dump->loads);
    array_free(&dump->times);
}
