#include "formats/perf/live/ring.h"

enum {
    /* With less room than this, a record with a deep call chain does not fit. */
    NEARLY_FULL = 1200,
};

void ring_drain(struct ring *ring, struct perf_session *session)
{
    const uint32_t head = perf_ring_head(&ring->buffer);
    uint32_t tail = perf_ring_tail(&ring->buffer);

    if (tail == head)
        return;
    ring->was_full = ring->buffer.size - (head - tail) < NEARLY_FULL;
    while (tail != head) {
        const struct span record = perf_ring_record(&ring->buffer, tail, head);

        if (record.length == 0) {
            findings_add(&session->writer->findings, &FINDING_GARBLED_RECORDS, 1,
                         "first in the buffer of %s %" PRIu32, ring->cpu == NONE ? "thread" : "CPU",
                         ring->cpu == NONE ? (uint32_t)ring->thread : ring->cpu);
            break;
        }
        perf_session_take(session, record, tail);
        tail += (uint32_t)record.length;
    }
    perf_ring_set_tail(&ring->buffer, head);
}
