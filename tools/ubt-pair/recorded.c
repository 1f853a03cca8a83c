#include "tools/ubt-pair/recorded.h"

#include "tools/ubt-pair/rules.h"

/* In the system `syscalls`, each call has events of its own. */
static uint64_t kind_of_end(const struct started_call *call)
{
    return call->pair == PAIR_SYSCALL ? call->key : call->pair;
}

static uint32_t evidence_of(const struct recorded_edges *recorded, uint64_t kind)
{
    const uint32_t evidence = map_get(&recorded->ends, kind);

    return evidence == NONE ? 0 : evidence;
}

void recorded_note_end(struct recorded_edges *recorded, const struct started_call *call,
                       enum end_evidence evidence)
{
    const uint64_t kind = kind_of_end(call);
    const uint32_t known = evidence_of(recorded, kind);

    if (known & evidence)
        return;
    map_put(&recorded->ends, kind, known | evidence);
    map_put(&recorded->ends, call->pair, evidence_of(recorded, call->pair) | evidence);
}

bool recorded_has_end_type(const struct recorded_edges *recorded, const struct started_call *call)
{
    return call->pair == PAIR_MARKER || (evidence_of(recorded, kind_of_end(call)) & END_DEFINED);
}

/* If a system call has shown neither an end nor a missing end, the other system calls decide. */
bool recorded_may_end(const struct recorded_edges *recorded, const struct started_call *call)
{
    const uint32_t own = evidence_of(recorded, kind_of_end(call));
    const uint32_t evidence =
        own & (END_SEEN | END_MISSED) ? own : evidence_of(recorded, call->pair);

    return call->pair == PAIR_MARKER || (evidence & END_SEEN) || !(evidence & END_MISSED);
}

void recorded_note_start(struct recorded_edges *recorded, uint32_t pair, uint64_t time)
{
    array_extend(&recorded->first_starts, (size_t)pair + 1);
    if (recorded->first_starts.items[pair] == 0)
        recorded->first_starts.items[pair] = time + 1;
}

uint64_t recorded_first_start(const struct recorded_edges *recorded, uint32_t pair)
{
    return pair < recorded->first_starts.count && recorded->first_starts.items[pair] > 0
               ? recorded->first_starts.items[pair] - 1
               : TIME_MAX;
}

void recorded_free(struct recorded_edges *recorded)
{
    map_free(&recorded->ends);
    array_free(&recorded->first_starts);
}
