/*
 * The open perf events of a recording, and their rings. On each online CPU, every followed thread
 * has a tracker, which reports mappings and names; the first owns the ring that all events share.
 *
 * Probes that are not defined through tracefs are the exception. Each of their descriptors is a
 * separate probe, so a hit during which its thread changes CPU could count twice or not at all.
 * For them, each thread has one descriptor for all CPUs, and a ring of its own.
 */
#ifndef UBT_RECORD_ATTACHMENT_H
#define UBT_RECORD_ATTACHMENT_H

#include <poll.h>
#include <signal.h>

#include "formats/perf/live/ring.h"
#include "formats/perf/live/running.h"
#include "tools/ubt-record/sources.h"

struct opened_event {
    int fd;
    bool is_tracker;
    bool starts_at_exec;
};

struct attachment {
    const struct record_options *options;
    struct perf_session *session;
    struct running_tasks threads; /* followed */
    bool is_system_wide;          /* at least one source is */
    bool needs_holders;           /* see uprobe_holders.h */
    ARRAY(struct ring) rings;
    size_t ring_size;
    struct perf_attr tracker;
    struct opened_event *events; /* never moves, for attachment_close() */
    volatile sig_atomic_t event_count;
    ARRAY(struct pollfd) polled; /* readable when a ring is filling */
};

/* Opens the trackers, stopped, and maps the rings. The caller keeps `options` and `session`. */
void attachment_open(struct attachment *attachment, const struct record_options *options,
                     const struct event_sources *sources, struct perf_session *session);
/* Opens a source, stopped, wherever it is wanted. Returns its index among the session's events. */
uint32_t attachment_add(struct attachment *attachment, const struct event_source *source);
/* Starts either the trackers or the other events. Those that wait for an exec start themselves. */
void attachment_start(struct attachment *attachment, bool trackers);
void attachment_stop(struct attachment *attachment);
/* How many records did not fit in the rings; before Linux 6.0, only how many rings ended full. */
uint64_t attachment_losses(const struct attachment *attachment, bool *is_exact);
/* Safe in a signal handler. */
void attachment_close(struct attachment *attachment);
void attachment_free(struct attachment *attachment);

#endif
