/* The buffer in which the kernel leaves the perf records of one CPU, or of one thread. */
#ifndef UBT_RECORD_RING_H
#define UBT_RECORD_RING_H

#include <sys/types.h>

#include "formats/perf/session/session.h"

struct ring {
    uint32_t cpu; /* NONE if it is a thread's */
    pid_t thread;
    int fd;        /* of the event that owns it; the caller's */
    uint8_t *page; /* the control page, which the data follows; NULL until it is mapped */
    size_t size;   /* of the data */
    bool was_full; /* the last time that it had records */
    struct output joined;
};

/* `size` is a power of two, and at least a page. False, with errno set, if it cannot be had. */
bool ring_map(struct ring *ring, int fd, size_t size);
/* Gives the session every record that is there. */
void ring_drain(struct ring *ring, struct perf_session *session);
/* Leaves a ring that can be mapped again. */
void ring_unmap(struct ring *ring);

#endif
