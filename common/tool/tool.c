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
static bool result_is_elsewhere;

/* Tells the next stage, as well as can be done without allocating and without failing again. */
static void write_failure(const struct tool *tool)
{
    const struct output *out = tool->out;
    const int fd = out ? out->fd : STDOUT_FILENO;
    struct span text = span_of(tool->failure_text);

    if (out ? out->broken : result_is_elsewhere)
        return;
    if (tool->spec->product == PRODUCT_STREAM)
        text = stream_failure_bytes(!out || output_offset(out) == 0);
    if (text.length == 0 || isatty(fd))
        return;
    if (tool->spec->product == PRODUCT_STREAM && out)
        descriptor_write(fd, out->buffer, out->used);
    descriptor_write(fd, text.data, text.length);
}

static void on_failure(void)
{
    signals_clean_up();
    write_failure(&the_tool);
    _exit(STATUS_TROUBLE);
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

/* Otherwise the next file opened would be taken for one of them. */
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

static bool is_same_file(const char *path, const struct stat *other)
{
    struct stat status;
    const int error = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status);

    return error == 0 && status.st_dev == other->st_dev && status.st_ino == other->st_ino;
}

/*
 * A capture may be the only one there is. A filter may rewrite a stream in place, as sort -o does.
 */
static void refuse_to_replace_input(const struct tool *tool, const char *path)
{
    const struct command_line *line = &tool->line;
    struct stat result;
    bool is_input = false;

    if (stat(path, &result) != 0 || !S_ISREG(result.st_mode))
        return;
    for (size_t i = 0; i < tool_input_count(tool) && !tool->spec->runs_command; i++)
        is_input |= is_same_file(tool_input_path(tool, i), &result);
    for (size_t i = 0; i < line->options.count; i++) {
        const struct given_option *option = &line->options.items[i];

        if (!is_shared(option->spec) && span_is(span_of(option->spec->value), "FILE"))
            is_input |= is_same_file(option->value, &result);
    }
    if (is_input && !(tool->spec->product == PRODUCT_STREAM && tool_path_is_stream(path)))
        fail("%s: is an input, which -o would replace; name another file", path);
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
    signals_install();
    tool->line = options_parse(tables, argc, argv, spec->runs_command);

    const char *path = apply_shared_options(tool, tables, &settings);

    diag_configure(&settings);
    result_is_elsewhere = !result_is_standard(path);
    if (tool->line.error)
        tool_refuse_usage("%s", tool->line.error);
    if (result_is_elsewhere)
        refuse_to_replace_input(tool, path);
    tool->result = result_open(path);
    tool->out = &tool->result;
    if (spec->product != PRODUCT_TEXT && isatty(tool->out->fd))
        tool_refuse_usage("binary output is not for a terminal; use a pipe, or -o FILE, as in: %s",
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

/* A filter says so when its part ends, so that the finding travels on. */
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
    if (trace->has_frames && !trace->has_names && !trace_is_empty(trace))
        diag_warn("the trace has no names, so addresses are shown; "
                  "add ubt-symbolize before %s (for U-Boot, with -m System.map)",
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
