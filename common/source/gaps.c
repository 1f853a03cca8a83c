#include "common/source/gaps.h"

const struct finding_kind FINDING_CPUS_WITHOUT_EVENTS = {
    "cpus_without_events", SEVERITY_NOTICE,
    "recordings of switches alone in which a CPU has no events",
    "no wait can be measured, since a mask may have left it out; record sched_waking too"};

void gaps_add(struct gaps *gaps, uint32_t cpu, enum gap_cause cause, uint64_t start, uint64_t end)
{
    heap_push(&gaps->coming, start, gaps->list.count);
    array_push(&gaps->list, (struct timed_gap){end, cpu, cause});
}

/* Writes an edge of the gap on top of the heap, takes it off, and returns its index. */
static size_t write_top(const struct gaps *gaps, struct heap *heap, enum gap_edge edge,
                        struct writer *writer)
{
    const size_t index = (size_t)heap_top(heap).value;
    const struct timed_gap *gap = &gaps->list.items[index];

    writer_gap(writer, &(struct gap){gap->cpu, gap->cause, .edge = edge});
    heap_pop(heap);
    return index;
}

void gaps_write_edges(struct gaps *gaps, uint64_t time, struct writer *writer)
{
    while (!heap_is_empty(&gaps->coming) && heap_top(&gaps->coming).key < time) {
        const size_t index = write_top(gaps, &gaps->coming, GAP_BEGINS, writer);

        heap_push(&gaps->open, gaps->list.items[index].end, index);
    }
    while (!heap_is_empty(&gaps->open) && heap_top(&gaps->open).key <= time)
        write_top(gaps, &gaps->open, GAP_ENDS, writer);
    if (heap_is_empty(&gaps->coming) && heap_is_empty(&gaps->open))
        gaps->list.count = 0;
}

void gaps_free(struct gaps *gaps)
{
    heap_free(&gaps->coming);
    heap_free(&gaps->open);
    array_free(&gaps->list);
}
