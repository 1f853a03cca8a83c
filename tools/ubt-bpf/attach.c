/* Opens the probes, and attaches the programs to them. */
#include <errno.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "formats/linux/cpus.h"
#include "formats/linux/perf_call.h"
#include "formats/linux/probe_device.h"
#include "formats/linux/tracefs.h"
#include "tools/ubt-bpf/kernel.h"
#include "tools/ubt-bpf/loader.h"

/* As in probe.h, a problem is text to free. */
static char *describe_event(const struct probe *probe, struct perf_attr *event)
{
    if (probe->kind != PROBE_TRACEPOINT)
        return probe_device_describe(probe, event);
    event->source = SOURCE_TRACEPOINT;
    tracefs_mount_privately();
    return tracefs_event_id(probe->group, probe->name, &event->config);
}

static char *describe_refusal(const struct probe *probe, int error)
{
    if (error == EACCES || error == EPERM)
        return format_string("no permission to open the probe; run as root, or with CAP_PERFMON%s",
                             probe->kind == PROBE_USER ? " and CAP_SYS_ADMIN" : "");
    if (probe->kind == PROBE_KERNEL && error == ENOENT)
        return format_string("this kernel has no such function; /proc/kallsyms lists those it has");
    if (probe->kind == PROBE_KERNEL && error == EADDRNOTAVAIL)
        return format_string("this kernel has several functions of that name; choose another");
    if (probe->kind == PROBE_KERNEL && error == EILSEQ)
        return format_string("no instruction starts at that offset");
    if (probe->kind == PROBE_KERNEL && error == EINVAL)
        return format_string("this kernel has no function of that name that may be probed; "
                             "available_filter_functions in tracefs lists those that may");
    return format_string("cannot open the probe: %s", strerror(error));
}

static uint32_t any_online_cpu(void)
{
    struct intervals cpus = cpus_online();
    const uint32_t cpu = cpus_from(&cpus, 0);

    array_free(&cpus.list);
    return cpu;
}

/* An event must name a process or a CPU. Programs ignore both, except for a uprobe's process. */
static int open_probe(const struct bpf_plan *plan, const struct bpf_placement *placement, pid_t pid)
{
    const bool is_system_call = placement->hook.prefix->kind == HOOK_SYSTEM_CALL;
    struct probe probe = placement->hook.probe;
    const pid_t task = probe.kind == PROBE_USER ? pid : 0;
    struct perf_attr event = {0};

    probe.name = format_string(
        "%s%s", is_system_call ? bpf_target_system_call_prefix(plan->target) : "", probe.name);

    const char *problem = describe_event(&probe, &event);

    if (problem)
        bpf_plan_refuse(plan, placement, problem);

    const int fd = perf_call_open(&event, task, task == EVERY_TASK ? any_online_cpu() : NONE);

    if (fd < 0)
        bpf_plan_refuse(plan, placement, describe_refusal(&probe, errno));
    free(probe.name);
    return fd;
}

static void open_samples(struct bpf_loader *loader, const struct bpf_placement *placement)
{
    struct intervals cpus = cpus_online();

    for (uint32_t cpu = cpus_from(&cpus, 0); cpu != NONE; cpu = cpus_from(&cpus, cpu + 1)) {
        const int fd = perf_call_open(&placement->hook.event, EVERY_TASK, cpu);

        if (fd < 0)
            bpf_plan_refuse(
                loader->plan, placement,
                format_string("cannot sample this event, or not so often: %s", strerror(errno)));
        array_push(&loader->events, fd);
    }
    array_free(&cpus.list);
}

static _Noreturn void refuse_attachment(const struct bpf_plan *plan, size_t index)
{
    const struct bpf_placement *placement = &plan->placements.items[index];

    bpf_plan_refuse(plan, placement,
                    errno == EACCES
                        ? "it reads past the tracepoint's fields; see their format in tracefs"
                        : format_string("cannot attach: %s", strerror(errno)));
}

void bpf_attach(struct bpf_loader *loader, pid_t pid)
{
    const struct bpf_plan *plan = loader->plan;
    /* A placement's events run from its index here to the next placement's. */
    size_t *firsts = allocate(plan->placements.count + 1, sizeof *firsts);

    for (size_t i = 0; i < plan->placements.count; i++) {
        const struct bpf_placement *placement = &plan->placements.items[i];
        const enum hook_kind kind = placement->hook.prefix->kind;

        if (kind == HOOK_SAMPLE)
            open_samples(loader, placement);
        else if (kind == HOOK_PROBE || kind == HOOK_SYSTEM_CALL)
            array_push(&loader->events, open_probe(plan, placement, pid));
        firsts[i + 1] = loader->events.count;
    }
    for (size_t i = 0; i < plan->placements.count; i++) {
        const struct hook *hook = &plan->placements.items[i].hook;
        const int program = loader->programs.items[i];

        for (size_t event = firsts[i]; event < firsts[i + 1]; event++)
            if (bpf_kernel_attach(loader->events.items[event], program) != 0)
                refuse_attachment(plan, i);
        if (firsts[i] < firsts[i + 1])
            continue;

        const int link = bpf_kernel_link(
            hook->prefix->kind == HOOK_RAW_TRACEPOINT ? hook->probe.name : NULL, program);

        if (link < 0)
            refuse_attachment(plan, i);
        array_push(&loader->events, link);
    }
    free(firsts);
}

void bpf_detach(struct bpf_loader *loader)
{
    for (size_t i = 0; i < loader->rings.count; i++)
        bpf_ring_end(&loader->rings.items[i]);
    for (size_t i = 0; i < loader->events.count; i++)
        close(loader->events.items[i]);
    array_free(&loader->events);
}
