/*
 * The contract that every tool keeps (see ubt(7)), in one place: the shared options, inputs and
 * output, empty input, --strict, signals and exit statuses. A tool's main() is
 *
 *     struct tool *tool = tool_start(&spec, argc, argv);
 *     for (const struct given_option *option; (option = tool_next_option(tool));) ...
 *     tool_read(tool, &trace, &handlers, &state);
 *     ... write to tool->out ...
 *     return tool_finish(tool, STATUS_DONE);
 *
 * From tool_start() on, fail() tells later stages, removes an unfinished file, and exits with 2.
 */
#ifndef UBT_TOOL_TOOL_H
#define UBT_TOOL_TOOL_H

#include "common/base/diag.h"
#include "common/stream/reader.h"
#include "common/stream/writer.h"
#include "common/tool/options.h"

enum status {
    STATUS_DONE,
    STATUS_NO,
    STATUS_TROUBLE,
};

enum tool_product {
    PRODUCT_TEXT,
    PRODUCT_BINARY, /* never to a terminal */
    PRODUCT_STREAM, /* binary, through tool->writer */
};

struct tool_spec {
    const char *name;
    const char *operands; /* for the usage line; NULL means "[FILE...]" */
    const char *summary;
    const char *example;
    const struct option_spec *options; /* besides -o, -q, -v, -h, --strict and --version */
    enum tool_product product;
    bool runs_command;        /* the first operand ends the options */
    const char *failure_text; /* ends the output after a failure or a signal, for the next stage */
    /* Whether these options, not yet checked, call for `failure_text`. NULL if all do. */
    bool (*has_next_stage)(const struct command_line *line);
};

struct tool {
    const struct tool_spec *spec;
    struct input *in; /* the one that tool_read() is at */
    struct output *out;
    struct writer *writer;    /* with PRODUCT_STREAM; the header is already out */
    const char *failure_text; /* the spec's, until the tool changes it */
    struct command_line line;
    size_t next_option;
    struct output result;
};

/* Deals with --help, --version and mistakes in the options by exiting. */
struct tool *tool_start(const struct tool_spec *spec, int argc, char *const argv[]);
/* The tool's own options, in the order given, and then NULL. */
const struct given_option *tool_next_option(struct tool *tool);
/* For operands or combinations that make no sense; adds where to find help. */
_Noreturn void tool_refuse_usage(const char *format, ...) PRINTF_LIKE(1, 2);

/* Takes off the first operand, which is not a file; NULL if there is none. */
const char *tool_take_operand(struct tool *tool);
/* The operands as files; none means standard input. */
size_t tool_input_count(const struct tool *tool);
const char *tool_input_path(const struct tool *tool, size_t index);
/* Whether a path names a regular file that starts as a stream does. */
bool tool_path_is_stream(const char *path);
/* Opens a trace, unpacked if it is compressed. The caller closes it. */
struct input *tool_open_input(struct tool *tool, const char *path);

/* Reads every operand as a stream, then calls tool_judge_input(). */
void tool_read(struct tool *tool, struct trace *trace, const struct stream_handlers *handlers,
               void *context);
/*
 * After a trace is read: reports an empty one, unless an earlier stage has, and applies --strict.
 */
void tool_judge_input(struct tool *tool, struct trace *trace, const char *name);
/* For a sink that shows names: says to add ubt-symbolize or ubt-unwind if one is missing. */
void tool_suggest_symbolize(const struct trace *trace);
/* Whether the result goes to a terminal that has not asked for NO_COLOR. */
bool tool_wants_colour(const struct tool *tool);

/* Ends the stream, completes the output, releases the tool, and returns `status`. */
int tool_finish(struct tool *tool, enum status status);

#endif
