#include "common/source/stack_table.h"

enum {
    /* A little under 2^20, past which the tables would double. */
    STACKS_KEPT = 1000000
};

_Static_assert(STACKS_KEPT + STACKS_PER_TRIM_MAX * DEPTH_MAX <= STACKS_MAX,
               "a table that is trimmed stays within the stream's limit");

uint32_t stack_table_find(const struct stack_table *table, uint32_t parent, uint32_t frame)
{
    if (parent < table->next_frames.count && table->next_frames.items[parent] == frame + 1)
        return parent + 1;
    return map_get(&table->stacks, pair_key(parent, frame));
}

/* There is a frame, and the first is not yet defined on top of `parent`. */
static uint32_t define(struct stack_table *table, uint32_t parent, const uint32_t *frames,
                       size_t count)
{
    const uint32_t first = table->writer->part.stacks;
    const uint32_t last = writer_stack(table->writer, parent, frames, count);

    map_put_densely(&table->stacks, pair_key(parent, *frames), first);
    if (last > first)
        array_extend(&table->next_frames, (size_t)last);
    for (uint32_t stack = first; stack < last; stack++)
        table->next_frames.items[stack] = *++frames + 1;
    table->count += count;
    return last;
}

uint32_t stack_table_extend(struct stack_table *table, uint32_t parent, const uint32_t *frames,
                            size_t count)
{
    for (size_t known = 0; known < count; known++) {
        const uint32_t stack = stack_table_find(table, parent, frames[known]);

        if (stack == NONE)
            return define(table, parent, frames + known, count - known);
        parent = stack;
    }
    return parent;
}

/* A stack usually shares its outer frames with the one before, and those need no lookup. */
uint32_t stack_table_whole(struct stack_table *table, const uint32_t *frames, size_t count)
{
    stack_table_trim(table);
    array_reserve(&table->last, count);

    struct stack_level *last = table->last.items;
    const size_t comparable = (size_t)min_u64(count, table->last.count);
    size_t depth = 0;

    while (depth < comparable && last[depth].frame == frames[depth])
        depth++;

    uint32_t stack = depth > 0 ? last[depth - 1].stack : NONE;

    for (uint32_t next;
         depth < count && (next = stack_table_find(table, stack, frames[depth])) != NONE; depth++)
        last[depth] = (struct stack_level){frames[depth], stack = next};
    if (depth < count)
        stack = define(table, stack, frames + depth, count - depth);
    for (; depth < count; depth++)
        last[depth] = (struct stack_level){frames[depth], stack - (uint32_t)(count - 1 - depth)};
    table->last.count = count;
    return stack;
}

uint32_t *frames_root_first(uint32_t *frames, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        const uint32_t inner = frames[i];

        frames[i] = frames[count - 1 - i];
        frames[count - 1 - i] = inner;
    }
    return frames;
}

void stack_table_follow(const struct stack_table *table, struct stack_path *paths, size_t count)
{
    for (bool moved = true; moved;) {
        moved = false;
        for (struct stack_path *path = paths; path < paths + count; path++) {
            const uint32_t stack =
                path->count > 0 ? stack_table_find(table, path->stack, path->frames[0]) : NONE;

            if (stack == NONE)
                continue;
            *path = (struct stack_path){stack, path->frames + 1, path->count - 1};
            if (path->count > 0)
                stack_table_prefetch(table, stack, path->frames[0]);
            moved = true;
        }
    }
}

bool stack_table_trim(struct stack_table *table)
{
    if (table->count >= STACKS_KEPT)
        writer_reset_stacks(table->writer);
    if (table->resets == table->writer->part.stack_resets)
        return false;
    table->resets = table->writer->part.stack_resets;
    stack_table_free(table);
    return true;
}

void stack_table_free(struct stack_table *table)
{
    array_free(&table->next_frames);
    map_free(&table->stacks);
    array_free(&table->last);
    table->count = 0;
}
