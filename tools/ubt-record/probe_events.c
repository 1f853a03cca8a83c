#include "tools/ubt-record/probe_events.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "formats/linux/kernel_file.h"
#include "formats/linux/tracefs.h"
#include "formats/perf/live/running.h"

enum {
    REMOVAL_TRIES = 50,
    REMOVAL_PAUSE_MS = 10,
    /* Calls in progress at once, in all processes. The kernel's default suits only quick ones. */
    RETURNS_PENDING = 1024,
};

static const char *const LISTS[] = {
    [PROBE_KERNEL] = "kprobe_events", [PROBE_USER] = "uprobe_events"};

/* Static, for signal handlers. */
static struct definition {
    enum probe_kind kind;
    char removal[64];
} definitions[PROBE_EVENTS_MAX];
static volatile sig_atomic_t definition_count;
static const char *root = "";
static char name_prefix[32];

/* Without O_TRUNC, which would remove everybody's probes. Safe in a signal handler. */
static int open_list(enum probe_kind kind)
{
    char path[64];

    stpcpy(stpcpy(stpcpy(path, root), "/"), LISTS[kind]);
    return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
}

/* Returns 0 or the error. Safe in a signal handler. */
static int write_to_list(enum probe_kind kind, const char *line)
{
    const int fd = open_list(kind);
    const int error = fd < 0 || write(fd, line, strlen(line)) < 0 ? errno : 0;

    if (fd >= 0)
        close(fd);
    return error;
}

/* The kernel will not remove a probe in use, such as that of a run in another pid namespace. */
static void remove_if_stale(enum probe_kind kind, struct span line)
{
    struct span name = span_take_word(&line);
    uint64_t pid = 0;

    span_take_until(&name, ':');

    struct span rest = name;

    if (!span_take_prefix(&rest, "ubt_") || !span_to_decimal(span_take_until(&rest, '/'), &pid) ||
        ((pid_t)pid != getpid() && running_has_process((pid_t)pid)))
        return;

    char *removal = format_string("-:%.*s\n", SPAN_ARGS(name));

    if (write_to_list(kind, removal) == 0)
        diag_info("removed the probe %.*s, which a killed run had left", SPAN_ARGS(name));
    free(removal);
}

void probe_events_remove_stale(void)
{
    char *problem = tracefs_find(&root);
    struct output list = {0};

    for (size_t kind = 0; !problem && kind < COUNT_OF(LISTS); kind++)
        if (kernel_file_read(&list, "%s/%s", root, LISTS[kind]))
            for (struct span rest = output_contents(&list); rest.length > 0;)
                remove_if_stale((enum probe_kind)kind, span_take_until(&rest, '\n'));
    output_free(&list);
    free(problem);
}

char *probe_events_problem(enum probe_kind kind)
{
    char *problem = tracefs_find(&root);

    if (problem)
        return problem;

    const int fd = open_list(kind);

    if (fd < 0)
        return format_string("%s/%s: %s", root, LISTS[kind], strerror(errno));
    close(fd);
    return NULL;
}

void probe_refuse(const struct probe *probe, int error)
{
    uint64_t address = 0;

    if (probe->kind == PROBE_USER)
        fail("%s: the kernel cannot place a probe there: %s", probe->text, strerror(error));
    if (!running_kernel_symbol(probe->name, &address))
        fail("%s: the kernel has no such function; /proc/kallsyms lists those that it has",
             probe->text);
    if (error == EADDRNOTAVAIL)
        fail("%s: the kernel has several functions of that name; probe a caller", probe->text);
    fail("%s: the kernel does not let that function be probed: %s", probe->text, strerror(error));
}

static int define_in_kernel(const struct probe *probe, const char *event)
{
    char line[PROBE_NAME_MAX + 128];

    snprintf(line, sizeof line, "r%d:%s %s\n", RETURNS_PENDING, event, probe->name);
    if (probe->is_return && write_to_list(PROBE_KERNEL, line) == 0)
        return 0;
    /* Before Linux 4.12 a return probe takes no number. */
    snprintf(line, sizeof line, "%c:%s %s\n", probe->is_return ? 'r' : 'p', event, probe->name);
    return write_to_list(PROBE_KERNEL, line);
}

/* The file is named by its descriptor, since the kernel's grammar has no way to quote a path. */
static int define_in_file(const struct probe *probe, const char *event)
{
    const int fd = open(probe->path, O_RDONLY | O_CLOEXEC);
    char line[160];

    if (fd < 0)
        return errno;
    snprintf(line, sizeof line, "%c:%s /proc/self/fd/%d:0x%" PRIx64 "\n",
             probe->is_return ? 'r' : 'p', event, fd, probe->offset);

    const int error = write_to_list(PROBE_USER, line);

    close(fd);
    return error;
}

uint64_t probe_events_define(const struct probe *probe)
{
    char group[16];
    char name[40];
    char event[sizeof group + sizeof name];
    struct timespec now = {0};
    uint64_t id = 0;

    if (definition_count == PROBE_EVENTS_MAX)
        fail("%s: more probes than the limit of %d", probe->text, PROBE_EVENTS_MAX);
    /* The time tells apart two runs that have the same pid in different namespaces. */
    if (definition_count == 0 && clock_gettime(CLOCK_MONOTONIC, &now) == 0)
        snprintf(name_prefix, sizeof name_prefix, "ubt%lx_", (unsigned long)now.tv_nsec);
    snprintf(group, sizeof group, "ubt_%d", (int)getpid());
    snprintf(name, sizeof name, "%.24s%d", name_prefix, (int)definition_count);
    snprintf(event, sizeof event, "%s/%s", group, name);

    struct definition *definition = &definitions[definition_count];

    definition->kind = probe->kind;
    snprintf(definition->removal, sizeof definition->removal, "-:%s\n", event);
    atomic_signal_fence(memory_order_seq_cst);
    definition_count++;

    const int error = (probe->kind == PROBE_USER ? define_in_file : define_in_kernel)(probe, event);

    if (error != 0)
        probe_refuse(probe, error);

    const char *problem = tracefs_event_id(group, name, &id);

    if (problem)
        fail("%s: %s", probe->text, problem);
    return id;
}

/* NAME HITS MISSES */
uint64_t probe_events_missed(void)
{
    struct output profile = {0};
    uint64_t total = 0;

    if (definition_count > 0)
        kernel_file_read(&profile, "%s/kprobe_profile", root);
    for (struct span rest = output_contents(&profile); rest.length > 0;) {
        struct span line = span_take_until(&rest, '\n');
        const struct span name = span_take_word(&line);
        uint64_t missed = 0;

        span_take_word(&line);
        if (span_starts_with(name, name_prefix) && span_to_decimal(span_take_word(&line), &missed))
            total += missed;
    }
    output_free(&profile);
    return total;
}

void probe_events_remove(void)
{
    int tries = 0;

    for (; definition_count > 0; definition_count--) {
        const struct definition *last = &definitions[definition_count - 1];

        /* An exiting task may hold its copy of the event a moment longer. */
        while (write_to_list(last->kind, last->removal) == EBUSY && tries++ < REMOVAL_TRIES)
            poll(NULL, 0, REMOVAL_PAUSE_MS);
    }
}
