/*
 * Detects whether a CPU mask excluded a CPU from a recording. The file does not say: such a CPU has
 * no data, like one that is idle or offline. The evidence is a task that migrates between it and a
 * recorded CPU. Switch events do not show migrations, so with only those a mask cannot be ruled
 * out.
 */
#ifndef UBT_FTRACE_READ_MASK_H
#define UBT_FTRACE_READ_MASK_H

#include "common/stream/writer.h"

/* When a task moved. Until one is seen, a first_ time is UINT64_MAX and a last_ time is 0. */
struct task_moves {
    uint64_t first_arrival, last_arrival; /* on a CPU with data */
    uint64_t first_sent;                  /* to a CPU without data */
    uint64_t last_returned;               /* from a CPU without data */
    uint32_t cpu;                         /* the CPU without data */
};

struct cpu_mask {
    bool is_possible; /* some CPU has no data */
    bool is_found;
    bool has_switches, has_moves;
    uint32_t cpu;       /* one without data; if found, one that the mask left out */
    uint64_t tid, time; /* if found, the move that showed it */
    uint32_t cpu_count;
    bool *has_data;    /* by CPU */
    struct map places; /* of the tasks, by tid */
    ARRAY(struct task_moves) tasks;
};

/* `cpu_count` is the machine's. No CPU has data yet. */
struct cpu_mask cpu_mask_of(uint32_t cpu_count);
/* Before any event is noted. A CPU whose data is known to be missing counts too. */
void cpu_mask_note_data(struct cpu_mask *mask, uint32_t cpu);
/* Events may be noted in any order, and more than once. */
void cpu_mask_note_arrival(struct cpu_mask *mask, uint64_t tid, uint64_t time);
void cpu_mask_note_next_cpu(struct cpu_mask *mask, uint64_t tid, uint64_t cpu, uint64_t time);
void cpu_mask_note_last_cpu(struct cpu_mask *mask, uint64_t tid, uint64_t cpu, uint64_t time);
/* Whether the events so far show a mask, or are switches alone while some CPU has no data. */
bool cpu_mask_must_be_assumed(const struct cpu_mask *mask);
/* Begins the gap of the CPU without data, and counts the finding. */
void cpu_mask_report(const struct cpu_mask *mask, struct writer *writer);
/* Leaves it zeroed. */
void cpu_mask_free(struct cpu_mask *mask);

#endif
