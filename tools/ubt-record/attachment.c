#include "tools/ubt-record/attachment.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "formats/perf/live/tracker.h"
#include "tools/ubt-record/open_error.h"
#include "tools/ubt-record/probe_events.h"
#include "tools/ubt-record/uprobe_holders.h"

enum {
    /* What kernel.perf_event_mlock_kb allows any user by default. */
    SAMPLING_RING_SIZE = 512 << 10,
    /* Probes and tracepoints come in bursts. */
    TRACING_RING_SIZE = 4 << 20,
    TRACING_RINGS_TOTAL = 64 << 20,
    /* So that a ring holds a quarter of a second of the largest stack copies, at 1 kHz. */
    COPYING_RING_SIZE = 16 << 20,
    COPIES_IN_RING_LEAST = 32, /* for each kHz */
    KILOHERTZ = 1000,
    LEAST_RING_SIZE = 64 << 10,
    WAKE_MAX = 256 << 10,
};

/* False if the kernel is too old for it; see uprobe_holders.h. */
static bool forbid_swaps(struct perf_attr *tracker, uint32_t cpu)
{
    struct perf_attr trial = *tracker;

    trial.flags |= ATTR_INHERIT;
    trial.sample_type |= HAS_READ;
    if (perf_call_try(trial, 0, cpu) != 0)
        return false;
    tracker->sample_type = trial.sample_type;
    return true;
}

/* Halves `size`, down to `least`, until `count` rings fit in TRACING_RINGS_TOTAL. */
static size_t shrink_to_share(size_t size, size_t least, size_t count)
{
    while (size > least && size > TRACING_RINGS_TOTAL / count)
        size /= 2;
    return size;
}

static size_t choose_ring_size(const struct attachment *attachment,
                               const struct event_sources *sources)
{
    const size_t wanted = attachment->options->ring_size;
    size_t size = (size_t)sysconf(_SC_PAGESIZE);
    bool traces = false;

    if (wanted > 0) {
        while (size < wanted)
            size *= 2;
        return size;
    }
    for (size_t i = 0; i < sources->list.count; i++)
        traces |= !(sources->list.items[i].attr.flags & ATTR_FREQUENCY);
    if (attachment->options->stack_bytes > 0)
        return shrink_to_share(COPYING_RING_SIZE, TRACING_RING_SIZE / 2, attachment->rings.count);
    return shrink_to_share(traces ? TRACING_RING_SIZE : SAMPLING_RING_SIZE, SAMPLING_RING_SIZE,
                           attachment->rings.count);
}

/* A thread's ring may be smaller than a CPU's, since there may be many more threads. */
static size_t size_for(const struct attachment *attachment, const struct ring *ring)
{
    if (ring->cpu != NONE || attachment->options->ring_size > 0)
        return attachment->ring_size;
    return shrink_to_share(attachment->ring_size, LEAST_RING_SIZE, attachment->threads.ids.count);
}

static bool needs_thread_rings(const struct event_source *source)
{
    return source->skips_new_tasks && !source->is_system_wide;
}

/* The tasks for which an event that writes to this ring is opened. Returns how many. */
static size_t tasks_of(const struct attachment *attachment, const struct ring *ring,
                       bool is_system_wide, const pid_t **tasks)
{
    static const pid_t every_task = EVERY_TASK;

    if (ring->cpu != NONE && !is_system_wide) {
        *tasks = attachment->threads.ids.items;
        return attachment->threads.ids.count;
    }
    *tasks = ring->cpu == NONE ? &ring->thread : &every_task;
    return 1;
}

static void allow_many_descriptors(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static _Noreturn void refuse(const struct attachment *attachment, const struct event_source *source,
                             pid_t task, int error)
{
    const bool is_denied = error == EACCES || error == EPERM;
    const int level = source->attr.sample_type & HAS_RAW ? -1 : task == EVERY_TASK ? 0 : 2;

    if (source->probe && is_denied)
        fail("%s: no permission; probes take root or CAP_PERFMON (uprobes, CAP_SYS_ADMIN)",
             source->probe->text);
    if (source->probe && error != EMFILE)
        probe_refuse(source->probe, error);
    if (source->name)
        fail("cannot record %s: %s", source->name, open_error_explain(error, level));
    if (task == EVERY_TASK)
        fail("cannot record the whole system: %s", open_error_explain(error, level));
    fail("cannot record process %ld: %s", (long)attachment->options->pid,
         open_error_explain(error, level));
}

/*
 * A compiler's stack needs the largest copy, but each takes its full size in the ring. So the
 * default is as much as the ring can hold enough of, and less for events, which come in bursts.
 */
static uint32_t stack_bytes_of(const struct attachment *attachment, const struct perf_attr *attr,
                               const struct ring *ring)
{
    const uint64_t share = size_for(attachment, ring) / COPIES_IN_RING_LEAST /
                           (attr->period > KILOHERTZ ? attr->period / KILOHERTZ : 1);

    if (attr->user_stack == 0 || attachment->options->has_stack_bytes ||
        !(attr->flags & ATTR_FREQUENCY))
        return attr->user_stack;
    return (uint32_t)max_u64(min_u64(share / 8 * 8, STACK_COPY_MAX), attr->user_stack);
}

/* Returns -1 if the thread has ended, or the CPU has gone offline, since it was listed. */
static int open_event(struct attachment *attachment, const struct event_source *source, pid_t task,
                      const struct ring *ring)
{
    const bool starts_at_exec = task != EVERY_TASK && attachment->options->starts_at_exec;
    struct perf_attr attr = source->attr;

    attr.user_stack = stack_bytes_of(attachment, &attr, ring);
    attr.read_format = attachment->tracker.read_format;
    attr.clock = attachment->tracker.clock;
    attr.watermark = (uint32_t)min_u64(size_for(attachment, ring) / 4, WAKE_MAX);
    attr.flags |= ATTR_DISABLED | ATTR_SAMPLE_ID_ALL | ATTR_WATERMARK |
                  (attachment->tracker.flags & ATTR_USE_CLOCK) |
                  (starts_at_exec ? ATTR_ENABLE_ON_EXEC : 0) |
                  (task == EVERY_TASK || source->skips_new_tasks ? 0 : ATTR_INHERIT);

    const int fd = perf_call_open(&attr, task, ring->cpu);

    if (fd < 0 && errno == (task == EVERY_TASK ? ENODEV : ESRCH))
        return -1;
    if (fd < 0)
        refuse(attachment, source, task, errno);
    attachment->events[attachment->event_count] =
        (struct opened_event){fd, source->name == NULL, starts_at_exec};
    atomic_signal_fence(memory_order_seq_cst);
    attachment->event_count++;
    return fd;
}

static void share_ring(int fd, const struct ring *ring)
{
    if (!perf_call_share_ring(fd, ring->fd))
        fail("cannot let two events share a buffer: %s", strerror(errno));
}

/* Returns 0, or why a ring could not be mapped. */
static int open_trackers(struct attachment *attachment)
{
    const struct event_source tracker = {.attr = attachment->tracker};
    const struct event_source ring_owner = {.attr = tracker_dummy_attr(), .skips_new_tasks = true};

    for (size_t r = 0; r < attachment->rings.count; r++) {
        struct ring *ring = &attachment->rings.items[r];
        const pid_t *tasks = NULL;
        const size_t count = tasks_of(attachment, ring, attachment->is_system_wide, &tasks);

        for (size_t i = 0; i < count; i++) {
            const int fd =
                open_event(attachment, ring->cpu == NONE ? &ring_owner : &tracker, tasks[i], ring);

            if (fd < 0)
                continue;
            if (ring->buffer.page)
                share_ring(fd, ring);
            else if (perf_ring_map(&ring->buffer, fd, size_for(attachment, ring)))
                ring->fd = fd;
            else
                return errno;
            array_push(&attachment->polled, (struct pollfd){.fd = fd, .events = POLLIN});
        }
    }
    return 0;
}

static void unmap_rings(struct attachment *attachment)
{
    for (size_t i = 0; i < attachment->rings.count; i++)
        perf_ring_unmap(&attachment->rings.items[i].buffer);
}

void attachment_open(struct attachment *attachment, const struct record_options *options,
                     const struct event_sources *sources, struct perf_session *session)
{
    struct intervals online = cpus_online();
    const uint32_t first_cpu = cpus_from(&options->cpus, 0);
    bool has_thread_rings = false;

    attachment->options = options;
    attachment->session = session;
    for (size_t i = 0; i < sources->list.count; i++) {
        attachment->is_system_wide |= sources->list.items[i].is_system_wide;
        has_thread_rings |= needs_thread_rings(&sources->list.items[i]);
    }
    if (options->starts_at_exec)
        array_push(&attachment->threads.ids, options->pid);
    else if (options->pid != EVERY_TASK)
        attachment->threads = running_threads(options->pid);
    for (uint32_t cpu = cpus_from(&online, 0); cpu != NONE; cpu = cpus_from(&online, cpu + 1))
        array_push(&attachment->rings, (struct ring){.cpu = cpu});
    array_free(&online.list);
    attachment->events =
        allocate((attachment->threads.ids.count + 1) * (attachment->rings.count + 1),
                 (sources->list.count + 1) * sizeof *attachment->events);
    attachment->tracker = tracker_choose(first_cpu);
    /* Trackers of the whole system are not inherited, and so cannot forbid swaps. */
    attachment->needs_holders =
        uprobe_holders_are_needed(sources) &&
        (attachment->is_system_wide || !forbid_swaps(&attachment->tracker, first_cpu));
    attachment->ring_size = choose_ring_size(attachment, sources);
    for (size_t i = 0; has_thread_rings && i < attachment->threads.ids.count; i++)
        array_push(&attachment->rings,
                   (struct ring){NONE, .thread = attachment->threads.ids.items[i]});
    allow_many_descriptors();
    for (int error; (error = open_trackers(attachment)) != 0; attachment->ring_size /= 2) {
        if (options->ring_size > 0 || attachment->ring_size <= LEAST_RING_SIZE)
            fail("cannot map %zu KiB of buffer for each CPU: %s; ask for less with --buffer, or "
                 "raise kernel.perf_event_mlock_kb or ulimit -l",
                 attachment->ring_size >> 10, strerror(error));
        attachment_close(attachment);
        unmap_rings(attachment);
        attachment->polled.count = 0;
    }
}

static uint32_t describe(const struct attachment *attachment, const struct event_source *source)
{
    struct perf_events *events = &attachment->session->events;
    struct perf_attr attr = source->attr;

    attr.clock = attachment->tracker.clock;
    attr.flags |= ATTR_SAMPLE_ID_ALL | (attachment->tracker.flags & ATTR_USE_CLOCK);
    /* However it is placed, a probe counts events, and has no format. */
    if (source->probe) {
        attr.source = SOURCE_TRACEPOINT;
        attr.config = UINT64_MAX;
    }
    attr = perf_attr_encode(&attr);

    const uint32_t index = perf_events_add(events, span_of_bytes(&attr, sizeof attr));

    perf_events_set_name(events, index, span_of(source->name));
    return index;
}

uint32_t attachment_add(struct attachment *attachment, const struct event_source *source)
{
    struct perf_events *events = &attachment->session->events;
    const uint32_t index = describe(attachment, source);

    for (size_t r = 0; r < attachment->rings.count; r++) {
        const struct ring *ring = &attachment->rings.items[r];
        const bool is_wanted = needs_thread_rings(source)
                                   ? ring->cpu == NONE
                                   : intervals_hold(&attachment->options->cpus, ring->cpu);
        const pid_t *tasks = NULL;
        const size_t count = tasks_of(attachment, ring, source->is_system_wide, &tasks);

        for (size_t i = 0; is_wanted && ring->buffer.page && i < count; i++) {
            const int fd = open_event(attachment, source, tasks[i], ring);
            uint64_t id = 0;

            if (fd < 0)
                continue;
            share_ring(fd, ring);
            if (!perf_call_id(fd, &id))
                refuse(attachment, source, tasks[i], errno);
            perf_events_add_id(events, index, id);
        }
    }
    return index;
}

void attachment_start(struct attachment *attachment, bool trackers)
{
    for (int i = 0; i < attachment->event_count; i++) {
        const struct opened_event *event = &attachment->events[i];

        if (event->is_tracker == trackers && !event->starts_at_exec &&
            !perf_call_enable(event->fd, true))
            fail("cannot start recording: %s", strerror(errno));
    }
}

void attachment_stop(struct attachment *attachment)
{
    for (int i = attachment->event_count; i > 0; i--)
        perf_call_enable(attachment->events[i - 1].fd, false);
}

uint64_t attachment_losses(const struct attachment *attachment, bool *is_exact)
{
    uint64_t total = 0;

    *is_exact = attachment->tracker.read_format == READ_LOST;
    for (int i = 0; *is_exact && i < attachment->event_count; i++)
        total += perf_call_lost(attachment->events[i].fd);
    for (size_t i = 0; !*is_exact && i < attachment->rings.count; i++)
        total += attachment->rings.items[i].was_full;
    return total;
}

void attachment_close(struct attachment *attachment)
{
    for (; attachment->event_count > 0; attachment->event_count--)
        close(attachment->events[attachment->event_count - 1].fd);
}

void attachment_free(struct attachment *attachment)
{
    attachment_close(attachment);
    unmap_rings(attachment);
    free(attachment->events);
    array_free(&attachment->rings);
    array_free(&attachment->threads.ids);
    array_free(&attachment->polled);
}
