#include "formats/perf/session/chains.h"

enum {
    WORD = 8,
    CALLERS_MAX = 500000,
};

/* A call chain, taken apart. */
struct split_chain {
    const struct process *process;
    struct span callers;
    uint64_t key; /* of the callers */
    uint64_t leaf;
    uint32_t mode; /* of the leaf */
};

static uint64_t word_at(const struct chains *chains, struct span chain, size_t index)
{
    return load_u64((const uint8_t *)chain.data + index * WORD, chains->big_endian);
}

static void free_deferred(struct deferred_chains *deferred)
{
    map_free(&deferred->places);
    array_free(&deferred->chains);
    pool_free(&deferred->pool);
}

void chains_add_deferred(struct chains *chains, uint64_t cookie, struct span chain, uint64_t time,
                         uint64_t released)
{
    struct deferred_chains *newer = &chains->deferred[0];

    if (chains->deferred[1].last_time < released) {
        free_deferred(&chains->deferred[1]);
        chains->deferred[1] = *newer;
        *newer = (struct deferred_chains){0};
    }
    map_put(&newer->places, cookie, (uint32_t)newer->chains.count);
    array_push(&newer->chains, pool_copy(&newer->pool, chain));
    newer->last_time = max_u64(newer->last_time, time);
}

static struct span join(struct chains *chains, struct span kernel, struct span user)
{
    const size_t length = kernel.length + WORD + user.length;
    uint8_t *chain = pool_allocate(&chains->joined, length);

    memcpy(chain, kernel.data, kernel.length);
    store_u64(chain + kernel.length, CONTEXT_USER, chains->big_endian);
    memcpy(chain + kernel.length + WORD, user.data, user.length);
    return span_of_bytes(chain, length);
}

bool chains_complete(struct chains *chains, struct perf_sample *sample)
{
    const size_t count = sample->chain.length / WORD;

    if (count < 2 || LIKELY(word_at(chains, sample->chain, count - 2) != CONTEXT_USER_DEFERRED))
        return true;

    const uint64_t cookie = word_at(chains, sample->chain, count - 1);

    sample->chain.length -= (size_t)2 * WORD;
    for (size_t i = 0; i < COUNT_OF(chains->deferred); i++) {
        const uint32_t place = map_get(&chains->deferred[i].places, cookie);

        if (place != NONE) {
            sample->chain = join(chains, sample->chain, chains->deferred[i].chains.items[place]);
            return true;
        }
    }
    return false;
}

/* Names a new frame, if the recording has a symbol for it. */
static ALWAYS_INLINE uint32_t frame_of(struct chains *chains, const struct process *process,
                                       uint32_t mode, uint64_t address, bool is_return)
{
    if (LIKELY(chains->symbols.files.count == 0))
        return memory_map_frame(chains->map, process, mode, address, is_return);

    const uint32_t known = chains->map->writer->part.frames;
    const uint32_t frame = memory_map_frame(chains->map, process, mode, address, is_return);

    if (frame >= known)
        file_symbols_name(&chains->symbols, chains->map, process, mode, address, is_return, frame);
    return frame;
}

static uint32_t mode_after(uint64_t marker)
{
    if (marker == CONTEXT_KERNEL)
        return MISC_KERNEL;
    return marker == CONTEXT_USER ? MISC_USER : MISC_OTHER;
}

/*
 * Puts the frames of the callers just before `end`. The first address after a marker is where that
 * side was interrupted, not a return address.
 */
static struct stack_path resolve_callers(struct chains *chains, const struct split_chain *chain,
                                         uint32_t *end)
{
    uint32_t *first = end;
    uint32_t mode = chain->mode;
    bool is_return = true;

    for (size_t i = 0; i < chain->callers.length / WORD; i++) {
        const uint64_t word = word_at(chains, chain->callers, i);

        if (word >= CONTEXT_FIRST)
            mode = mode_after(word);
        else
            *--first = frame_of(chains, chain->process, mode, word, is_return);
        is_return = word < CONTEXT_FIRST;
    }
    return (struct stack_path){NONE, first, (size_t)(end - first)};
}

/*
 * Most chains repeat, apart from their leaves. They are matched by hash alone, since comparing
 * them would cost more than everything else. The hash is seeded, so with CALLERS_MAX chains the
 * odds that a new one is mistaken for a known one are 1 in 2^45.
 */
static uint64_t key_of(const struct chains *chains, const struct split_chain *chain)
{
    const uint64_t version = chain->mode + (MISC_MODE_MASK + 1) * chain->process->version;

    return hash_bytes(chain->callers) + hash_mix(hash_mix(version) + chains->map->kernel_changes);
}

/* The chain after its leading markers, which set `mode`. */
static struct span skip_markers(const struct chains *chains, struct span chain, uint32_t *mode)
{
    for (; chain.length > 0 && word_at(chains, chain, 0) >= CONTEXT_FIRST;
         chain = span_after(chain, WORD))
        *mode = mode_after(word_at(chains, chain, 0));
    return chain;
}

/* The chain from its marker of user code on; empty if it has none. */
static struct span user_part(const struct chains *chains, struct span chain)
{
    while (chain.length > 0 && word_at(chains, chain, 0) != CONTEXT_USER)
        chain = span_after(chain, WORD);
    return chain;
}

/*
 * The callers of an IP that is not the chain's first address, which is in `mode`. A precise event
 * has its IP from the processor, and its chain from an interrupt some instructions later. With
 * --user-callchains, a sample in the kernel has only the user's part.
 */
static struct span callers_of_ip(const struct chains *chains, const struct perf_sample *sample,
                                 uint32_t mode)
{
    struct span chain = sample->chain;

    if (sample->mode == MISC_USER && mode != MISC_USER)
        chain = user_part(chains, chain);
    else if (sample->mode != mode)
        return chain;
    chain = skip_markers(chains, chain, &mode);
    return span_after(chain, chain.length > 0 ? WORD : 0);
}

/* False if the sample has no leaf. */
static bool split(const struct chains *chains, const struct perf_sample *sample,
                  struct split_chain *chain)
{
    uint32_t mode = sample->mode;
    const struct span rest = skip_markers(chains, sample->chain, &mode);

    *chain = (struct split_chain){memory_map_process(chains->map, sample->pid), .leaf = sample->ip,
                                  .mode = sample->mode};
    if (rest.length == 0)
        return sample->has_ip;
    if (LIKELY(!sample->has_ip || sample->ip == word_at(chains, rest, 0))) {
        chain->mode = mode;
        chain->leaf = word_at(chains, rest, 0);
        chain->callers = span_after(rest, WORD);
    } else {
        chain->callers = callers_of_ip(chains, sample, mode);
    }
    chain->key = key_of(chains, chain);
    return true;
}

size_t chains_user_addresses(const struct chains *chains, const struct perf_sample *sample,
                             uint64_t *addresses, size_t most)
{
    const struct span user = user_part(chains, sample->chain);
    size_t count = 0;

    for (; count < most && count + 1 < user.length / WORD; count++)
        addresses[count] = word_at(chains, user, count + 1);
    return count;
}

void chains_trim_for_copy(const struct chains *chains, struct perf_sample *sample)
{
    const struct span user = user_part(chains, sample->chain);
    const struct process *process = memory_map_process(chains->map, sample->pid);
    bool is_wanted = sample->is_stack_full;
    bool follows_go = false;
    size_t kept = 0;

    for (size_t i = 1; i < user.length / WORD; i++) {
        const uint64_t address = word_at(chains, user, i);

        /* Where C calls Go, one word that is no address may come between two that are. */
        if (space_find(process->space, address))
            kept = i + 1;
        else if (!follows_go)
            break;
        follows_go = memory_map_is_go(chains->map, process, address);
        is_wanted |= follows_go;
    }
    sample->chain.length -= user.length - (is_wanted ? kept * WORD : 0);
}

static void find_callers(struct chains *chains, const struct split_chain *parts, size_t count,
                         uint32_t *stacks)
{
    struct stack_path paths[CHAINS_BATCH];
    size_t owners[CHAINS_BATCH];
    size_t unknown = 0;
    size_t words = 1;

    for (size_t i = 0; i < count; i++)
        words += parts[i].callers.length / WORD;
    array_reserve(&chains->frames, words);
    for (size_t i = 0; i < count; i++) {
        const uint32_t known =
            parts[i].callers.length > 0 ? map_get(&chains->callers, parts[i].key) : 0;

        stacks[i] = known - 1;
        if (known == NONE) {
            paths[unknown] = resolve_callers(chains, &parts[i], chains->frames.items + words);
            words -= paths[unknown].count;
            owners[unknown++] = i;
        }
    }
    stack_table_follow(&chains->table, paths, unknown);
    for (size_t i = 0; i < unknown; i++) {
        stacks[owners[i]] =
            stack_table_extend(&chains->table, paths[i].stack, paths[i].frames, paths[i].count);
        map_put(&chains->callers, parts[owners[i]].key, stacks[owners[i]] + 1);
    }
}

/* Both tables outgrow the processor's cache, so each step is taken for all the samples in turn. */
void chains_find_stacks(struct chains *chains, const struct perf_sample *samples, size_t count,
                        uint32_t *stacks)
{
    struct split_chain parts[CHAINS_BATCH];
    bool has_leaf[CHAINS_BATCH];
    uint32_t leaves[CHAINS_BATCH];

    if (stack_table_trim(&chains->table) || chains->callers.count >= CALLERS_MAX)
        map_free(&chains->callers);
    for (size_t i = 0; i < count; i++) {
        has_leaf[i] = split(chains, &samples[i], &parts[i]);
        map_prefetch(&chains->callers, parts[i].key);
    }
    find_callers(chains, parts, count, stacks);
    for (size_t i = 0; i < count; i++) {
        leaves[i] = has_leaf[i]
                        ? frame_of(chains, parts[i].process, parts[i].mode, parts[i].leaf, false)
                        : NONE;
        stack_table_prefetch(&chains->table, stacks[i], leaves[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (has_leaf[i])
            stacks[i] = stack_table_extend(&chains->table, stacks[i], &leaves[i], 1);
}

void chains_end_batch(struct chains *chains)
{
    pool_free(&chains->joined);
}

void chains_free(struct chains *chains)
{
    stack_table_free(&chains->table);
    file_symbols_free(&chains->symbols);
    map_free(&chains->callers);
    pool_free(&chains->joined);
    array_free(&chains->frames);
    free_deferred(&chains->deferred[0]);
    free_deferred(&chains->deferred[1]);
}
