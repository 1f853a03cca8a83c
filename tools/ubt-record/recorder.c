#include "tools/ubt-record/recorder.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "common/stream/command_facts.h"
#include "formats/linux/tracefs.h"
#include "formats/perf/live/tracker.h"
#include "formats/perf/session/loss.h"
#include "tools/ubt-record/attachment.h"
#include "tools/ubt-record/command_lines.h"
#include "tools/ubt-record/probe_calls.h"
#include "tools/ubt-record/probe_events.h"
#include "tools/ubt-record/uprobe_holders.h"

enum {
    /* A new process gets its uprobe holders, and has its command line read, two rounds late. */
    SHORT_ROUND_MS = 5
};

static const struct finding_kind UNPROBED_TASKS = {
    "unprobed_tasks", SEVERITY_DAMAGE, "new threads and processes that the probes did not follow",
    "their hits are missing; only probes defined through tracefs are inherited"};
static const struct finding_kind MISSED_PROBES = {
    "missed_probes", SEVERITY_DAMAGE, "kprobe hits that the kernel passed over, in any process",
    "counts may be too low, and calls may lack their returns; probe fewer functions"};
static const struct finding_kind CPU_CHANGES = {
    "cpu_changes", SEVERITY_NOTICE, "times a CPU went offline or came online",
    "what a CPU ran after it came online may be missing"};

/* Static, for signal handlers. */
static struct {
    struct perf_session *session;
    struct event_sources sources;
    struct attachment attachment;
    struct uprobe_holders holders;
    struct probe_calls calls;
    struct command_lines *command_lines; /* or NULL */
    char *online;
} recorder;

static void write_facts(struct writer *writer)
{
    struct utsname system;

    writer_fact(writer, "source", "live recording");
    writer_fact(writer, "format", "perf");
    writer_fact(writer, "layout", "ring buffers, %s-endian",
                host_is_big_endian() ? "big" : "little");
    if (uname(&system) >= 0) {
        writer_fact(writer, "hostname", "%s", system.nodename);
        writer_fact(writer, "os_release", "%s", system.release);
        writer_fact(writer, "arch", "%s", system.machine);
        recorder.session->family = elf_family_named(span_of(system.machine));
    }
}

static void write_process_facts(struct writer *writer, const struct record_options *options)
{
    writer_fact(writer, FACT_RECORDER_PID, "%ld", (long)getpid());
    if (options->starts_at_exec)
        writer_fact(writer, FACT_COMMAND_PID, "%ld", (long)options->pid);
    if (options->wall && options->pid != EVERY_TASK)
        writer_fact(writer, FACT_FOLLOWED_PID, "%ld", (long)options->pid);
}

static void note_exec(uint32_t pid)
{
    command_lines_note_exec(recorder.command_lines, pid);
}

static void add_sources(bool with_events)
{
    for (size_t i = 0; i < recorder.sources.list.count; i++) {
        const struct event_source *source = &recorder.sources.list.items[i];

        if ((source->role == SOURCE_EVENTS) != with_events)
            continue;

        const uint32_t event = attachment_add(&recorder.attachment, source);

        if (source->role == SOURCE_ENTRY || source->role == SOURCE_RETURN)
            probe_calls_add(&recorder.calls, event, source->probe);
    }
}

/* After the trackers have started, so that no change after this is missed. */
static void describe_running(const struct record_options *options)
{
    struct perf_session *session = recorder.session;
    uint64_t hidden = 0;

    if (recorder.sources.sees_kernel)
        running_describe_kernel(&session->map);
    if (recorder.attachment.is_system_wide)
        hidden = running_describe_all(session);
    else if (!options->starts_at_exec)
        hidden = !running_describe_process(session, options->pid);
    findings_add(&session->writer->findings, &FINDING_HIDDEN_MAPPINGS, hidden, NULL);
}

static bool intercept(uint32_t type, uint32_t event, struct span record,
                      const struct perf_sample *sample)
{
    /* Per-thread probes fire on every CPU, including those that were not selected. */
    if (type == PERF_SAMPLE && !intervals_hold(&recorder.attachment.options->cpus, sample->cpu))
        return true;
    uprobe_holders_follow(&recorder.holders, type, record, sample);
    return probe_calls_intercept(&recorder.calls, type, event, sample);
}

void recorder_start(const struct record_options *options, struct writer *writer)
{
    struct perf_session *session = perf_session_new(writer, host_is_big_endian());

    recorder.session = recorder.calls.session = session;
    recorder.calls.followed = (uint32_t)options->pid;
    recorder.online = cpus_online_text();
    session->map.live = &LIVE_SYSTEM;
    if (options->probes.count > 0)
        session->intercept = intercept;
    if (options->probes.count > 0 || options->scheduler || options->wall)
        tracefs_mount_privately();
    probe_events_remove_stale();
    recorder.sources = sources_plan(options, session);
    attachment_open(&recorder.attachment, options, &recorder.sources, session);
    if (recorder.attachment.needs_holders)
        uprobe_holders_start(&recorder.holders, &recorder.sources, options->pid, &writer->findings);
    add_sources(false);
    /* The sources so far write no events of their own, so they need no type in the stream. */
    session->events.defined = session->events.list.count;
    add_sources(true);
    write_facts(writer);
    if (options->scheduler || options->wall)
        write_process_facts(writer, options);
    if (options->wall) {
        /* Trackers that are not system-wide report only the followed processes. */
        recorder.command_lines = command_lines_new(
            session, recorder.attachment.is_system_wide ? options->pid : EVERY_TASK);
        session->on_exec = note_exec;
    }
    attachment_start(&recorder.attachment, true);
    describe_running(options);
    attachment_start(&recorder.attachment, false);
}

void recorder_wait(int fd, int milliseconds)
{
    struct attachment *attachment = &recorder.attachment;

    if ((attachment->needs_holders || recorder.command_lines) && milliseconds > SHORT_ROUND_MS)
        milliseconds = SHORT_ROUND_MS;
    array_push(&attachment->polled, (struct pollfd){.fd = fd, .events = POLLIN});
    poll(attachment->polled.items, (nfds_t)attachment->polled.count, milliseconds);
    attachment->polled.count--;
    /* The tracker of a thread that has ended stays readable permanently. */
    for (size_t i = 0; i < attachment->polled.count; i++)
        if (attachment->polled.items[i].revents & ~POLLIN)
            attachment->polled.items[i].fd = -1;
}

static void drain_rings(void)
{
    for (size_t i = 0; i < recorder.attachment.rings.count; i++)
        if (recorder.attachment.rings.items[i].buffer.page)
            ring_drain(&recorder.attachment.rings.items[i], recorder.session);
}

static void notice_cpu_changes(void)
{
    char *online = cpus_online_text();

    findings_add(&recorder.session->writer->findings, &CPU_CHANGES,
                 strcmp(online, recorder.online) != 0, "first from %s to %s", recorder.online,
                 online);
    free(recorder.online);
    recorder.online = online;
}

void recorder_read(void)
{
    drain_rings();
    perf_session_end_round(recorder.session);
    if (recorder.command_lines)
        command_lines_write(recorder.command_lines);
    notice_cpu_changes();
}

void recorder_stop(void)
{
    attachment_stop(&recorder.attachment);
}

void recorder_finish(void)
{
    struct writer *writer = recorder.session->writer;
    bool is_exact = false;

    drain_rings();

    const uint64_t losses = attachment_losses(&recorder.attachment, &is_exact);
    const uint64_t missed = probe_events_missed();

    recorder_abandon();
    perf_session_finish(recorder.session);
    perf_loss_mark_last(writer, losses, is_exact);
    findings_add(&writer->findings, &MISSED_PROBES, missed, NULL);
    if (recorder.sources.tracefs_problem)
        findings_add(&writer->findings, &UNPROBED_TASKS, recorder.calls.new_tasks, "%s",
                     recorder.sources.tracefs_problem);
    command_lines_free(recorder.command_lines);
    probe_calls_finish(&recorder.calls);
    uprobe_holders_free(&recorder.holders);
    attachment_free(&recorder.attachment);
    sources_free(&recorder.sources);
    free(recorder.online);
}

void recorder_abandon(void)
{
    attachment_close(&recorder.attachment);
    uprobe_holders_close(&recorder.holders);
    probe_events_remove();
}
