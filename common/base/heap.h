/*
 * A priority queue for merging sources by time: the least key comes first, and among equal keys
 * the least value. A zeroed struct is an empty heap.
 */
#ifndef UBT_BASE_HEAP_H
#define UBT_BASE_HEAP_H

#include "common/base/array.h"

struct heap_entry {
    uint64_t key;
    uint64_t value;
};

struct heap {
    ARRAY(struct heap_entry) entries;
};

static inline bool heap_is_empty(const struct heap *heap)
{
    return heap->entries.count == 0;
}

static inline struct heap_entry heap_top(const struct heap *heap)
{
    return heap->entries.items[0];
}

void heap_push(struct heap *heap, uint64_t key, uint64_t value);
void heap_pop(struct heap *heap);
/* Gives the top entry a new key: quicker than a pop and a push. */
void heap_rekey_top(struct heap *heap, uint64_t key);
/* The same, for a key and a value. */
void heap_replace_top(struct heap *heap, struct heap_entry entry);
void heap_free(struct heap *heap);

#endif
