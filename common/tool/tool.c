#include "common/tool/tool.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/io/descriptor.h"
#include "common/io/unpack.h"
#include "common/tool/result.h"
#include "common/tool/signals.h"
#include "common/tool/version.h"

enum {
    OPTION_STRICT = OPTION_LONG_ONLY + 1000,
    OPTION_VERSION,
};

static const struct option_spec SHARED_OPTIONS[] = {
    {'o', "output", "FILE", "write to FILE, which appears whole or not at all"},
    {OPTION_STRICT, "strict", NULL, "fail on damaged or empty input"},
    {'q', "quiet", NULL, "print no warnings"},
    {'v', "verbose", NULL, "also print what is normal in a capture"},
    {'h', "help", NULL, "print this help"},
    {OPTION_VERSION, "version", NULL, "print the version"},
    {0},
};

/* Static, because failing must work before anything is allocated. */
static struct tool the_tool;
static const char *result_path; /* given with -o, or NULL */
/* The regular file that the result goes to, if there is one already. */
static struct stat result_file;
static bool result_file_exists;
/* If true, nothing may be written to the result, not even the failure text. */
static bool result_is_input;

/* The descriptor for telling the next stage of a failure, or -1. Does not open a FIFO. */
static int failure_descriptor(const struct tool *tool)
{
    if (result_is_input || (tool->out ? tool->out->broken : !result_is_standard(result_path)))
        return -1;

    const int fd = tool->out ? tool->out->fd : STDOUT_FILENO;

    return isatty(fd) ? -1 : fd;
}

/* Writes the failure marker for the next stage, without allocating and without failing again. */
static void write_failure(const struct tool *tool)
{
    struct output *out = tool->out;
    const int fd = out || result_is_standard(result_path) ? failure_descriptor(tool)
                                                          : result_open_fifo(result_path);
    struct span text = span_of(tool->failure_text);

    if (fd < 0)
        return;
    if (tool->spec->product == PRODUCT_STREAM)
        text = stream_failure_bytes(!out || output_offset(out) == 0);
    if (tool->spec->product == PRODUCT_STREAM && out)
        output_try_flush(out);
    descriptor_write(fd, text.data, text.length);
}

static void on_failure(void)
{
    signals_clean_up();
    write_failure(&the_tool);
    _exit(STATUS_TROUBLE);
}

/* A stream needs no failure marker: its reader detects the missing end record. */
static void on_fatal_signal(void)
{
    const int fd = failure_descriptor(&the_tool);

    if (fd >= 0 && the_tool.failure_text)
        descriptor_write_last(fd, the_tool.failure_text, strlen(the_tool.failure_text));
}

void tool_refuse_usage(const char *format, ...)
{
    char text[1024];
    va_list values;

    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    fail("%s; see %s --help", text, diag_program());
}

/* Opens any closed standard descriptor, so that the next file opened does not take its number. */
static void occupy_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static _Noreturn void print_about(struct tool *tool, const struct option_spec *const tables[],
                                  bool help)
{
    const struct tool_spec *spec = tool->spec;
    struct output *out = tool->out = &tool->result;

    *out = result_open(NULL);
    if (help) {
        output_format(out, "usage: %s [options] %s\n%s\n\n", spec->name,
                      spec->operands ? spec->operands : "[FILE...]", spec->summary);
        options_print_help(out, tables);
        output_format(out, "\nexample:\n  %s\n\nSee %s(1) and ubt(7).\n", spec->example,
                      spec->name);
    } else {
        output_format(out, "%s %s (stream format %d)\n", spec->name, UBT_VERSION, STREAM_MAJOR);
    }
    exit(tool_finish(tool, STATUS_DONE));
}

static bool is_shared(const struct option_spec *spec)
{
    for (size_t i = 0; i < COUNT_OF(SHARED_OPTIONS); i++)
        if (spec == &SHARED_OPTIONS[i])
            return true;
    return false;
}

/* Returns the path given with -o, or NULL. */
static const char *apply_shared_options(struct tool *tool, const struct option_spec *const tables[],
                                        struct diag_settings *settings)
{
    const char *path = NULL;

    for (size_t i = 0; i < tool->line.options.count; i++) {
        const struct given_option *option = &tool->line.options.items[i];
        const int key = is_shared(option->spec) ? option->spec->key : 0;

        if (key == 'h' || key == OPTION_VERSION)
            print_about(tool, tables, key == 'h');
        else if (key == 'o')
            path = option->value;
        else if (key == OPTION_STRICT)
            settings->strict = true;
        else if (key != 0)
            settings->verbosity = key == 'q' ? VERBOSITY_QUIET : VERBOSITY_VERBOSE;
    }
    return path;
}

bool tool_path_is_stream(const char *path)
{
    struct stat status;

    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        access(path, R_OK) != 0)
        return false;

    struct input *in = input_open(path);
    const bool is_stream = stream_recognise(in);

    input_close(in);
    return is_stream;
}

static bool is_result_file(const char *path)
{
    struct stat status;

    return result_file_exists &&
           (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) == 0 &&
           status.st_dev == result_file.st_dev && status.st_ino == result_file.st_ino;
}

/*
 * Refuses an input that is also the output: a capture may be the only copy, and a filter that
 * appends to its input never ends. A filter may rewrite a stream with -o, as sort -o does.
 */
static void refuse_if_result(const struct tool *tool, const char *input)
{
    if (!is_result_file(input))
        return;
    if (!result_is_replaced(result_path)) {
        result_is_input = true;
        fail("%s: is an input and also the output; write to another file",
             strcmp(input, "-") == 0 ? "standard input" : input);
    }
    if (tool->spec->product != PRODUCT_STREAM || !tool_path_is_stream(result_path))
        fail("%s: is an input, which -o would replace; name another file", result_path);
}

/* Runs before anything is written. tool_open_input() checks again each operand that it opens. */
static void protect_inputs(const struct tool *tool)
{
    const struct command_line *line = &tool->line;
    const int error = result_is_standard(result_path) ? fstat(STDOUT_FILENO, &result_file)
                                                      : stat(result_path, &result_file);

    result_file_exists = error == 0 && S_ISREG(result_file.st_mode);
    /*
     * An empty file has nothing to lose, and an operand such as a pattern may have the same name.
     */
    if (!result_file_exists || (result_file.st_size == 0 && !result_is_replaced(result_path)))
        return;
    for (size_t i = 0; i < tool_input_count(tool) && !tool->spec->runs_command; i++)
        refuse_if_result(tool, tool_input_path(tool, i));
    if (tool->spec->runs_command && strchr(tool_input_path(tool, 0), '/'))
        refuse_if_result(tool, tool_input_path(tool, 0));
    for (size_t i = 0; i < line->options.count; i++) {
        const struct given_option *option = &line->options.items[i];

        if (!is_shared(option->spec) && span_is(span_of(option->spec->value), "FILE"))
            refuse_if_result(tool, option->value);
    }
}

/* After a mistake in the options the output format is unknown, so a next stage is assumed. */
static bool needs_failure_text(const struct tool *tool)
{
    return !tool->spec->has_next_stage || tool->spec->has_next_stage(&tool->line) ||
           (tool->line.error &&
            (!result_is_standard(result_path) || descriptor_is_pipe(STDOUT_FILENO)));
}

struct tool *tool_start(const struct tool_spec *spec, int argc, char *const argv[])
{
    const struct option_spec *const all_tables[] = {spec->options, SHARED_OPTIONS, NULL};
    const struct option_spec *const *tables = all_tables + (spec->options ? 0 : 1);
    struct diag_settings settings = {spec->name, VERBOSITY_NORMAL, false, on_failure,
                                     signals_end_if_interrupted};
    struct tool *tool = &the_tool;

    tool->spec = spec;
    tool->failure_text = spec->failure_text;
    diag_configure(&settings);
    occupy_standard_descriptors();
    signals_install(on_fatal_signal);
    tool->line = options_parse(tables, argc, argv, spec->runs_command);
    result_path = apply_shared_options(tool, tables, &settings);
    diag_configure(&settings);
    if (!needs_failure_text(tool))
        tool->failure_text = NULL;
    protect_inputs(tool);
    if (tool->line.error)
        tool_refuse_usage("%s", tool->line.error);
    tool->result = result_open(result_path);
    tool->out = &tool->result;
    if (spec->product != PRODUCT_TEXT && isatty(tool->out->fd))
        tool_refuse_usage("this output is not for a terminal; use a pipe, or -o FILE, as in: %s",
                          spec->example);
    if (spec->product == PRODUCT_STREAM)
        tool->writer = writer_open(tool->out);
    return tool;
}

const struct given_option *tool_next_option(struct tool *tool)
{
    while (tool->next_option < tool->line.options.count) {
        const struct given_option *option = &tool->line.options.items[tool->next_option++];

        if (!is_shared(option->spec))
            return option;
    }
    return NULL;
}

const char *tool_take_operand(struct tool *tool)
{
    const char **operands = tool->line.operands.items;

    if (tool->line.operands.count == 0)
        return NULL;

    const char *first = operands[0];

    memmove(operands, operands + 1, --tool->line.operands.count * sizeof *operands);
    return first;
}

size_t tool_input_count(const struct tool *tool)
{
    return tool->line.operands.count > 0 ? tool->line.operands.count : 1;
}

const char *tool_input_path(const struct tool *tool, size_t index)
{
    return tool->line.operands.count > 0 ? tool->line.operands.items[index] : "-";
}

struct input *tool_open_input(struct tool *tool, const char *path)
{
    refuse_if_result(tool, path);

    struct input *in = input_open(path);

    if (descriptor_is_pipe(in->fd))
        signals_let_interrupt_pass();
    if (tool->spec->product != PRODUCT_BINARY && !tool->failure_text)
        in->flush_when_idle = tool->out;
    /* The stage before was stopped before it could write anything. */
    if (input_fill(in, 1) == 0)
        diag_cut_input();
    input_unpack(in);
    return in;
}

/* A filter reports empty input when its part ends, so that later stages get the finding. */
static void note_empty(struct tool *tool, struct trace *trace, const char *name)
{
    struct findings own = {.subject = name};
    struct findings *findings = tool->writer ? &tool->writer->findings : &own;

    findings->subject = name;
    findings_add(findings, &FINDING_EMPTY, 1, NULL);
    findings_add(&trace->findings, &FINDING_EMPTY, 1, NULL);
    if (!tool->writer)
        finding_announce(&own.list.items[0], name);
    findings_clear(&own);
}

void tool_judge_input(struct tool *tool, struct trace *trace, const char *name)
{
    if (trace_is_empty(trace) && findings_count(&trace->findings, FINDING_EMPTY.key) == 0)
        note_empty(tool, trace, name);
    diag_enforce_strict();
}

void tool_read(struct tool *tool, struct trace *trace, const struct stream_handlers *handlers,
               void *context)
{
    const char *name = NULL;

    for (size_t i = 0; i < tool_input_count(tool); i++) {
        struct input *in = tool_open_input(tool, tool_input_path(tool, i));

        name = in->name;
        if (input_fill(in, 1) == 0)
            note_empty(tool, trace, name);
        tool->in = in;
        stream_read(in, trace, handlers, context);
        tool->in = NULL;
        input_close(in);
    }
    tool_judge_input(tool, trace, name);
}

void tool_suggest_symbolize(const struct trace *trace)
{
    if (findings_count(&trace->findings, FINDING_STACK_COPIES.key) > 0)
        diag_warn("samples recorded with --call-graph dwarf lack their callers in user code; "
                  "add ubt-unwind before ubt-symbolize");
    if (findings_count(&trace->findings, FINDING_LINK_REGISTERS.key) > 0)
        diag_warn("samples of AArch64 may lack their leaf's caller; "
                  "add ubt-unwind before ubt-symbolize");
    if (trace->has_frames && !trace->has_names && !trace_is_empty(trace))
        diag_warn("the trace %s, so addresses are shown; "
                  "add ubt-symbolize before %s (for U-Boot, with -m System.map)",
                  trace->has_some_names ? "has names for only some frames" : "has no names",
                  diag_program());
}

bool tool_wants_colour(const struct tool *tool)
{
    const char *refused = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");

    return isatty(tool->out->fd) && !(refused && refused[0]) && terminal &&
           strcmp(terminal, "dumb") != 0;
}

int tool_finish(struct tool *tool, enum status status)
{
    if (tool->writer)
        writer_finish(tool->writer);
    diag_enforce_strict();
    result_commit(tool->out);
    writer_free(tool->writer);
    options_free(&tool->line);
    return (int)status;
}
