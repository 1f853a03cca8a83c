#include "common/base/names.h"

/* Texts with equal hashes use consecutive keys. On a miss, `key` is set to the first free one. */
static uint32_t look_up(const struct names *names, struct span text, uint64_t *key)
{
    for (*key = hash_bytes(text);; ++*key) {
        const uint32_t id = map_get(&names->ids, *key);

        if (id == NONE || span_equal(names_text(names, id), text))
            return id;
    }
}

uint32_t names_find(const struct names *names, struct span text)
{
    uint64_t key;

    return look_up(names, text, &key);
}

uint32_t names_intern(struct names *names, struct span text)
{
    uint64_t key;
    uint32_t id = look_up(names, text, &key);

    if (id == NONE) {
        id = (uint32_t)names->texts.count;
        array_push(&names->texts, pool_copy(&names->pool, text));
        map_put(&names->ids, key, id);
    }
    return id;
}

/* The old text's key stays taken, and is passed over like any other collision. */
void names_rename(struct names *names, uint32_t id, struct span text)
{
    uint64_t key;

    if (look_up(names, text, &key) == NONE)
        map_put(&names->ids, key, id);
    names->texts.items[id] = pool_copy(&names->pool, text);
}

void names_free(struct names *names)
{
    array_free(&names->texts);
    map_free(&names->ids);
    pool_free(&names->pool);
}
