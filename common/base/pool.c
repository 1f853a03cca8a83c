#include "common/base/pool.h"

enum {
    FIRST_CHUNK_SIZE = 256,
    DOUBLINGS = 8,
};

void *pool_allocate(struct pool *pool, size_t size)
{
    array_push(&pool->chunks, allocate(size, 1));
    return *array_last(&pool->chunks);
}

struct span pool_copy(struct pool *pool, struct span text)
{
    const size_t size = text.length + 1;

    if (size > pool->free_left) {
        const size_t usual = (size_t)FIRST_CHUNK_SIZE << min_u64(pool->chunks.count, DOUBLINGS);

        pool->free_left = size > usual ? size : usual;
        pool->free_at = reallocate(NULL, pool->free_left, 1);
        array_push(&pool->chunks, pool->free_at);
    }

    char *copy = pool->free_at;

    if (text.length > 0)
        memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    pool->free_at += size;
    pool->free_left -= size;
    return (struct span){copy, text.length};
}

void pool_free(struct pool *pool)
{
    for (size_t i = 0; i < pool->chunks.count; i++)
        free(pool->chunks.items[i]);
    array_free(&pool->chunks);
    *pool = (struct pool){0};
}
