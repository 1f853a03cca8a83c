#include "common/base/pool.h"

enum {
    FIRST_CHUNK_SIZE = 256,
    DOUBLINGS = 8,
};

/* A new chunk is aligned for any type. */
static char *take_room(struct pool *pool, size_t size, size_t alignment)
{
    size_t padding = (0 - (uintptr_t)pool->free_at) & (alignment - 1);

    if (size >= pool->free_left || padding > pool->free_left - size) {
        const size_t usual = (size_t)FIRST_CHUNK_SIZE << min_u64(pool->chunks.count, DOUBLINGS);

        padding = 0;
        pool->free_left = size > usual ? size : usual;
        pool->free_at = reallocate(NULL, pool->free_left, 1);
        array_push(&pool->chunks, pool->free_at);
    }
    pool->free_at += padding + size;
    pool->free_left -= padding + size;
    return pool->free_at - size;
}

void *pool_allocate(struct pool *pool, size_t size)
{
    return memset(take_room(pool, size, _Alignof(max_align_t)), 0, size);
}

struct span pool_copy(struct pool *pool, struct span text)
{
    char *copy = take_room(pool, text.length + 1, 1);

    if (text.length > 0)
        memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    return (struct span){copy, text.length};
}

void pool_free(struct pool *pool)
{
    for (size_t i = 0; i < pool->chunks.count; i++)
        free(pool->chunks.items[i]);
    array_free(&pool->chunks);
    *pool = (struct pool){0};
}
