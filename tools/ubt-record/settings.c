#include "tools/ubt-record/settings.h"

#include "formats/perf/live/running.h"

enum {
    OPTION_PID = OPTION_LONG_ONLY,
    OPTION_CPU,
    OPTION_SCHED,
    OPTION_WALL,
    OPTION_BUFFER,
    OPTION_CALL_GRAPH,
};

enum {
    BUFFER_KIB_MAX = 1 << 20,
};

const struct option_spec RECORD_OPTIONS[] = {
    {OPTION_PID, "pid", "PID", "record this running process"},
    {'a', "all", NULL, "record the whole system"},
    {OPTION_CPU, "cpu", "LIST", "record only on these CPUs, such as 0,2-3"},
    {'e', "event", "LIST", "sample these (default: cycles, or else cpu-clock)"},
    {'F', "frequency", "HZ", "take this many samples a second (default: 999)"},
    {'g', "call-chains", NULL, "record the stack of each event"},
    {OPTION_CALL_GRAPH, "call-graph", "HOW",
     "fp, as -g; or dwarf[,BYTES]: copy it, for ubt-unwind"},
    {'p', "probe", "PROBE", "k[ret]probe/FUNC, u[ret]probe/PATH:FUNC or tracepoint/GROUP/NAME"},
    {OPTION_SCHED, "sched", NULL, "record switches, wake-ups and migrations, for ubt-sched"},
    {OPTION_WALL, "wall", NULL, "record where wall-clock time goes, for ubt-wall and ubt-path"},
    {OPTION_BUFFER, "buffer", "KIB", "the size of each CPU's buffer"},
    LIVE_OPTIONS,
    {0},
};

static void add_events(struct record_options *options, const struct given_option *option)
{
    struct span rest = span_of(option->value);

    do {
        char *name = copy_span(span_take_until(&rest, ','));
        const unsigned index =
            option_choice(&(struct given_option){option->spec, name}, SAMPLED_EVENTS);

        array_push(&options->events, span_of(SAMPLED_EVENTS[index]));
        free(name);
    } while (rest.length > 0);
}

static void add_probe(struct record_options *options, const char *text)
{
    struct probe probe;
    const char *problem = probe_parse(span_of(text), &probe);

    if (!problem)
        problem = probe_locate(&probe);
    if (problem)
        fail("%.200s%s: %s", text, strlen(text) > 200 ? "..." : "", problem);
    for (size_t i = 0; i < options->probes.count; i++)
        if (options->probes.items[i].is_return == probe.is_return &&
            probe_same_place(&options->probes.items[i], &probe))
            tool_refuse_usage("%s is given twice", text);
    array_push(&options->probes, probe);
}

static void set_target(struct record_options *options, pid_t pid)
{
    if (options->pid != 0 && options->pid != pid)
        tool_refuse_usage("give one --pid, or -a");
    options->pid = pid;
}

static pid_t find_process(const struct given_option *option)
{
    const pid_t pid = running_process_of((pid_t)option_number(option, 1, INT32_MAX));

    if (pid == 0 || !running_has_process(pid))
        fail("--pid %s: no such process", option->value);
    return pid;
}

static void set_call_graph(struct record_options *options, const struct given_option *option)
{
    struct span rest = span_of(option->value);
    uint64_t bytes = STACK_COPY_DEFAULT;

    if (span_is(rest, "fp"))
        bytes = 0;
    else if (!span_is(rest, "dwarf") &&
             (!span_take_prefix(&rest, "dwarf,") || !span_to_decimal(rest, &bytes) || bytes == 0 ||
              bytes > STACK_COPY_MAX))
        option_refuse(option, "fp, dwarf, or dwarf,BYTES with 1 to 65528 bytes");
    options->call_chains = true;
    options->has_stack_bytes = span_starts_with(span_of(option->value), "dwarf,");
    options->stack_bytes = (uint32_t)(bytes + 7) / 8 * 8;
}

static void take_option(struct record_settings *settings, const struct given_option *option)
{
    struct record_options *options = &settings->options;
    const int key = option->spec->key;

    if (key == OPTION_PID || key == 'a')
        set_target(options, key == 'a' ? EVERY_TASK : find_process(option));
    else if (key == OPTION_CPU && !intervals_add_list(&options->cpus, span_of(option->value)))
        option_refuse(option, "a list of CPUs, such as 0,2-3");
    else if (key == 'e')
        add_events(options, option);
    else if (key == 'F')
        options->frequency = option_number(option, 1, INT32_MAX);
    else if (key == 'g')
        options->call_chains = true;
    else if (key == OPTION_CALL_GRAPH)
        set_call_graph(options, option);
    else if (key == 'p')
        add_probe(options, option->value);
    else if (key == OPTION_SCHED)
        options->scheduler = true;
    else if (key == OPTION_WALL)
        options->wall = true;
    else if (key == OPTION_BUFFER)
        options->ring_size = (size_t)option_number(option, 4, BUFFER_KIB_MAX) << 10;
    else
        live_take_option(&settings->live, option);
}

static void check_cpus(struct intervals *chosen)
{
    struct intervals online = cpus_online();

    if (chosen->list.count == 0) {
        *chosen = online;
        return;
    }
    for (uint32_t cpu = cpus_from(chosen, 0); cpu != NONE; cpu = cpus_from(chosen, cpu + 1))
        if (!intervals_hold(&online, cpu))
            fail("--cpu: CPU %" PRIu32 " is not online; the online CPUs are %s", cpu,
                 cpus_online_text());
    array_free(&online.list);
}

/* Most programs block in a C library that has no frame pointers, so stacks are copied. */
static void complete_wall(struct record_options *options)
{
    if (options->cpus.list.count > 0)
        tool_refuse_usage("--wall needs every CPU that a thread may run on; leave out --cpu");
    if (!options->call_chains && sources_can_copy_stacks())
        options->stack_bytes = STACK_COPY_DEFAULT;
    options->call_chains = true;
}

void settings_read(struct record_settings *settings, struct tool *tool)
{
    *settings = (struct record_settings){.live = LIVE_DEFAULTS};
    for (const struct given_option *option; (option = tool_next_option(tool));)
        take_option(settings, option);
    if (settings->options.pid == 0 && tool->line.operands.count == 0)
        tool_refuse_usage("say what to record: a command, --pid or -a");
    if (settings->options.wall)
        complete_wall(&settings->options);
    check_cpus(&settings->options.cpus);
}

void settings_free(struct record_settings *settings)
{
    for (size_t i = 0; i < settings->options.probes.count; i++)
        probe_free(&settings->options.probes.items[i]);
    array_free(&settings->options.probes);
    array_free(&settings->options.events);
    array_free(&settings->options.cpus.list);
}
