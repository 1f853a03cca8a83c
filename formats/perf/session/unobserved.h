/*
 * Works out when a recording's CPUs were not observed, from the records in the order of the file.
 * A zeroed struct has seen none.
 */
#ifndef UBT_PERF_SESSION_UNOBSERVED_H
#define UBT_PERF_SESSION_UNOBSERVED_H

#include "common/source/gaps.h"
#include "formats/perf/session/events.h"

/* The times of a CPU's earliest and latest tracepoint or switch. */
struct perf_cpu_state {
    uint32_t number;
    uint64_t first;
    uint64_t last;
};

struct unobserved {
    struct gaps gaps;
    struct map places;
    ARRAY(struct perf_cpu_state) cpus;

    /* For the reader of a file to set. */
    uint32_t online_cpus; /* 0 if unknown */
    bool per_thread;      /* a buffer follows a thread to every CPU */

    uint64_t reported_losses; /* records, by the kernel's reports */
    uint64_t total_losses;    /* by the totals that perf adds at the end */
    bool has_checked_cpus;    /* unobserved_check_cpus() has run */
    bool is_finished;         /* every gap has been added */

    uint64_t reached;      /* every CPU has a record this late */
    uint64_t target;       /* the next value of `reached` */
    size_t cpus_at_target; /* how many of `cpus`, from the first, have a record as late as that */
};

/* A tracepoint or a switch. */
void unobserved_note_record(struct unobserved *unobserved, uint32_t cpu, uint64_t time);
/* The kernel's report of a loss, in a buffer of `event`. */
void unobserved_note_loss(struct unobserved *unobserved, const struct perf_event *event,
                          uint32_t cpu, uint64_t time, uint64_t count);

/*
 * Whether the header shows that gaps depend on where each CPU's records start. Here and below,
 * `switches` is the event that records context switches.
 */
bool unobserved_needs_all_records(const struct unobserved *unobserved,
                                  const struct perf_event *switches);
/* Whether every online CPU has a record as late as `time`, so that no gap can begin earlier. */
bool unobserved_all_cpus_reach(const struct unobserved *unobserved, uint64_t time);
/* Adds a gap if only some CPUs were recorded. It acts once; the next two also call it. */
void unobserved_check_cpus(struct unobserved *unobserved, const struct perf_event *switches);
/*
 * For input that cannot be read ahead: a time, at most `limit`, before which no gap can begin any
 * more. A CPU that has been quiet since may be losing records.
 */
uint64_t unobserved_known_until(struct unobserved *unobserved, const struct perf_event *switches,
                                uint64_t limit);
/*
 * Adds the remaining gaps, when every record has been noted. The file has all records up to
 * `whole_until`, which is TIME_MAX unless it is cut.
 */
void unobserved_finish(struct unobserved *unobserved, const struct perf_event *switches,
                       uint64_t whole_until);
void unobserved_free(struct unobserved *unobserved);

#endif
