/* Storage for many small things that are released together. A zeroed struct is an empty pool. */
#ifndef UBT_BASE_POOL_H
#define UBT_BASE_POOL_H

#include "common/base/array.h"

struct pool {
    ARRAY(char *) chunks;
    char *free_at;
    size_t free_left;
};

/* Room for `size` zeros, aligned for any type, that stays where it is until pool_free(). */
void *pool_allocate(struct pool *pool, size_t size);
/* The copy has a NUL after it, and stays where it is until pool_free(). */
struct span pool_copy(struct pool *pool, struct span text);
void pool_free(struct pool *pool);

#endif
