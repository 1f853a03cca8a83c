/* The path as a chain of systemd's units, by their ordering alone. A zeroed struct has no units. */
#ifndef UBT_PATH_CHAIN_H
#define UBT_PATH_CHAIN_H

#include "common/schedule/units.h"
#include "common/stream/writer.h"
#include "tools/ubt-path/request.h"

struct chain_phase {
    struct span name;
    uint64_t start, end;
    uint8_t bound;
    bool failed;
};

struct chain {
    struct units units;
    bool has_boot;
    struct chain_phase boot;
    ARRAY(struct chain_phase) phases; /* of the boot, before its root file system's units */
    uint32_t boot_thread;             /* plus one, while the main call is open */
};

/* Give it every run of calls. Returns whether the run was one of units. */
bool chain_take_calls(struct chain *chain, const struct trace *trace, const struct call_run *run);
/*
 * Writes the chain to the writer's part, which has no calls or start yet. Fails if the units have
 * no ordering, or the goal is not among them.
 */
void chain_write(struct chain *chain, struct path_request *request, struct writer *writer);
/* Leaves an empty struct, for the next part. */
void chain_free(struct chain *chain);

#endif
