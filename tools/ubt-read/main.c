/* ubt-read: any supported trace file to a stream. */
#include <sys/stat.h>

#include "common/tool/tool.h"
#include "formats/boot/read.h"
#include "formats/foreign/foreign.h"
#include "formats/perf/data/read.h"
#include "tools/ubt-read/readers.h"

enum {
    OPTION_DEPTH_LIMIT = OPTION_LONG_ONLY,
    OPTION_MARK,
    OPTION_STEP,
    OPTION_HANDOFF,
    READERS_MAX = 32,
    LARGE_FILE_SIZE = 512 << 10,
};

static const struct option_spec OPTIONS[] = {
    {'f', "format", "FORMAT", "read as FORMAT, instead of telling by the content"},
    {OPTION_DEPTH_LIMIT, "depth-limit", "N",
     "U-Boot: calls at depth N have no exits (0: all have)"},
    {OPTION_MARK, "mark", "NAME=RE", "boot log: the first line that matches RE is a milestone"},
    {OPTION_STEP, "step", "RE", "boot log: a matching line is a step, named by RE's group"},
    {OPTION_HANDOFF, "handoff", "DURATION", "boot log: from U-Boot's last mark to the kernel"},
    {0},
};

static const struct tool_spec SPEC = {
    .name = "ubt-read",
    .summary = "Turn trace files into a stream, repairing what a capture lacks.",
    .example = "ubt-read trace.bin | ubt-symbolize -m System.map | ubt-fold",
    .options = OPTIONS,
    .product = PRODUCT_STREAM,
};

static const struct reader *choose_reader(const struct given_option *option)
{
    const char *names[READERS_MAX + 1] = {0};

    for (size_t i = 0; i < READERS_MAX && READERS[i]; i++)
        names[i] = READERS[i]->name;
    return READERS[option_choice(option, names)];
}

static struct read_mark parse_mark(const struct given_option *option)
{
    struct span expression = span_of(option->value);
    struct read_mark mark = {.name = span_take_until(&expression, '=')};

    if (mark.name.length == 0 || expression.length == 0)
        fail("--mark %s: expected NAME=RE, as in 'login=login:'", option->value);
    patterns_add(&mark.pattern, expression.data, PATTERN_EXTENDED, "--mark");
    return mark;
}

static bool is_large_file(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && status.st_size >= LARGE_FILE_SIZE;
}

int main(int argc, char *argv[])
{
    struct tool *tool = tool_start(&SPEC, argc, argv);
    const struct reader *reader = NULL;
    struct read_options options = {0};
    ARRAY(struct read_mark) marks = {0};
    struct patterns steps = {0};

    for (const struct given_option *option; (option = tool_next_option(tool));) {
        if (option->spec->key == 'f') {
            reader = choose_reader(option);
        } else if (option->spec->key == OPTION_MARK) {
            array_push(&marks, parse_mark(option));
        } else if (option->spec->key == OPTION_STEP) {
            patterns_add(&steps, option->value, PATTERN_WITH_GROUP, "--step");
            options.steps = &steps;
        } else if (option->spec->key == OPTION_HANDOFF) {
            options.has_handoff = true;
            options.handoff = option_duration(option);
        } else {
            options.has_depth_limit = true;
            options.depth_limit = (uint32_t)option_number(option, 0, DEPTH_MAX);
        }
    }
    options.marks = marks.items;
    options.mark_count = marks.count;
    if ((marks.count > 0 || options.steps) && !reader)
        reader = &BOOT_READER;
    for (size_t i = 0; i < tool_input_count(tool); i++) {
        perf_refuse_directory(tool_input_path(tool, i));
        foreign_refuse_directory(tool_input_path(tool, i));
        if (is_large_file(tool_input_path(tool, i)))
            memory_use_huge_pages();

        struct input *in = tool_open_input(tool, tool_input_path(tool, i));

        in->shows_progress = true;
        read_trace(in, reader, tool->writer, &options);
        input_close(in);
    }
    for (size_t i = 0; i < marks.count; i++)
        patterns_free(&marks.items[i].pattern);
    array_free(&marks);
    patterns_warn_unmatched(&steps, "line");
    patterns_free(&steps);
    return tool_finish(tool, STATUS_DONE);
}
