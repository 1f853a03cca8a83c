/* A space is a chain of sorted layers, newest first, each over twice the size of the newer one. */
#include "common/source/space.h"

#include <string.h>

#include "common/base/memory.h"
#include "common/base/sorted.h"

struct space {
    struct space *older;
    size_t references;
    size_t count;
    struct mapping mappings[];
};

static struct space *layer_new(struct space *older, size_t room)
{
    struct space *layer = reallocate(NULL, 1, sizeof *layer + room * sizeof *layer->mappings);

    layer->older = older;
    layer->references = 1;
    layer->count = 0;
    return layer;
}

struct space *space_share(struct space *space)
{
    if (space)
        space->references++;
    return space;
}

void space_release(struct space *space)
{
    while (space && --space->references == 0) {
        struct space *older = space->older;

        free(space);
        space = older;
    }
}

/* Appends the visible parts of the older layer's mappings between two addresses. */
static void add_visible(struct space *merged, const struct space *older, size_t *next,
                        uint64_t from, uint64_t to)
{
    for (; *next < older->count && older->mappings[*next].start < to; ++*next) {
        struct mapping part = older->mappings[*next];

        part.start = max_u64(part.start, from);
        part.end = min_u64(part.end, to);
        if (part.start < part.end)
            merged->mappings[merged->count++] = part;
        if (older->mappings[*next].end > to)
            break;
    }
}

static struct space *merge_top_two(struct space *newer)
{
    const struct space *older = newer->older;
    struct space *merged = layer_new(space_share(older->older), newer->count * 2 + older->count);
    uint64_t from = 0;
    size_t next = 0;

    for (size_t i = 0; i < newer->count; i++) {
        add_visible(merged, older, &next, from, newer->mappings[i].start);
        merged->mappings[merged->count++] = newer->mappings[i];
        from = newer->mappings[i].end;
    }
    add_visible(merged, older, &next, from, UINT64_MAX);
    space_release(newer);
    return merged;
}

static struct space *balance(struct space *space)
{
    while (space->older && space->older->count <= space->count * 2)
        space = merge_top_two(space);
    return space;
}

/* The mappings must be in order, and must not overlap. */
static struct space *add_layer(struct space *space, const struct mapping *list, size_t count)
{
    space = layer_new(space, count);
    space->count = count;
    memcpy(space->mappings, list, count * sizeof *list);
    return balance(space);
}

struct space *space_add(struct space *space, struct mapping mapping)
{
    return mapping.start < mapping.end ? add_layer(space, &mapping, 1) : space;
}

struct space *space_add_all(struct space *space, const struct mapping *list, size_t count)
{
    struct space *added = NULL;

    for (size_t first = 0, next = 1; first < count; first = next++) {
        while (next < count && list[next].start >= list[next - 1].end)
            next++;
        added = add_layer(added, list + first, next - first);
    }
    if (!added)
        return space;
    while (added->older)
        added = merge_top_two(added);
    added->older = space;
    return balance(added);
}

/* The index of a layer's first mapping that ends above the address. */
static size_t first_ending_above(const struct space *layer, uint64_t address)
{
    return sorted_count_up_to(layer->mappings, layer->count, end, address);
}

const struct mapping *space_find(const struct space *space, uint64_t address)
{
    for (; space; space = space->older) {
        const size_t index = first_ending_above(space, address);

        if (index < space->count && space->mappings[index].start <= address)
            return &space->mappings[index];
    }
    return NULL;
}

uint64_t space_next_start(const struct space *space, uint64_t address)
{
    uint64_t next = UINT64_MAX;

    for (; space; space = space->older) {
        size_t index = first_ending_above(space, address);

        index += index < space->count && space->mappings[index].start <= address;
        if (index < space->count)
            next = min_u64(next, space->mappings[index].start);
    }
    return next;
}
