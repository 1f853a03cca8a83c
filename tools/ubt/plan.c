#include "tools/ubt/plan.h"

#include <unistd.h>

#include "common/base/diag.h"
#include "tools/ubt/operands.h"
#include "tools/ubt/routes.h"

enum stage_side {
    SIDE_OLD,
    SIDE_NEW,
    SIDE_BOTH,
};

struct pipeline_planner {
    const struct command *command;
    struct pipeline *pipeline;
    struct routes routes;
    bool records;
    struct operands operands; /* the files, or the program to record and its arguments */
    const char *pattern;      /* the operand of -f callers or -f source */
};

static bool is_command(const struct pipeline_planner *planner, const char *name)
{
    return strcmp(planner->command->name, name) == 0;
}

static bool is_option(const struct given_option *option, const char *name)
{
    return strcmp(option->spec->name, name) == 0;
}

/* The last option of that long name that is for that tool, or NULL. `name` NULL takes any. */
static const struct given_option *find_option(const struct pipeline_planner *planner,
                                              const char *tool, const char *name)
{
    const struct command_line *line = &planner->routes.line;

    for (size_t i = line->options.count; i-- > 0;)
        if ((!name || is_option(&line->options.items[i], name)) &&
            routes_lead_to(&planner->routes, &line->options.items[i], tool))
            return &line->options.items[i];
    return NULL;
}

static bool has_value(const struct pipeline_planner *planner, const char *name, const char *value)
{
    const struct given_option *option = find_option(planner, planner->command->name, name);

    return option && strcmp(option->value, value) == 0;
}

/*
 * Two builds need two sets of symbols: of a pair of paths, the first is for OLD and the second for
 * NEW. Where the option may repeat, they are a pair only if the files have one name.
 */
static enum stage_side side_of(const struct pipeline_planner *planner,
                               const struct given_option *option)
{
    const struct command_line *line = &planner->routes.line;
    const struct given_option *other = NULL;
    size_t others = 0;

    if (!is_command(planner, "diff") || !option_names_path(option))
        return SIDE_BOTH;
    for (size_t i = 0; i < line->options.count; i++) {
        const struct given_option *next = &line->options.items[i];

        if (next != option && next->spec == option->spec &&
            (!strstr(option->spec->help, "(repeatable)") ||
             span_equal(span_basename(span_of(next->value)),
                        span_basename(span_of(option->value))))) {
            other = next;
            others++;
        }
    }
    return others != 1 ? SIDE_BOTH : option < other ? SIDE_OLD : SIDE_NEW;
}

static bool goes_to(struct pipeline_planner *planner, const struct given_option *option,
                    const char *name)
{
    if (is_option(option, "quiet") || is_option(option, "verbose") || is_option(option, "strict"))
        return true;
    if (is_option(option, "output"))
        return false;
    return routes_lead_to(&planner->routes, option, name) ||
           (strcmp(name, "unwind") == 0 && routes_lead_to(&planner->routes, option, "symbolize") &&
            routes_tool_has(&planner->routes, name, option));
}

static void add_option(struct pipeline_stage *stage, const struct given_option *option)
{
    char *name = option->spec->key < OPTION_LONG_ONLY ? format_string("-%c", option->spec->key)
                                                      : format_string("--%s", option->spec->name);

    stage_add(stage, name);
    if (option->value)
        stage_add(stage, option->value);
    free(name);
}

/* A stage with the options that are for it. */
static struct pipeline_stage *add_stage(struct pipeline_planner *planner, const char *name,
                                        enum stage_input input, enum stage_side side)
{
    const struct command_line *line = &planner->routes.line;
    struct pipeline_stage *stage = pipeline_add(planner->pipeline, name, input);

    for (size_t i = 0; i < line->options.count; i++) {
        const struct given_option *option = &line->options.items[i];

        if (goes_to(planner, option, name) &&
            (side_of(planner, option) == SIDE_BOTH || side_of(planner, option) == side))
            add_option(stage, option);
    }
    return stage;
}

/* Before a stage's operands, since they may end its options. */
static void add_output(const struct pipeline_planner *planner, struct pipeline_stage *stage)
{
    const struct given_option *output = find_option(planner, planner->command->name, "output");

    if (output)
        add_option(stage, output);
}

static void add_operands(struct pipeline_stage *stage, struct operands operands, bool ends_options)
{
    for (size_t i = 0; i < operands.count; i++)
        ends_options |= operands.items[i][0] == '-' && operands.items[i][1] != '\0';
    if (ends_options && operands.count > 0)
        stage_add(stage, "--");
    for (size_t i = 0; i < operands.count; i++)
        stage_add(stage, operands.items[i]);
}

static bool wants_path(const struct pipeline_planner *planner)
{
    return is_command(planner, "path") || find_option(planner, "path", NULL) ||
           (planner->records && planner->command->recording == RECORDING_PATH &&
            !find_option(planner, "record", NULL));
}

static void add_recorder(struct pipeline_planner *planner)
{
    struct pipeline_stage *stage = add_stage(planner, "record", INPUT_OWN, SIDE_BOTH);
    const enum command_recording recording = planner->command->recording;

    if (find_option(planner, "record", "wall") || find_option(planner, "record", "sched")) {
        /* The user has chosen. */
    } else if (recording == RECORDING_WALL || wants_path(planner)) {
        stage_add(stage, "--wall");
    } else if (recording == RECORDING_SCHEDULE) {
        stage_add(stage, "--sched");
    } else if (!find_option(planner, "record", "call-chains") &&
               !find_option(planner, "record", "call-graph") &&
               !find_option(planner, "record", "probe")) {
        stage_add(stage, "--call-graph");
        stage_add(stage, "dwarf");
    }
    add_operands(stage, planner->operands, true);
}

static void add_reader(struct pipeline_planner *planner, struct operands files,
                       enum stage_side side)
{
    struct pipeline_stage *stage = add_stage(planner, "read", INPUT_OWN, side);

    if (is_command(planner, "read"))
        add_output(planner, stage);
    add_operands(stage, files, false);
}

static bool wants_lines(const struct pipeline_planner *planner)
{
    return planner->command->wants_lines ||
           (is_command(planner, "report") &&
            (has_value(planner, "format", "lines") || has_value(planner, "format", "source") ||
             has_value(planner, "by", "file")));
}

/* Unwinding and naming, as far as the command takes them. */
static void add_names(struct pipeline_planner *planner, enum stage_side side)
{
    if (is_command(planner, "read"))
        return;
    add_stage(planner, "unwind", INPUT_PIPE, side);
    if (is_command(planner, "unwind"))
        return;

    struct pipeline_stage *stage = add_stage(planner, "symbolize", INPUT_PIPE, side);

    /* A map has neither inlined calls nor lines. */
    if (find_option(planner, "symbolize", "map"))
        return;
    if (!find_option(planner, "symbolize", "inline"))
        stage_add(stage, "--inline");
    if (wants_lines(planner) && !find_option(planner, "symbolize", "lines"))
        stage_add(stage, "--lines");
}

/* The filters that the options call for, unless one is the command itself. */
static void add_filters(struct pipeline_planner *planner, enum stage_side side)
{
    if (wants_path(planner) && !is_command(planner, "path"))
        add_stage(planner, "path", INPUT_PIPE, side);
    else if (find_option(planner, "record", "wall") && planner->command->shape == SHAPE_SINK &&
             planner->command->recording != RECORDING_SCHEDULE)
        add_stage(planner, "wall", INPUT_PIPE, side);
    if (find_option(planner, "filter", NULL) && !is_command(planner, "filter"))
        add_stage(planner, "filter", INPUT_PIPE, side);
}

/* One stream of all the input. A path's two files are a trace and the units of one boot. */
static void add_input(struct pipeline_planner *planner)
{
    if (!planner->records && wants_path(planner) && planner->operands.count == SIDES) {
        for (size_t i = 0; i < SIDES; i++) {
            add_reader(planner, (struct operands){planner->operands.items + i, 1}, SIDE_BOTH);
            add_names(planner, SIDE_BOTH);
        }
        stage_add(add_stage(planner, "merge", INPUT_SIDES, SIDE_BOTH), "--auto");
        return;
    }
    if (planner->records)
        add_recorder(planner);
    else
        add_reader(planner, planner->operands, SIDE_BOTH);
    add_names(planner, SIDE_BOTH);
}

static void add_two_sides(struct pipeline_planner *planner)
{
    if (planner->operands.count != SIDES)
        fail("%s takes two files, or two directories of files, but was given %zu; see ubt(1)",
             planner->command->name, planner->operands.count);
    for (size_t i = 0; i < SIDES; i++) {
        const enum stage_side side = i == 0 ? SIDE_OLD : SIDE_NEW;
        glob_t listing;

        add_reader(planner, operands_list(planner->operands.items + i, &listing), side);
        globfree(&listing);
        add_names(planner, side);
        add_filters(planner, side);
    }
    add_stage(planner, planner->command->name, INPUT_SIDES, SIDE_BOTH);
}

static void add_command(struct pipeline_planner *planner)
{
    const struct command *command = planner->command;

    if (command->shape == SHAPE_TWO_SIDES) {
        add_two_sides(planner);
        return;
    }
    add_input(planner);
    if (command->shape == SHAPE_SINK || command->shape == SHAPE_FILTER) {
        add_filters(planner, SIDE_BOTH);
        add_stage(planner, command->name, INPUT_PIPE, SIDE_BOTH);
    }
}

/* The tools that may take an option, in the order of their claim to it. */
static void list_routes(const struct pipeline_planner *planner, const char *names[ROUTES_MAX + 1])
{
    const enum command_shape shape = planner->command->shape;
    const bool is_read = is_command(planner, "read");
    const bool names_frames = !is_read && !is_command(planner, "unwind");
    const bool filters = shape != SHAPE_STAGE && shape != SHAPE_RECORDER;
    const char *const candidates[] = {
        planner->records ? "record" : NULL, names_frames ? "symbolize" : NULL,
        planner->records ? NULL : "read",   filters ? "path" : NULL,
        filters ? "filter" : NULL,          is_read ? NULL : "unwind",
    };
    size_t count = 0;

    names[count++] = planner->command->name;
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i] && !is_command(planner, candidates[i]))
            names[count++] = candidates[i];
    names[count] = NULL;
}

/* The place of --run among the options, or `argc`. */
static int find_run(const struct command *command, int argc, char *const argv[])
{
    if (command->shape != SHAPE_SINK && command->shape != SHAPE_FILTER)
        return argc;
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--run") == 0)
            return i;
    return argc;
}

static void parse(struct pipeline_planner *planner, const char *directory, int argc,
                  char *const argv[])
{
    const struct command *command = planner->command;
    const struct command_line *line = &planner->routes.line;
    const int run = find_run(command, argc, argv);
    const char *names[ROUTES_MAX + 1];

    planner->records = run < argc || command->shape == SHAPE_RECORDER;
    list_routes(planner, names);
    routes_parse(&planner->routes, directory, names, run, argv, command->shape == SHAPE_RECORDER);
    if (line->error)
        fail("%s; see ubt %s --help", line->error, command->name);
    planner->operands = (struct operands){line->operands.items, line->operands.count};
    if (is_command(planner, "report") && planner->operands.count > 0 &&
        (has_value(planner, "format", "callers") || has_value(planner, "format", "source"))) {
        planner->pattern = *planner->operands.items++;
        planner->operands.count--;
    }
    if (run == argc)
        return;
    if (planner->operands.count > 0)
        fail("%s: --run records a program, and takes no file; see ubt(1)",
             planner->operands.items[0]);

    const int first = run + 1 + (run + 1 < argc && strcmp(argv[run + 1], "--") == 0);

    if (first == argc)
        fail("--run needs a program, as in: ubt %s --run make -j4", command->name);
    planner->operands =
        (struct operands){(const char *const *)argv + first, (size_t)(argc - first)};
}

/* Where the result goes. A stream is not for a terminal, so there it is stored or summed up. */
static void end_plan(struct pipeline_planner *planner, struct plan *plan, bool has_output)
{
    const struct command *command = planner->command;

    if (!has_output && command_writes_stream(command) && isatty(STDOUT_FILENO)) {
        if (command->shape == SHAPE_RECORDER)
            plan->default_output = operands_new_file();
        else if (command->shape != SHAPE_STAGE)
            add_stage(planner, "summary", INPUT_PIPE, SIDE_BOTH);
    }

    struct pipeline_stage *last = &plan->pipeline.stages[plan->pipeline.count - 1];

    if (plan->default_output) {
        stage_add(last, "-o");
        stage_add(last, plan->default_output);
    } else if (!is_command(planner, "read")) {
        add_output(planner, last);
    }
    add_operands(last, (struct operands){&planner->pattern, planner->pattern != NULL}, false);
}

struct plan plan_make(const struct command *command, const char *directory, int argc,
                      char *const argv[])
{
    struct plan plan = {0};
    struct pipeline_planner planner = {.command = command, .pipeline = &plan.pipeline};

    if (command->shape == SHAPE_ALONE) {
        struct pipeline_stage *stage = pipeline_add(&plan.pipeline, command->name, INPUT_OWN);

        for (int i = 1; i < argc; i++)
            stage_add(stage, argv[i]);
        return plan;
    }
    parse(&planner, directory, argc, argv);
    if (find_option(&planner, command->name, "help") ||
        find_option(&planner, command->name, "version")) {
        add_stage(&planner, command->name, INPUT_OWN, SIDE_BOTH);
    } else {
        const struct given_option *output = find_option(&planner, command->name, "output");

        operands_check(planner.operands, planner.records, &planner.routes.line,
                       output ? output->value : "-", command->name);
        add_command(&planner);
        end_plan(&planner, &plan, output != NULL);
    }
    routes_free(&planner.routes);
    return plan;
}
