#include "common/base/heap.h"

static bool precedes(struct heap_entry a, struct heap_entry b)
{
    return UNLIKELY(a.key == b.key) ? a.value < b.value : a.key < b.key;
}

void heap_push(struct heap *heap, uint64_t key, uint64_t value)
{
    const struct heap_entry entry = {key, value};
    size_t index = heap->entries.count;

    array_push(&heap->entries, entry);

    struct heap_entry *entries = heap->entries.items;

    for (; index > 0 && precedes(entry, entries[(index - 1) / 2]); index = (index - 1) / 2)
        entries[index] = entries[(index - 1) / 2];
    entries[index] = entry;
}

void heap_replace_top(struct heap *heap, struct heap_entry entry)
{
    struct heap_entry *entries = heap->entries.items;
    const size_t count = heap->entries.count;
    size_t index = 0;

    for (size_t child = 1; child < count; child = index * 2 + 1) {
        if (child + 1 < count) /* add the comparison, since a branch on it is unpredictable */
            child += precedes(entries[child + 1], entries[child]);
        if (!precedes(entries[child], entry))
            break;
        entries[index] = entries[child];
        index = child;
    }
    entries[index] = entry;
}

void heap_pop(struct heap *heap)
{
    heap->entries.count--;
    heap_replace_top(heap, heap->entries.items[heap->entries.count]);
}

void heap_rekey_top(struct heap *heap, uint64_t key)
{
    heap_replace_top(heap, (struct heap_entry){key, heap_top(heap).value});
}

void heap_free(struct heap *heap)
{
    array_free(&heap->entries);
}
