#include "tools/ubt-bpf/hook.h"

#include <unistd.h>

#include "common/base/diag.h"
#include "common/base/memory.h"
#include "tools/ubt-bpf/search.h"

enum {
    DEFAULT_FREQUENCY = 99
};

const char HOOK_DEFAULT_SAMPLE[] = "cpu-clock:99";

/* Names of hooks that are not probes are validated like a kprobe's. */
static const struct hook_prefix PREFIXES[] = {
    {"kprobe", HOOK_PROBE, "kprobe", "FUNC", false},
    {"kretprobe", HOOK_PROBE, "kretprobe", "FUNC", false},
    {"uprobe", HOOK_PROBE, "uprobe", "PATH:FUNC", false},
    {"uretprobe", HOOK_PROBE, "uretprobe", "PATH:FUNC", false},
    {"uprobe.s", HOOK_PROBE, "uprobe", "PATH:FUNC", true},
    {"uretprobe.s", HOOK_PROBE, "uretprobe", "PATH:FUNC", true},
    {"tracepoint", HOOK_PROBE, "tracepoint", "GROUP/NAME", false},
    {"ksyscall", HOOK_SYSTEM_CALL, "kprobe", "NAME", false},
    {"kretsyscall", HOOK_SYSTEM_CALL, "kretprobe", "NAME", false},
    {"raw_tp", HOOK_RAW_TRACEPOINT, "kprobe", "NAME", false},
    {"tp_btf", HOOK_TYPED_TRACEPOINT, "kprobe", "NAME", false},
    {"fentry", HOOK_ENTRY, "kprobe", "FUNC", false},
    {"fexit", HOOK_EXIT, "kprobe", "FUNC", false},
    {"fentry.s", HOOK_ENTRY, "kprobe", "FUNC", true},
    {"fexit.s", HOOK_EXIT, "kprobe", "FUNC", true},
    {"perf_event", HOOK_SAMPLE, NULL, "EVENT[:HZ]", false},
    {"syscall", HOOK_NONE, NULL, "", false},
};

/* By the start of the prefix. */
static const char *const REFUSED[][2] = {
    {"lsm", "LSM"},           {"iter", "iterator"},         {"usdt", "USDT"},
    {"xdp", "networking"},    {"tc", "networking"},         {"classifier", "networking"},
    {"action", "networking"}, {"sock", "networking"},       {"sk_", "networking"},
    {"lwt_", "networking"},   {"net", "networking"},        {"flow_dissector", "networking"},
    {"cgroup", "cgroup"},     {"struct_ops", "struct_ops"},
};

static const struct {
    const char *name;
    enum perf_source source;
    uint64_t config;
} EVENTS[] = {
    {"cpu-clock", SOURCE_SOFTWARE, 0},        {"page-faults", SOURCE_SOFTWARE, 2},
    {"context-switches", SOURCE_SOFTWARE, 3}, {"cycles", SOURCE_HARDWARE, 0},
    {"instructions", SOURCE_HARDWARE, 1},     {"cache-references", SOURCE_HARDWARE, 2},
    {"cache-misses", SOURCE_HARDWARE, 3},     {"branch-misses", SOURCE_HARDWARE, 5},
};

char *hook_take_prefix(struct span *text, const struct hook_prefix **prefix)
{
    struct span word = span_take_until(text, '/');

    if (span_is(word, "tp"))
        word = span_of("tracepoint");
    if (span_is(word, "raw_tracepoint"))
        word = span_of("raw_tp");
    for (*prefix = PREFIXES; *prefix < PREFIXES + COUNT_OF(PREFIXES); ++*prefix)
        if (span_is(word, (*prefix)->word))
            return NULL;
    for (size_t i = 0; i < COUNT_OF(REFUSED); i++)
        if (span_starts_with(word, REFUSED[i][0]))
            return format_string("%s programs are not supported", REFUSED[i][1]);
    return format_string("unknown prefix \"%.*s\"; ubt-bpf(1) lists the kinds of probe",
                         SPAN_ARGS(word));
}

static char *parse_sample(struct span target, struct perf_attr *event)
{
    const struct span name = span_take_until(&target, ':');

    *event = (struct perf_attr){.period = DEFAULT_FREQUENCY, .flags = ATTR_FREQUENCY};
    if (target.length > 0 && (!span_to_decimal(target, &event->period) || event->period == 0))
        return format_string("expected the samples a second after the colon");
    for (size_t i = 0; i < COUNT_OF(EVENTS); i++) {
        event->source = EVENTS[i].source;
        event->config = EVENTS[i].config;
        if (span_is(name, EVENTS[i].name))
            return NULL;
    }
    return format_string("unknown event \"%.*s\"; ubt-bpf(1) lists them", SPAN_ARGS(name));
}

/* To free. Unlike SPAN_ARGS, it cuts nothing. */
static char *join(const char *word, struct span target)
{
    return format_string("%s/%.*s", word, (int)min_u64(target.length, INT32_MAX),
                         target.length > 0 ? target.data : "");
}

/* Takes a last +NUMBER off the target. 0 if there is none. */
static uint64_t take_offset(struct span *target)
{
    struct span place = *target, digits;
    uint64_t offset;

    if (!span_take_last(&place, "+", &digits) || !span_to_number(digits, &offset))
        return 0;
    *target = place;
    return offset;
}

/* A file in the current directory comes first. */
static void complete_path(struct probe *probe)
{
    if (probe->kind != PROBE_USER || strchr(probe->path, '/') || access(probe->path, F_OK) == 0)
        return;

    char *path = search_for_binary(probe->path);

    if (!path)
        return;
    diag_info("%s is %s", probe->path, path);
    free(probe->path);
    probe->path = path;
}

char *hook_parse(const struct hook_prefix *prefix, struct span target, struct hook *hook)
{
    *hook = (struct hook){prefix, .text = join(prefix->word, target)};
    if (prefix->kind == HOOK_NONE)
        return format_string("only a program in user space can run it");
    if (prefix->kind == HOOK_SAMPLE)
        return parse_sample(target, &hook->event);
    if (hook_is_typed(prefix->kind) && target.length > 0 && memchr(target.data, ':', target.length))
        hook->module = copy_span(span_take_until(&target, ':'));

    const uint64_t offset = prefix->kind == HOOK_PROBE ? take_offset(&target) : 0;
    char *text = join(prefix->probe_word, target);
    char *problem = probe_parse(span_of(text), &hook->probe);

    free(text);
    if (problem)
        return problem;
    if (offset > 0 && (hook->probe.is_return || hook->probe.kind == PROBE_TRACEPOINT))
        return format_string("only a kprobe or a uprobe can have an offset");
    complete_path(&hook->probe);
    problem = probe_locate(&hook->probe);
    hook->probe.offset += offset;
    return problem;
}

void hook_free(struct hook *hook)
{
    free(hook->text);
    free(hook->module);
    probe_free(&hook->probe);
}
