#include "tools/ubt-record/command_lines.h"

#include "formats/linux/kernel_file.h"
#include "formats/linux/perf_call.h"
#include "formats/perf/live/running.h"

enum {
    COMMAND_LINE_MAX = 4096 /* bytes; a linker's can have megabytes */
};

struct command_lines {
    struct perf_session *session;
    pid_t ancestor;
    ARRAY(pid_t) pending;
    struct output text;
    uint32_t type; /* NONE until it is defined */
};

struct command_lines *command_lines_new(struct perf_session *session, pid_t ancestor)
{
    struct command_lines *lines = allocate(1, sizeof *lines);

    *lines = (struct command_lines){session, ancestor, .type = NONE};
    return lines;
}

void command_lines_note_exec(struct command_lines *lines, uint32_t pid)
{
    pid_t above = (pid_t)pid;

    while (lines->ancestor != EVERY_TASK && above != lines->ancestor && above != 0)
        above = running_parent_of(above);
    for (size_t i = 0; i < lines->pending.count; i++)
        if (lines->pending.items[i] == (pid_t)pid)
            return;
    if (above != 0)
        array_push(&lines->pending, (pid_t)pid);
}

/* If the name has changed, the process has gone on to another exec, which is yet to be written. */
static bool has_known_name(const struct command_lines *lines, pid_t pid)
{
    char *comm = kernel_file_line("/proc/%ld/comm", (long)pid);
    const bool is_known =
        comm && span_is(threads_comm(&lines->session->threads, (uint32_t)pid, NONE), comm);

    free(comm);
    return is_known;
}

static void write_event(struct command_lines *lines, uint32_t pid, struct span arguments)
{
    static const struct field field = {{"cmdline", 7}, FIELD_TEXT};
    struct writer *writer = lines->session->writer;
    const uint32_t thread = threads_id(&lines->session->threads, pid, pid, NONE);
    struct output line = {0};

    arguments.length = (size_t)min_u64(arguments.length, COMMAND_LINE_MAX);
    while (arguments.length > 0) {
        output_span(&line, span_take_until(&arguments, '\0'));
        if (arguments.length > 0)
            output_char(&line, ' ');
    }
    if (lines->type == NONE)
        lines->type =
            writer_event_type(writer, &(struct event_type){EVENT_PLAIN, span_of("perf:cmdline"),
                                                           .fields = &field, .field_count = 1});

    const struct value value = value_of_span(output_contents(&line));

    writer_event(writer, &(struct event){writer->part.event_time, 0, lines->type, thread, NONE,
                                         NONE, .values = &value});
    output_free(&line);
}

void command_lines_write(struct command_lines *lines)
{
    size_t kept = 0;

    for (size_t i = 0; i < lines->pending.count; i++) {
        const pid_t pid = lines->pending.items[i];

        if (!kernel_file_read(&lines->text, "/proc/%ld/cmdline", (long)pid))
            continue;
        /* It is empty until the exec has finished, and again after the exit. */
        if (lines->text.used == 0 && running_has_process(pid))
            lines->pending.items[kept++] = pid;
        else if (lines->text.used > 0 && has_known_name(lines, pid))
            write_event(lines, (uint32_t)pid, output_contents(&lines->text));
    }
    lines->pending.count = kept;
}

void command_lines_free(struct command_lines *lines)
{
    if (!lines)
        return;
    array_free(&lines->pending);
    output_free(&lines->text);
    free(lines);
}
