/* A track for each CPU, with a slice for each run of a task, under a process of their own. */
#ifndef UBT_CHROME_WRITE_CPUS_H
#define UBT_CHROME_WRITE_CPUS_H

#include "common/schedule/schedule.h"
#include "formats/chrome/write/threads.h"

/* Set the first two, and zero the rest, which is of the current part. */
struct cpu_tracks {
    struct chrome_threads *threads;
    const struct schedule *schedule;
    uint32_t process;          /* 0 until it is needed */
    ARRAY(struct slices) list; /* by the schedule's CPUs; without a file until a task has run */
};

/* Their context is a struct cpu_tracks. */
extern const struct schedule_handlers CPU_TRACK_HANDLERS;

/* The file's id for their process. */
uint32_t cpu_tracks_process(struct cpu_tracks *cpus);
/* Writes their names, and releases them. */
void cpu_tracks_end_part(struct cpu_tracks *cpus);

#endif
