/*
 * The names of kernel functions. Perfetto hides their addresses: an event has an index, which is
 * defined in the interned data of its sequence. A zeroed struct has none.
 */
#ifndef UBT_PERFETTO_READ_KERNEL_SYMBOLS_H
#define UBT_PERFETTO_READ_KERNEL_SYMBOLS_H

#include "common/base/names.h"
#include "formats/perfetto/read/store.h"

struct kernel_symbols {
    struct names names;
    struct map ids; /* by scope and index */
};

/*
 * Takes an InternedData. A scope is a number for one sequence, until it is cleared or loses
 * packets. False if the data is malformed.
 */
bool kernel_symbols_add(struct kernel_symbols *symbols, uint32_t scope, struct read_cache *cache,
                        struct store_range interned);
/* Empty if unknown. */
struct span kernel_symbols_name(const struct kernel_symbols *symbols, uint32_t scope,
                                uint64_t index);
void kernel_symbols_free(struct kernel_symbols *symbols);

#endif
