/* The buffer in which the kernel leaves the perf records of one CPU, or of one thread. */
#ifndef UBT_PERF_LIVE_RING_H
#define UBT_PERF_LIVE_RING_H

#include <sys/types.h>

#include "formats/linux/perf_ring.h"
#include "formats/perf/session/session.h"

struct ring {
    uint32_t cpu; /* NONE if it is a thread's */
    pid_t thread;
    int fd; /* of the event that owns it; the caller's */
    struct perf_ring buffer;
    bool was_full; /* the last time that it had records */
};

/* Gives the session every record that is there. */
void ring_drain(struct ring *ring, struct perf_session *session);

#endif
