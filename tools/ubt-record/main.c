/*
 * ubt-record: samples, probes and tracepoints of a command, a process or the system, as a stream.
 */
#include "common/base/clock.h"
#include "common/base/units.h"
#include "common/tool/signals.h"
#include "common/tool/watch.h"
#include "formats/linux/command.h"
#include "formats/perf/live/running.h"
#include "tools/ubt-record/recorder.h"
#include "tools/ubt-record/settings.h"

enum {
    /* How often the stream is flushed, when there is too little to fill a block. */
    ROUND_MS = 100,
};

static const struct tool_spec SPEC = {
    .name = "ubt-record",
    .operands = "[--] [COMMAND [ARGUMENT...]]",
    .summary = "Record a command, a running process or the whole of a Linux system.",
    .example = "ubt-record -g -- ./app | ubt-symbolize | ubt-flame -o app.svg",
    .options = RECORD_OPTIONS,
    .product = PRODUCT_STREAM,
    .runs_command = true,
};

static void clean_up(void)
{
    command_kill();
    recorder_abandon();
}

static bool is_over(const struct record_options *options)
{
    return signals_interrupted() || command_has_ended() ||
           (options->pid != EVERY_TASK && !options->starts_at_exec &&
            !running_has_process(options->pid));
}

static void record(const struct record_settings *settings, struct writer *writer)
{
    const uint64_t limit = settings->live.duration;
    const uint64_t start = clock_now();
    uint64_t next_flush = 0;

    for (uint64_t elapsed = 0; elapsed < limit && !is_over(&settings->options);
         elapsed = clock_now() - start) {
        if (elapsed >= next_flush) {
            writer_end_block(writer);
            output_flush(writer->out);
            next_flush = elapsed + (uint64_t)ROUND_MS * MILLISECOND;
        }
        watch_check();
        recorder_wait(command_descriptor(),
                      (int)((min_u64(limit, next_flush) - elapsed) / MILLISECOND) + 1);
        recorder_read();
    }
}

int main(int argc, char *argv[])
{
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct writer *writer = tool->writer;
    const bool has_command = tool->line.operands.count > 0;
    struct record_settings settings;

    settings_read(&settings, tool);
    signals_set_cleanup(clean_up);
    if (has_command) {
        const pid_t pid = command_hold(tool->line.operands.items, tool->line.operands.count);

        settings.options.starts_at_exec = settings.options.pid == 0;
        if (settings.options.starts_at_exec)
            settings.options.pid = pid;
    }
    recorder_start(&settings.options, writer);
    signals_let_interrupt_pass();
    if (has_command)
        command_release();
    watch_start(tool->out, settings.live.stall_limit);
    record(&settings, writer);
    watch_allow_stalls();
    recorder_stop();

    const int status = command_finish(signals_interrupted());

    recorder_finish();
    if (status != 0)
        writer_fact(writer, "command_status", "%d", status);
    findings_add(&writer->findings, &FINDING_EMPTY, !writer->part.has_data, NULL);
    settings_free(&settings);
    return tool_finish(tool, status == 0 ? STATUS_DONE : STATUS_NO);
}
