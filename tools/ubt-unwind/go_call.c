#include "tools/ubt-unwind/go_call.h"

enum {
    SEARCHED_FUNCTION_MAX = 64 << 10
};

/* The return address of the only direct call of `callee` in the Go function at `start`, or 0. */
static uint64_t only_go_call(struct program *program, uint64_t start, uint64_t callee)
{
    struct go_function function;
    uint64_t found = 0;

    if (!binary_go_function_at(program->owner->files, program->binary, start, &function) ||
        function.symbol.address != start || function.symbol.size > SEARCHED_FUNCTION_MAX)
        return 0;
    for (uint64_t end = 1; end <= function.symbol.size; end++) {
        if (program_call_before(program, start + end).target != callee)
            continue;
        if (found != 0)
            return 0;
        found = start + end;
    }
    return found;
}

struct location *go_call_between(struct locations *locations, const struct location *outer,
                                 const struct location *inner)
{
    if (outer->module != inner->module || outer->callee == 0 || inner->function == 0)
        return NULL;

    struct program *program = locations->modules.items[outer->module + 1].program;
    const uint64_t key =
        hash_mix(hash_mix(hash_mix(outer->module) + outer->callee) + inner->function);
    uint32_t distance = map_get(&locations->go_calls, key);

    if (distance == NONE) {
        const uint64_t found = only_go_call(program, outer->callee, inner->function);

        distance = found != 0 ? (uint32_t)(found - outer->callee) : 0;
        map_put(&locations->go_calls, key, distance);
    }
    if (distance == 0)
        return NULL;
    return locations_find(locations, program->binary->identity.machine, outer->module,
                          outer->offset - outer->address + outer->callee + distance, true);
}
