#include "tools/ubt-bpf/processes.h"

#include <errno.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "formats/linux/cpus.h"
#include "formats/perf/live/namespaces.h"
#include "formats/perf/live/ring.h"
#include "formats/perf/live/running.h"
#include "formats/perf/live/tracker.h"
#include "formats/perf/session/loss.h"

enum {
    RING_SIZE = 512 << 10 /* what kernel.perf_event_mlock_kb allows for a CPU */
};

static const struct finding_kind LOST_MAPPINGS = {
    "lost_mappings", SEVERITY_DAMAGE, "lost records of mappings, forks and execs",
    "frames in user code may lack names, or have wrong ones; record with -o FILE"};
static const struct finding_kind AMBIGUOUS_STACKS = {
    "ambiguous_stacks", SEVERITY_NOTICE, "user stacks with an address that held several files",
    "a map does not say when a stack was taken, so those frames have no name"};
static const struct finding_kind UNKNOWN_PROCESSES = {"unknown_processes", SEVERITY_NOTICE,
                                                      "user stacks of unknown processes",
                                                      "their frames have no name"};

/* A process from its fork or an exec to the next exec. */
struct process_image {
    struct process process;
    struct span comm;
    struct space *reused; /* the addresses at which one mapping replaced another */
};

struct pid_history {
    ARRAY(struct process_image) ended;
    struct space *reused; /* of the program that it runs now */
};

/* Static, since a session's hook has no context. */
static struct {
    struct perf_session *session;
    ARRAY(struct ring) rings;
    ARRAY(struct pid_history) histories;
    struct map places; /* of those, by pid */
    ARRAY(struct process_image) candidates;
    bool has_own_pids;
} tracked;

static struct pid_history *history_of(uint32_t pid)
{
    const uint32_t place = map_find_or_add(&tracked.places, pid, tracked.histories.count);

    array_extend(&tracked.histories, (size_t)place + 1);
    return &tracked.histories.items[place];
}

/* Holds no references of its own. */
static struct process_image current_program(uint32_t pid)
{
    return (struct process_image){*memory_map_process(&tracked.session->map, pid),
                                  threads_comm(&tracked.session->threads, pid, NONE),
                                  history_of(pid)->reused};
}

static void end_program(uint32_t pid)
{
    const struct process_image program = current_program(pid);
    struct pid_history *history = history_of(pid);

    if (!space_share(program.process.space))
        return;
    array_push(&history->ended, program);
    history->reused = NULL;
}

static bool is_anonymous(const struct mapping *mapping)
{
    return tracked.session->map.modules.items[mapping->id].module.kind == MODULE_ANONYMOUS;
}

/* Either may be NULL. */
static bool is_same_code(const struct mapping *a, const struct mapping *b)
{
    if (!a || !b)
        return a == b;
    return (a->id == b->id && a->bias == b->bias) || (is_anonymous(a) && is_anonymous(b));
}

/* Applies the record, and notes where its mapping replaces other code. */
static void apply_mapping(uint32_t pid, uint64_t start, struct span record,
                          const struct perf_sample *trailer)
{
    const struct memory_map *map = &tracked.session->map;
    struct space *before = space_share(memory_map_process(map, pid)->space);
    struct pid_history *history = history_of(pid);

    perf_apply_side_band(tracked.session, record, trailer);

    const struct mapping *added = space_find(memory_map_process(map, pid)->space, start);

    for (uint64_t end; added && start < added->end; start = end) {
        const struct mapping *old = space_find(before, start);

        end = min_u64(min_u64(space_next_start(before, start), old ? old->end : UINT64_MAX),
                      added->end);
        if (old && !is_same_code(old, added))
            history->reused = space_add(history->reused, (struct mapping){start, .end = end});
    }
    space_release(before);
}

static bool intercept(uint32_t type, uint32_t event, struct span record,
                      const struct perf_sample *trailer)
{
    struct cursor body = cursor_over(span_after(record, sizeof type), host_is_big_endian());
    const uint16_t misc = cursor_u16(&body);

    (void)event;
    cursor_u16(&body); /* the size */

    const uint32_t pid = cursor_u32(&body);
    const uint32_t parent_or_tid = cursor_u32(&body);

    if ((type == PERF_COMM && (misc & MISC_COMM_EXEC)) ||
        (type == PERF_FORK && pid != parent_or_tid))
        end_program(pid);
    if (type == PERF_MMAP2)
        apply_mapping(pid, cursor_u64(&body), record, trailer);
    if (type == PERF_LOST)
        findings_add(&tracked.session->writer->findings, &LOST_MAPPINGS,
                     perf_loss_count(record, host_is_big_endian()), NULL);
    return type == PERF_MMAP2 || type == PERF_LOST;
}

static void open_tracker(const struct perf_attr *attr, uint32_t cpu)
{
    struct ring ring = {cpu, .fd = perf_call_open(attr, EVERY_TASK, cpu)};

    if (ring.fd < 0 || !perf_ring_map(&ring.buffer, ring.fd, RING_SIZE))
        fail("cannot follow the mappings of processes, which name their stacks: %s%s",
             strerror(errno),
             errno == EACCES || errno == EPERM ? "; run as root, or with CAP_BPF and CAP_PERFMON"
                                               : "");
    array_push(&tracked.rings, ring);
}

void processes_start(struct writer *writer)
{
    struct perf_session *session = perf_session_new(writer, host_is_big_endian());
    struct intervals cpus = cpus_online();
    struct perf_attr attr = tracker_choose(cpus_from(&cpus, 0));

    tracked.session = session;
    tracked.has_own_pids = namespaces_has_own_pids();
    session->map.live = &LIVE_SYSTEM;
    session->intercept = intercept;
    attr.flags = (attr.flags & ~(uint64_t)ATTR_DISABLED) | ATTR_SAMPLE_ID_ALL;
    for (uint32_t cpu = cpus_from(&cpus, 0); cpu != NONE; cpu = cpus_from(&cpus, cpu + 1))
        open_tracker(&attr, cpu);
    array_free(&cpus.list);
    attr = perf_attr_encode(&attr);
    perf_events_add(&session->events, span_of_bytes(&attr, sizeof attr));
    running_describe_kernel(&session->map);
    findings_add(&writer->findings, &FINDING_HIDDEN_MAPPINGS, running_describe_all(session), NULL);
}

void processes_read(void)
{
    for (size_t i = 0; i < tracked.rings.count; i++)
        ring_drain(&tracked.rings.items[i], tracked.session);
    perf_session_end_round(tracked.session);
}

void processes_stop(void)
{
    processes_read();
    perf_session_release(tracked.session, UINT64_MAX);
    for (size_t i = 0; i < tracked.rings.count; i++) {
        struct ring *ring = &tracked.rings.items[i];

        /* The kernel reports a loss only with the next record. */
        findings_add(&tracked.session->writer->findings, &LOST_MAPPINGS, ring->was_full, NULL);
        perf_ring_unmap(&ring->buffer);
        close(ring->fd);
    }
    array_free(&tracked.rings);
}

struct bpf_task processes_complete_task(struct bpf_task task)
{
    const struct threads *threads = &tracked.session->threads;

    if (tracked.has_own_pids)
        return task;
    /* Many programs call a thread's id `pid`, as the kernel does. */
    if (task.tid == NONE && task.pid != NONE &&
        !memory_map_process(&tracked.session->map, task.pid)->space &&
        threads_pid(threads, task.pid) != task.pid && threads_pid(threads, task.pid) != NONE)
        task = (struct bpf_task){NONE, task.pid, task.comm, task.may_be_in_kernel};
    if (task.pid == NONE && task.tid != NONE)
        task.pid = threads_pid(threads, task.tid);
    if (task.comm.length == 0 && task.pid != NONE)
        task.comm = threads_comm(threads, task.tid != NONE ? task.tid : task.pid, NONE);
    return task;
}

static uint32_t frame_of(const struct process *process, uint32_t mode, const uint64_t *addresses,
                         size_t index)
{
    static const struct process none;

    return memory_map_frame(&tracked.session->map, process ? process : &none, mode,
                            addresses[index], index > 0);
}

void processes_kernel_frames(const uint64_t *addresses, size_t count, uint32_t *frames)
{
    for (size_t i = 0; i < count; i++)
        frames[i] = frame_of(NULL, MISC_KERNEL, addresses, i);
}

/* Keeps the candidates that have `leaf` mapped or, if it is NULL, that name; or all, if none do. */
static void narrow_candidates(const uint64_t *leaf, struct span comm)
{
    size_t kept = 0;

    for (size_t i = 0; i < tracked.candidates.count; i++) {
        const struct process_image *program = &tracked.candidates.items[i];

        if (leaf ? space_find(program->process.space, *leaf) != NULL
                 : span_equal(program->comm, comm))
            tracked.candidates.items[kept++] = *program;
    }
    if (kept > 0)
        tracked.candidates.count = kept;
}

static void find_candidates(const struct bpf_task *task, const uint64_t *addresses, size_t count)
{
    tracked.candidates.count = 0;
    if (tracked.has_own_pids || task->pid == NONE)
        return;

    const struct process_image current = current_program(task->pid);
    const struct pid_history *history = history_of(task->pid);

    for (size_t i = 0; i < history->ended.count; i++)
        array_push(&tracked.candidates, history->ended.items[i]);
    if (current.process.space)
        array_push(&tracked.candidates, current);
    narrow_candidates(&addresses[0], task->comm);
    /* Within execve(2) a task has its new name, but the old program's address and no stack. */
    if (count > 1 || !task->may_be_in_kernel)
        narrow_candidates(NULL, task->comm);
}

static bool candidates_agree(uint64_t address)
{
    const struct process_image *programs = tracked.candidates.items;

    for (size_t i = 0; i < tracked.candidates.count; i++)
        if (space_find(programs[i].reused, address) ||
            !is_same_code(space_find(programs[i].process.space, address),
                          space_find(programs[0].process.space, address)))
            return false;
    return true;
}

void processes_user_frames(const struct bpf_task *task, const uint64_t *addresses, size_t count,
                           uint32_t *frames)
{
    struct findings *findings = &tracked.session->writer->findings;
    bool is_ambiguous = false;

    find_candidates(task, addresses, count);
    for (size_t i = 0; i < count; i++) {
        const bool agree = candidates_agree(addresses[i]);
        const bool is_known = agree && tracked.candidates.count > 0;

        is_ambiguous |= !agree;
        frames[i] = frame_of(is_known ? &tracked.candidates.items[0].process : NULL, MISC_USER,
                             addresses, i);
    }
    if (is_ambiguous)
        findings_add(findings, &AMBIGUOUS_STACKS, 1, "first in process %" PRIu32, task->pid);
    if (tracked.candidates.count == 0)
        findings_add(findings, &UNKNOWN_PROCESSES, 1, "%s",
                     tracked.has_own_pids ? "run ubt-bpf outside this pid namespace"
                     : task->pid == NONE  ? "add ,pid=MEMBER to the map's name"
                                          : "check that the member is a pid");
}

void processes_free(void)
{
    for (size_t i = 0; i < tracked.histories.count; i++) {
        struct pid_history *history = &tracked.histories.items[i];

        for (size_t j = 0; j < history->ended.count; j++) {
            space_release(history->ended.items[j].process.space);
            space_release(history->ended.items[j].reused);
        }
        space_release(history->reused);
        array_free(&history->ended);
    }
    array_free(&tracked.histories);
    array_free(&tracked.candidates);
    map_free(&tracked.places);
    perf_session_finish(tracked.session);
}
