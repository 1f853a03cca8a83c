/*
 * Turns call chains into stacks. Set `map`, `big_endian` and the table's writer in a zeroed struct.
 */
#ifndef UBT_PERF_SESSION_CHAINS_H
#define UBT_PERF_SESSION_CHAINS_H

#include "common/source/stack_table.h"
#include "formats/perf/session/file_symbols.h"
#include "formats/perf/session/memory_map.h"
#include "formats/perf/session/sample.h"

enum {
    CHAINS_BATCH = 32
};

/* User stacks that the kernel sent after their samples. */
struct deferred_chains {
    struct map places; /* by cookie */
    ARRAY(struct span) chains;
    struct pool pool;
    uint64_t last_time;
};

struct chains {
    struct memory_map *map;
    bool big_endian;
    struct stack_table table;
    struct file_symbols symbols; /* for the reader of a file to fill */
    struct map callers;          /* stacks plus one, by the hash of a chain without its leaf */
    struct pool joined;          /* the completed chains of this batch */
    ARRAY(uint32_t) frames;
    struct deferred_chains deferred[2]; /* the newer, and the older */
};

/* Keeps a user stack that was sent at `time`. Those from before `released` may be dropped. */
void chains_add_deferred(struct chains *chains, uint64_t cookie, struct span chain, uint64_t time,
                         uint64_t released);
/*
 * If the sample's chain ends in a cookie, puts the user stack in its place. False if that has not
 * come; the chain then ends with the kernel's part.
 */
bool chains_complete(struct chains *chains, struct perf_sample *sample);
/*
 * Finds the stacks of up to CHAINS_BATCH samples: NONE for one with neither a chain nor an address.
 * The stacks are valid until the next call.
 */
void chains_find_stacks(struct chains *chains, const struct perf_sample *samples, size_t count,
                        uint32_t *stacks);
/* Gives up to `most` addresses of the chain's part in user code, leaf first. Returns how many. */
size_t chains_user_addresses(const struct chains *chains, const struct perf_sample *sample,
                             uint64_t *addresses, size_t most);
/*
 * For a live sample with a stack copy: keeps the chain's part in user code only if it may lead to
 * callers that the copy lacks, because the copy is full or Go's runtime may have changed stacks.
 * Without frame pointers a chain goes on with arbitrary words, so it is cut where it leaves code.
 */
void chains_trim_for_copy(const struct chains *chains, struct perf_sample *sample);
/* Frees the chains from chains_complete(). */
void chains_end_batch(struct chains *chains);
void chains_free(struct chains *chains);

#endif
