/* ubt-bpf: attach a BPF object by its section names, and pass on the records that it emits. */
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "common/io/descriptor.h"
#include "common/io/failure.h"
#include "common/tool/live_options.h"
#include "common/tool/signals.h"
#include "common/tool/tool.h"
#include "common/tool/watch.h"
#include "formats/linux/command.h"
#include "tools/ubt-bpf/events.h"
#include "tools/ubt-bpf/histograms.h"
#include "tools/ubt-bpf/relay.h"

enum {
    OPTION_ATTACH = OPTION_LONG_ONLY,
    OPTION_BTF,
    OPTION_HISTOGRAM,
    OPTION_MAP,
    OPTION_SET,
    OPTION_SKIP,
    OPTION_TYPE,
};

enum {
    FAILURE_WRITE_MS = 1000
};

static const struct option_spec OPTIONS[] = {
    {OPTION_TYPE, "type", "[RING=]STRUCT", "write a stream, with each record as an event"},
    {OPTION_MAP, "map", "NAME[,SETTING]",
     "write a stream, with a map's entries as events or samples"},
    {OPTION_HISTOGRAM, "histogram", "NAME[,SETTING]", "print a map's power-of-two slots"},
    TABLE_STYLE_OPTIONS,
    {OPTION_SET, "set", "NAME=VALUE", "set a variable, or MAP.max_entries"},
    {OPTION_SKIP, "skip", "RE", "leave out the programs whose names match"},
    {OPTION_ATTACH, "attach", "PROGRAM=PROBE",
     "place a program, whatever target its section names"},
    {OPTION_BTF, "btf", "FILE", "take the kernel's types for CO-RE from FILE"},
    LIVE_OPTIONS,
    {'n', "dry-run", NULL, "check the object and print the plan; load nothing"},
    {0},
};

static const struct tool_spec SPEC = {
    .name = "ubt-bpf",
    .operands = "OBJECT [-- COMMAND [ARGUMENT...]]",
    .summary = "Attach the programs of a BPF object, and write its ring buffers' records.",
    .example = "ubt-bpf --type event execsnoop.bpf.o -- make | ubt-dump",
    .options = OPTIONS,
    .product = PRODUCT_TEXT, /* for the plan; read_settings() keeps records off a terminal */
    .failure_text = BPF_FAILURE_TEXT,
};

/* Replaces the tool's spec once the options have asked for a stream. */
static const struct tool_spec STREAM_SPEC = {.name = "ubt-bpf", .product = PRODUCT_STREAM};

struct bpf_settings {
    const char *object;
    const char *btf_path;
    struct bpf_plan_options plan;
    struct bpf_event_options events;
    const char *histogram;
    struct table_options table;
    struct live_options live;
};

/* For clean_up(), which may run in a signal handler. */
static volatile sig_atomic_t unfinished_fd = -1;

/* Marks the output as failed, after a signal or an error, unless its reader has stalled. */
static void clean_up(void)
{
    struct pollfd reader = {.fd = unfinished_fd, .events = POLLOUT};

    command_kill();
    unfinished_fd = -1;
    if (reader.fd >= 0 && poll(&reader, 1, FAILURE_WRITE_MS) > 0 && reader.revents == POLLOUT)
        descriptor_write(reader.fd, BPF_FAILURE_TEXT, sizeof BPF_FAILURE_TEXT - 1);
}

/* Otherwise a second object, or a forgotten option's value, would be run as a command. */
static bool follows_dashes(const char *operand, char *const argv[])
{
    for (; *argv != operand; argv++)
        if (strcmp(*argv, "--") == 0)
            return true;
    return false;
}

static void take_option(struct bpf_settings *settings, const struct given_option *option)
{
    const int key = option->spec->key;

    if (key == OPTION_ATTACH)
        array_push(&settings->plan.attachments, option->value);
    else if (key == OPTION_SET)
        array_push(&settings->plan.assignments, option->value);
    else if (key == OPTION_SKIP)
        patterns_add(&settings->plan.skipped, option->value, PATTERN_EXTENDED, "--skip");
    else if (key == OPTION_TYPE)
        array_push(&settings->events.types, option->value);
    else if (key == OPTION_MAP)
        array_push(&settings->events.maps, option->value);
    else if (key == OPTION_BTF)
        settings->btf_path = option->value;
    else if (key == OPTION_HISTOGRAM && settings->histogram)
        tool_refuse_usage("--histogram can be given once");
    else if (key == OPTION_HISTOGRAM)
        settings->histogram = option->value;
    else if (key == 'n')
        settings->plan.is_dry_run = true;
    else if (!live_take_option(&settings->live, option))
        table_take_option(&settings->table, option);
}

static struct bpf_settings read_settings(struct tool *tool, char *const argv[])
{
    struct bpf_settings settings = {
        .object = tool_take_operand(tool), .table.rows = UINT64_MAX, .live = LIVE_DEFAULTS};

    for (const struct given_option *option; (option = tool_next_option(tool));)
        take_option(&settings, option);

    const bool is_stream = settings.events.types.count + settings.events.maps.count > 0;

    if (settings.plan.is_dry_run || is_stream || settings.histogram)
        tool->failure_text = NULL;
    if (!settings.plan.is_dry_run && is_stream && !isatty(tool->out->fd)) {
        tool->spec = &STREAM_SPEC;
        tool->writer = writer_open(tool->out);
    }
    if (!settings.object)
        tool_refuse_usage("name a BPF object");
    if (tool->line.operands.count > 0 && !follows_dashes(tool->line.operands.items[0], argv))
        tool_refuse_usage("%s: there can be one object, and a command comes after --",
                          tool->line.operands.items[0]);
    if (settings.histogram && is_stream)
        tool_refuse_usage("--histogram prints a table, so it cannot go with --map or --type");
    if (!settings.histogram && settings.table.style != TABLE_TEXT)
        tool_refuse_usage("--tsv and --json are for --histogram");
    if (!settings.plan.is_dry_run && !settings.histogram && isatty(tool->out->fd))
        tool_refuse_usage("binary output is not for a terminal; use a pipe, or -o FILE");
    return settings;
}

static void print_plan(struct output *out, const struct bpf_plan *plan)
{
    for (size_t i = 0; i < plan->placements.count; i++) {
        const struct bpf_placement *placement = &plan->placements.items[i];

        output_tsv_cell(out, bpf_program_name(plan, placement));
        output_char(out, '\t');
        output_tsv_cell(out, span_of(placement->hook.text));
        output_format(out, "\t%zu\n", placement->code.instructions.used / BPF_INSTRUCTION_SIZE);
    }
}

static void copy_record(void *out, const struct bpf_record *record)
{
    output_span(out, record->bytes);
}

static void drop_record(void *out, const struct bpf_record *record)
{
    (void)out;
    (void)record;
}

static void flush_records(void *out, uint64_t time)
{
    (void)time;
    output_flush(out);
}

/* For raw records. A stream has findings instead. */
static void report_rings(const struct bpf_loader *loader)
{
    uint64_t records = 0;

    if (loader->rings.count == 0)
        diag_warn("%s has no ring buffer, so nothing was written; --map gives a map's entries",
                  loader->plan->object->name);
    for (size_t i = 0; i < loader->rings.count; i++) {
        const struct bpf_ring *ring = &loader->rings.items[i];

        records += ring->records;
        diag_info("ring buffer %.*s: %" PRIu64 " records", SPAN_ARGS(ring->name), ring->records);
        if (ring->lost > 0)
            diag_warn("%.*s lost %" PRIu64 " records on CPU %" PRIu32 "; record with -o FILE",
                      SPAN_ARGS(ring->name), ring->lost, ring->cpu);
        else if (ring->was_full)
            diag_warn("ring buffer %.*s was full, so records may be missing; %srecord with -o FILE",
                      SPAN_ARGS(ring->name), ring->cpu == NONE ? "raise its max_entries, or " : "");
        if (ring->lost > 0 || ring->was_full)
            diag_flaw("a ring buffer was full");
    }
    if (records == 0)
        diag_flaw("there were no records");
}

static enum status record(struct tool *tool, struct bpf_plan *plan, struct bpf_events *events,
                          struct bpf_histograms *histograms, const struct bpf_settings *settings)
{
    const size_t words = tool->line.operands.count;
    const struct bpf_consumer consumer =
        tool->writer ? bpf_events_start(events, tool->writer)
                     : (struct bpf_consumer){histograms ? drop_record : copy_record, flush_records,
                                             tool->out};

    tool->failure_text = NULL;
    unfinished_fd = tool->writer || histograms ? -1 : tool->out->fd;
    signals_set_cleanup(clean_up);

    /* First, so that the command inherits neither of the changes to signals and to limits. */
    const pid_t pid = words > 0 ? command_hold(tool->line.operands.items, words) : -1;

    signal(SIGPIPE, SIG_IGN);

    struct bpf_loader loader = bpf_load(plan);

    bpf_attach(&loader, pid);
    signals_let_interrupt_pass();
    diag_info("attached; recording");
    if (words > 0)
        command_release();
    bpf_target_free(plan->target);
    watch_start(tool->out, settings->live.stall_limit);
    relay_while_recording(&loader, &consumer, settings->live.duration);
    watch_allow_stalls();
    bpf_detach(&loader);

    const int status = command_finish(signals_interrupted());

    relay_rest(&loader, &consumer);
    unfinished_fd = -1;
    if (tool->writer) {
        bpf_events_finish(events, &loader);
    } else if (histograms) {
        bpf_histograms_print(histograms, &loader, tool, &settings->table);
    } else {
        tool->failure_text = BPF_FAILURE_TEXT;
        report_rings(&loader);
    }
    bpf_unload(&loader);
    return status == 0 ? STATUS_DONE : STATUS_NO;
}

int main(int argc, char *argv[])
{
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct bpf_settings settings = read_settings(tool, argv);
    struct input *in = input_open(settings.object);
    struct bpf_object object;
    enum status status = STATUS_DONE;

    input_make_seekable(in);
    bpf_object_read(&object, in);

    struct bpf_target target = {.object = &object, .btf_path = settings.btf_path};
    struct bpf_plan plan = bpf_plan_make(&target, &settings.plan);
    struct bpf_events *events = bpf_events_prepare(&object, &settings.events);
    struct bpf_histograms *histograms =
        settings.histogram ? bpf_histograms_prepare(&object, settings.histogram) : NULL;

    if (settings.plan.is_dry_run)
        print_plan(tool->out, &plan);
    else
        status = record(tool, &plan, events, histograms, &settings);
    bpf_histograms_free(histograms);
    bpf_events_free(events);
    bpf_plan_free(&plan);
    bpf_target_free(&target);
    bpf_object_free(&object);
    input_close(in);
    array_free(&settings.plan.attachments);
    array_free(&settings.plan.assignments);
    patterns_free(&settings.plan.skipped);
    array_free(&settings.events.types);
    array_free(&settings.events.maps);
    return tool_finish(tool, status);
}
