#include "formats/perfetto/read/kernel_symbols.h"

#include "formats/encoding/protobuf/read.h"

enum {
    INTERNED_KERNEL_SYMBOL = 26,
    STRING_INDEX = 1,
    STRING_TEXT = 2,
};

bool kernel_symbols_add(struct kernel_symbols *symbols, uint32_t scope, struct read_cache *cache,
                        struct store_range interned)
{
    struct protobuf_field fields[STRING_TEXT + 1];
    struct stored_field field;
    struct span bytes;

    while (read_cache_next(cache, &interned, &field) == FIELD_STEP_WHOLE) {
        if (field.number != INTERNED_KERNEL_SYMBOL)
            continue;
        if (!read_cache_message(cache, field.body, &bytes) ||
            !protobuf_gather(bytes, fields, COUNT_OF(fields)) ||
            fields[STRING_INDEX].value > UINT32_MAX)
            return false;
        store_count(cache->store, LIMIT_DEFINITIONS, 1);
        map_put(&symbols->ids, pair_key(scope, (uint32_t)fields[STRING_INDEX].value),
                names_intern(&symbols->names, fields[STRING_TEXT].bytes));
    }
    return range_size(interned) == 0;
}

struct span kernel_symbols_name(const struct kernel_symbols *symbols, uint32_t scope,
                                uint64_t index)
{
    const uint32_t id =
        index > UINT32_MAX ? NONE : map_get(&symbols->ids, pair_key(scope, (uint32_t)index));

    return id == NONE ? (struct span){0} : names_text(&symbols->names, id);
}

void kernel_symbols_free(struct kernel_symbols *symbols)
{
    names_free(&symbols->names);
    map_free(&symbols->ids);
}
