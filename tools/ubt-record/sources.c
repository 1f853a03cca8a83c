#include "tools/ubt-record/sources.h"

#include <errno.h>
#include <sys/utsname.h>

#include "common/base/diag.h"
#include "formats/linux/kernel_file.h"
#include "formats/linux/probe_device.h"
#include "formats/linux/tracefs.h"
#include "formats/perf/live/namespaces.h"
#include "formats/perf/live/tracker.h"
#include "formats/perf/session/registers.h"
#include "tools/ubt-record/open_error.h"
#include "tools/ubt-record/probe_events.h"

enum {
    /* Not a round number, so that sampling is not in lockstep with a timer. */
    DEFAULT_FREQUENCY = 999,
    /* Switches give the time on the CPU, and samples only divide it among stacks. */
    WALL_FREQUENCY = 249,
    WALL_TRACEPOINTS = 6, /* the first of the scheduler's */
    HARDWARE_EVENTS = 6,
    CONFIG_CONTEXT_SWITCHES = 3,
};

/* In the kernel's order: the hardware events, and then the software ones. */
/* clang-format off */
const char *const SAMPLED_EVENTS[] = {
    "cycles", "instructions", "cache-references", "cache-misses", "branches", "branch-misses",
    "cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations",
    "minor-faults", "major-faults", "alignment-faults", "emulation-faults", NULL};
/* clang-format on */

static const struct finding_kind KERNEL_LEFT_OUT = {
    "kernel_left_out", SEVERITY_NOTICE, "events sampled in user code only",
    "to see the kernel too, run as root or with CAP_PERFMON, or set kernel.perf_event_paranoid "
    "to 1"};
static const struct finding_kind SCHEDULER_LEFT_OUT = {
    "scheduler_left_out", SEVERITY_NOTICE, "scheduler tracepoints left out",
    "only the context switches of the recorded tasks are there, without wake-ups or migrations"};
static const struct finding_kind WAKERS_LEFT_OUT = {
    "wakers_left_out", SEVERITY_NOTICE, "recordings without wake-ups",
    "only forks and exits show what a thread waited for: wakers through a lock, a pipe, a timer or "
    "a device are not seen"};
static const struct finding_kind SWITCH_STACKS_LEFT_OUT = {
    "switch_stacks_left_out", SEVERITY_NOTICE, "recordings without the stacks of blocked threads",
    "to have them, and samples of the kernel, run as root or with CAP_PERFMON, or set "
    "kernel.perf_event_paranoid to 1"};
static const struct finding_kind INEXACT_PROBES = {
    "inexact_probes", SEVERITY_NOTICE, "uprobes placed on each CPU apart",
    "a hit during which its thread changes CPU may count twice or not at all; only probes defined "
    "through tracefs are exact with -a"};
static const struct finding_kind NO_CYCLE_COUNTER = {
    "no_cycle_counter", SEVERITY_NOTICE, "events replaced by cpu-clock",
    "this machine has no cycle counter that can sample, so weights are nanoseconds"};

struct planner {
    const struct record_options *options;
    struct perf_session *session;
    struct findings *findings;
    uint32_t cpu; /* the lowest chosen, on which events are tried */
    struct event_sources sources;
};

static int try_with_kernel(const struct planner *planner, pid_t task)
{
    return perf_call_try((struct perf_attr){SOURCE_SOFTWARE, .config = CONFIG_DUMMY}, task,
                         planner->cpu);
}

bool sources_can_copy_stacks(void)
{
    struct utsname system = {0};

    uname(&system);
    return perf_registers_for_unwinding(span_of(system.machine)) != 0;
}

static void ask_for_stack_copies(struct perf_attr *attr, uint32_t bytes)
{
    struct utsname system = {0};

    uname(&system);
    attr->user_registers = perf_registers_for_unwinding(span_of(system.machine));
    if (attr->user_registers == 0)
        fail("--call-graph dwarf: ubt-unwind does not know this machine, %s; record with -g",
             system.machine);
    attr->sample_type |= HAS_REGS_USER | HAS_STACK_USER;
    attr->user_stack = bytes;
}

/* Takes over `name`. The source is good until the next is added. */
static struct event_source *add_source(struct planner *planner, char *name, struct perf_attr attr)
{
    attr.sample_type |= COMMON_FIELDS | (planner->options->call_chains ? HAS_CALLCHAIN : 0);

    struct event_source source = {SOURCE_EVENTS, .attr = attr,
                                  .is_system_wide = planner->options->pid == EVERY_TASK};

    source.name = name;
    array_push(&planner->sources.list, source);
    return array_last(&planner->sources.list);
}

static bool has_source(const struct planner *planner, uint32_t kind, uint64_t config)
{
    for (size_t i = 0; i < planner->sources.list.count; i++)
        if (planner->sources.list.items[i].attr.source == kind &&
            planner->sources.list.items[i].attr.config == config)
            return true;
    return false;
}

static uint64_t choose_frequency(const struct record_options *options)
{
    const uint64_t wanted = options->frequency;
    char *line = kernel_file_line("/proc/sys/kernel/perf_event_max_sample_rate");
    uint64_t most = 0;

    if (!line || !span_to_decimal(span_of(line), &most))
        most = UINT64_MAX;
    free(line);
    if (wanted > most)
        fail("%" PRIu64 " samples a second is more than kernel.perf_event_max_sample_rate, which "
             "is %" PRIu64 "; ask for fewer, or raise it",
             wanted, most);
    return wanted > 0 ? wanted : min_u64(options->wall ? WALL_FREQUENCY : DEFAULT_FREQUENCY, most);
}

static struct perf_attr sampling_attr(const struct planner *planner, size_t index)
{
    const bool in_hardware = index < HARDWARE_EVENTS;
    struct perf_attr attr = {in_hardware ? SOURCE_HARDWARE : SOURCE_SOFTWARE,
                             .config = in_hardware ? index : index - HARDWARE_EVENTS, .period = 1,
                             .sample_type = HAS_IP,
                             .flags = planner->sources.sees_kernel ? 0 : USER_ONLY};

    if (in_hardware || attr.config <= CONFIG_TASK_CLOCK || planner->options->frequency > 0) {
        attr.period = choose_frequency(planner->options);
        attr.flags |= ATTR_FREQUENCY;
        attr.sample_type |= HAS_PERIOD;
    }
    return attr;
}

/* On every CPU: where there are two kinds of core, a counter may exist on only one. */
static bool is_countable(const struct planner *planner, struct perf_attr attr)
{
    const struct intervals *cpus = &planner->options->cpus;

    for (uint32_t cpu = cpus_from(cpus, 0); cpu != NONE; cpu = cpus_from(cpus, cpu + 1))
        if (perf_call_try(attr, 0, cpu) != 0)
            return false;
    return true;
}

static void add_sampling(struct planner *planner, struct span name, bool was_asked_for)
{
    size_t index = 0;

    while (SAMPLED_EVENTS[index] && !span_is(name, SAMPLED_EVENTS[index]))
        index++;
    if (!SAMPLED_EVENTS[index])
        fail("%.*s: no such event", SPAN_ARGS(name));
    if (index < HARDWARE_EVENTS && !is_countable(planner, sampling_attr(planner, index))) {
        if (index != CONFIG_CYCLES)
            fail("%.*s: this machine has no such counter that can sample; try cpu-clock",
                 SPAN_ARGS(name));
        findings_add(planner->findings, &NO_CYCLE_COUNTER, was_asked_for, NULL);
        index = HARDWARE_EVENTS + CONFIG_CPU_CLOCK;
    }

    const struct perf_attr attr = sampling_attr(planner, index);
    const bool sees_kernel = planner->sources.sees_kernel;

    if (has_source(planner, attr.source, attr.config))
        return;
    add_source(planner, format_string("%s%s", SAMPLED_EVENTS[index], sees_kernel ? "" : ":u"),
               attr);
    findings_add(planner->findings, &KERNEL_LEFT_OUT, !sees_kernel && !planner->options->wall,
                 NULL);
}

/* Returns a problem, as in probe.h. */
static char *add_tracepoint(struct planner *planner, const char *group, const char *name,
                            bool is_system_wide)
{
    struct perf_attr attr = {SOURCE_TRACEPOINT, .period = 1, .sample_type = HAS_RAW};
    struct event_formats **formats = &planner->session->events.formats;
    char *problem = tracefs_event_id(group, name, &attr.config);
    struct output format = {0};
    const char *root = "";

    if (problem || has_source(planner, attr.source, attr.config))
        return problem;
    free(tracefs_find(&root));
    if (!*formats)
        *formats = event_formats_new(host_is_big_endian());
    if (kernel_file_read(&format, "%s/events/%s/%s/format", root, group, name))
        event_formats_add(*formats, span_of(group), output_contents(&format));
    output_free(&format);
    add_source(planner, format_string("%s:%s", group, name), attr)->is_system_wide |=
        is_system_wide;
    return NULL;
}

/* Why the scheduler's tracepoints cannot be had for the whole system, to free; or NULL. */
static char *scheduler_problem(const struct planner *planner)
{
    struct perf_attr trial = {SOURCE_TRACEPOINT, .period = 1, .sample_type = HAS_RAW};
    int error = planner->sources.sees_kernel ? 0 : EACCES;
    char *problem = error == 0 ? tracefs_event_id("sched", "sched_switch", &trial.config) : NULL;

    if (error == 0 && !problem && planner->options->wall && namespaces_has_own_pids())
        problem = format_string("this is a pid namespace, and tracepoints have the host's pids");
    if (error == 0 && !problem)
        error = perf_call_try(trial, EVERY_TASK, planner->cpu);
    return error != 0 ? open_error_explain(error, -1) : problem;
}

/* A task is woken by other tasks, so only a system-wide recording has its wake-ups. */
static void add_scheduler(struct planner *planner)
{
    static const char *const names[] = {
        "sched_switch",       "sched_waking",       "sched_wakeup_new", "sched_process_fork",
        "sched_process_exec", "sched_process_exit", "sched_wakeup",     "sched_migrate_task"};
    const struct record_options *options = planner->options;
    const size_t count = options->scheduler ? COUNT_OF(names) : WALL_TRACEPOINTS;
    char *problem = scheduler_problem(planner);

    if (problem) {
        struct event_source *source =
            add_source(planner, format_string("context switches"), tracker_dummy_attr());

        source->role = SOURCE_SWITCHES;
        source->attr.flags |= ATTR_CONTEXT_SWITCH;
        if (options->wall)
            findings_add(planner->findings, &WAKERS_LEFT_OUT, 1, "%s", problem);
        else
            findings_add(planner->findings, &SCHEDULER_LEFT_OUT, count, "%s", problem);
    }
    /* A kernel for one CPU has no migrations. */
    for (size_t i = 0; !problem && i < count; i++)
        free(add_tracepoint(planner, "sched", names[i], true));
    /* With --wall, only the followed tasks have stacks, which add_switch_stacks() gives them. */
    for (size_t i = 0; options->wall && i < planner->sources.list.count; i++)
        planner->sources.list.items[i].attr.sample_type &= ~(uint64_t)HAS_CALLCHAIN;
    free(problem);
}

/* A context switch happens in the kernel, so an event for user code only would never count. */
static void add_switch_stacks(struct planner *planner)
{
    if (planner->sources.sees_kernel)
        add_source(planner, format_string("context-switches"),
                   (struct perf_attr){SOURCE_SOFTWARE, .config = CONFIG_CONTEXT_SWITCHES,
                                      .period = 1, .sample_type = HAS_IP});
    else
        findings_add(planner->findings, &SWITCH_STACKS_LEFT_OUT, 1, NULL);
}

static bool has_partner(const struct record_options *options, const struct probe *probe)
{
    for (size_t i = 0; i < options->probes.count; i++)
        if (options->probes.items[i].is_return != probe->is_return &&
            probe_same_place(&options->probes.items[i], probe))
            return true;
    return false;
}

/*
 * Without tracefs, the kernel can still tie a probe to one descriptor. Inherited, such an event
 * would make the traced program's fork() fail.
 */
static struct perf_attr descriptor_probe_attr(const struct probe *probe)
{
    struct perf_attr attr = {.period = 1};
    const char *problem = probe_device_describe(probe, &attr);

    if (problem)
        fail("%s: %s; before Linux 4.17, tracefs too", probe->text, problem);
    return attr;
}

static void add_function_probe(struct planner *planner, const struct probe *probe)
{
    char *problem = probe_events_problem(probe->kind);
    const struct perf_attr attr =
        problem ? descriptor_probe_attr(probe)
                : (struct perf_attr){SOURCE_TRACEPOINT, .config = probe_events_define(probe),
                                     .period = 1};
    struct event_source *source =
        add_source(planner,
                   format_string("%c%sprobe:%s", probe->kind == PROBE_KERNEL ? 'k' : 'u',
                                 probe->is_return ? "ret" : "", probe->name),
                   attr);

    source->probe = probe;
    source->attr.sample_type |= HAS_IP;
    if (has_partner(planner->options, probe)) {
        source->role = probe->is_return ? SOURCE_RETURN : SOURCE_ENTRY;
        source->attr.sample_type &= ~(uint64_t)HAS_CALLCHAIN;
    }
    if (problem) {
        /* A kprobe's hit cannot be preempted. */
        const bool is_inexact = source->is_system_wide && probe->kind == PROBE_USER &&
                                cpus_from(&planner->options->cpus, planner->cpu + 1) != NONE;

        findings_add(planner->findings, &INEXACT_PROBES, is_inexact, "%s", problem);
        source->skips_new_tasks = true;
        free(planner->sources.tracefs_problem);
        planner->sources.tracefs_problem = problem;
    }
}

static void add_probe(struct planner *planner, const struct probe *probe)
{
    if (probe->kind != PROBE_TRACEPOINT) {
        add_function_probe(planner, probe);
        return;
    }

    const char *problem = add_tracepoint(planner, probe->group, probe->name, false);

    if (problem)
        fail("%s: %s", probe->text, problem);
}

struct event_sources sources_plan(const struct record_options *options,
                                  struct perf_session *session)
{
    struct planner planner = {options, session, &session->writer->findings,
                              .cpu = cpus_from(&options->cpus, 0)};
    const bool is_system_wide = options->pid == EVERY_TASK;
    const int error =
        perf_call_try(tracker_dummy_attr(), is_system_wide ? EVERY_TASK : 0, planner.cpu);

    if (error != 0)
        fail("cannot record%s: %s", is_system_wide ? " the whole system" : "",
             open_error_explain(error, is_system_wide ? 0 : 2));
    planner.sources.sees_kernel = try_with_kernel(&planner, 0) == 0;
    if (options->scheduler || options->wall)
        add_scheduler(&planner);

    /* With --wall, the scheduler's tracepoints have no stacks. */
    const size_t first_with_stack = options->wall ? planner.sources.list.count : 0;

    if (options->wall)
        add_switch_stacks(&planner);
    for (size_t i = 0; i < options->probes.count; i++)
        add_probe(&planner, &options->probes.items[i]);
    for (size_t i = 0; i < options->events.count; i++)
        add_sampling(&planner, options->events.items[i], true);
    if (options->wall)
        add_sampling(&planner, span_of("cpu-clock"), false);
    else if (options->events.count == 0 &&
             (planner.sources.list.count == 0 || options->frequency > 0))
        add_sampling(&planner, span_of("cycles"), false);
    for (size_t i = first_with_stack; i < planner.sources.list.count && options->stack_bytes > 0;
         i++)
        if (planner.sources.list.items[i].role == SOURCE_EVENTS)
            ask_for_stack_copies(&planner.sources.list.items[i].attr, options->stack_bytes);
    return planner.sources;
}

void sources_free(struct event_sources *sources)
{
    for (size_t i = 0; i < sources->list.count; i++)
        free(sources->list.items[i].name);
    array_free(&sources->list);
    free(sources->tracefs_problem);
}
