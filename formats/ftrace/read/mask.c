#include "formats/ftrace/read/mask.h"

#include "common/source/gaps.h"
#include "formats/ftrace/dat.h"

static const struct finding_kind MASK_FOUND = {
    "cpu_masks", SEVERITY_NOTICE, "recordings that leave out a CPU that was in use",
    "no wait can be measured, since a task may have run there; record without a CPU mask (-M)"};
static const struct finding_kind MASK_FOUND_LATE = {
    "late_cpu_masks", SEVERITY_DAMAGE,
    "recordings that turn out to leave out a CPU that was in use",
    "earlier waits may be too long, and no later one can be measured; record without a CPU mask "
    "(-M)"};

struct cpu_mask cpu_mask_of(uint32_t cpu_count)
{
    const uint32_t count = (uint32_t)min_u64(cpu_count, DAT_CPU_COUNT_MAX);

    return (struct cpu_mask){count > 0, .cpu_count = count,
                             .has_data = allocate(count, sizeof(bool))};
}

void cpu_mask_note_data(struct cpu_mask *mask, uint32_t cpu)
{
    if (cpu >= mask->cpu_count)
        return;
    mask->has_data[cpu] = true;
    while (mask->cpu < mask->cpu_count && mask->has_data[mask->cpu])
        mask->cpu++;
    mask->is_possible = mask->cpu < mask->cpu_count;
}

static ALWAYS_INLINE struct task_moves *moves_of(struct cpu_mask *mask, uint64_t tid)
{
    const uint32_t place = map_find_or_add(&mask->places, tid, mask->tasks.count);

    if (place == mask->tasks.count)
        array_push(&mask->tasks,
                   (struct task_moves){.first_arrival = UINT64_MAX, .first_sent = UINT64_MAX});
    return &mask->tasks.items[place];
}

/* A task's last CPU is not evidence alone: that CPU may have gone offline before the recording. */
static void check_moves(struct cpu_mask *mask, const struct task_moves *moves, uint64_t tid,
                        uint64_t time)
{
    if (moves->last_arrival > moves->first_sent || moves->last_returned > moves->first_arrival) {
        mask->is_found = true;
        mask->cpu = moves->cpu;
        mask->tid = tid;
        mask->time = time;
    }
}

static ALWAYS_INLINE bool lacks_data(const struct cpu_mask *mask, uint64_t cpu)
{
    return cpu < mask->cpu_count && !mask->has_data[cpu];
}

void cpu_mask_note_arrival(struct cpu_mask *mask, uint64_t tid, uint64_t time)
{
    mask->has_switches = true;
    if (tid == 0)
        return;

    struct task_moves *moves = moves_of(mask, tid);

    moves->first_arrival = min_u64(moves->first_arrival, time);
    moves->last_arrival = max_u64(moves->last_arrival, time);
    check_moves(mask, moves, tid, time);
}

void cpu_mask_note_next_cpu(struct cpu_mask *mask, uint64_t tid, uint64_t cpu, uint64_t time)
{
    mask->has_moves = true;
    if (!lacks_data(mask, cpu))
        return;

    struct task_moves *moves = moves_of(mask, tid);

    moves->first_sent = min_u64(moves->first_sent, time);
    moves->cpu = (uint32_t)cpu;
    check_moves(mask, moves, tid, time);
}

void cpu_mask_note_last_cpu(struct cpu_mask *mask, uint64_t tid, uint64_t cpu, uint64_t time)
{
    mask->has_moves = true;
    if (!lacks_data(mask, cpu))
        return;

    struct task_moves *moves = moves_of(mask, tid);

    moves->last_returned = max_u64(moves->last_returned, time);
    moves->cpu = (uint32_t)cpu;
    check_moves(mask, moves, tid, time);
}

bool cpu_mask_must_be_assumed(const struct cpu_mask *mask)
{
    return mask->is_found || (mask->is_possible && mask->has_switches && !mask->has_moves);
}

void cpu_mask_report(const struct cpu_mask *mask, struct writer *writer)
{
    writer_gap(writer, &(struct gap){mask->cpu, GAP_NOT_RECORDED, .edge = GAP_BEGINS});
    if (mask->is_found)
        findings_add(&writer->findings, writer->part.has_data ? &MASK_FOUND_LATE : &MASK_FOUND, 1,
                     "CPU %" PRIu32 " ran task %" PRIu64 ", as is seen at %" PRIu64 " ns",
                     mask->cpu, mask->tid, mask->time);
    else
        findings_add(&writer->findings, &FINDING_CPUS_WITHOUT_EVENTS, 1, "CPU %" PRIu32, mask->cpu);
}

void cpu_mask_free(struct cpu_mask *mask)
{
    free(mask->has_data);
    map_free(&mask->places);
    array_free(&mask->tasks);
    *mask = (struct cpu_mask){0};
}
