#include "tools/ubt/commands.h"

#include "common/io/failure.h"
#include "common/stream/writer.h"

/* A row without a name is a heading. */
static const struct command COMMANDS[] = {
    {.answers = "What took the time, and what should I cut?"},
    {"summary", "one page: the phases, the longest steps, what to do next", SHAPE_SINK,
     RECORDING_PATH, false},
    {"path", "the critical path of a boot or a command", SHAPE_FILTER, RECORDING_WALL, false},
    {"view", "browse the tables, the tree and the source on the terminal", SHAPE_SINK,
     RECORDING_CPU, true},
    {"report", "a table: by function, file or thread, as a tree, by caller", SHAPE_SINK,
     RECORDING_CPU, false},
    {"flame", "a flame graph, as one SVG file", SHAPE_SINK, RECORDING_CPU, false},

    {.answers = "What happened when, and what waited?"},
    {"timeline", "calls and tasks in time order, as one SVG file", SHAPE_SINK, RECORDING_SCHEDULE,
     false},
    {"replay", "the calls in order, with their durations", SHAPE_SINK, RECORDING_CPU, false},
    {"sched", "who waited for a CPU", SHAPE_SINK, RECORDING_SCHEDULE, false},
    {"wall", "each thread's time on the CPU and off it", SHAPE_FILTER, RECORDING_WALL, false},

    {.answers = "Did it get slower?"},
    {"diff", "OLD and NEW compared, each a file or a directory of runs", SHAPE_TWO_SIDES,
     RECORDING_CPU, false},
    {"check", "can the trace be trusted, and is it within its limits?", SHAPE_SINK, RECORDING_CPU,
     false},

    {.answers = "How do I get a trace?"},
    {"record", "record a command, a process or the system into a file", SHAPE_RECORDER,
     RECORDING_CPU, true},
    {"bpf", "run a BPF object", SHAPE_ALONE, RECORDING_CPU, false},

    {.answers = "For other programs:"},
    {"fold", NULL, SHAPE_SINK, RECORDING_CPU, false},
    {"dump", NULL, SHAPE_SINK, RECORDING_CPU, false},
    {"perfetto", NULL, SHAPE_SINK, RECORDING_CPU, false},
    {"chrome", NULL, SHAPE_SINK, RECORDING_CPU, false},
    {"pprof", NULL, SHAPE_SINK, RECORDING_CPU, true},
    {"ftrace", NULL, SHAPE_SINK, RECORDING_CPU, false},
    {"proftool", NULL, SHAPE_ALONE, RECORDING_CPU, false},

    {.answers = "For a stream:"},
    {"read", NULL, SHAPE_STAGE, RECORDING_CPU, false},
    {"unwind", NULL, SHAPE_STAGE, RECORDING_CPU, false},
    {"symbolize", NULL, SHAPE_STAGE, RECORDING_CPU, false},
    {"filter", NULL, SHAPE_FILTER, RECORDING_CPU, false},
    {"pair", NULL, SHAPE_FILTER, RECORDING_CPU, false},
    {"merge", NULL, SHAPE_TWO_SIDES, RECORDING_CPU, false},
};

const struct command *command_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        if (COMMANDS[i].name && strcmp(COMMANDS[i].name, name) == 0)
            return &COMMANDS[i];
    return NULL;
}

bool command_writes_stream(const struct command *command)
{
    return command->shape == SHAPE_FILTER || command->shape == SHAPE_STAGE ||
           command->shape == SHAPE_RECORDER || strcmp(command->name, "merge") == 0;
}

struct span command_failure_text(const struct command *command)
{
    if (command_writes_stream(command))
        return stream_failure_bytes(true);
    if (strcmp(command->name, "fold") == 0)
        return span_of(FOLDED_FAILURE_LINE "\n");
    return span_of(strcmp(command->name, "ftrace") == 0 ? DAT_FAILURE_TEXT : NULL);
}

void commands_print_help(struct output *out)
{
    output_text(out, "usage: ubt [-n] COMMAND [OPTION]... FILE...\n"
                     "       ubt [-n] COMMAND [OPTION]... --run PROGRAM [ARGUMENT]...\n");
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        const struct command *command = &COMMANDS[i];

        if (!command->name)
            output_format(out, "\n%s", command->answers);
        else if (command->answers)
            output_format(out, "\n  %-9s %s", command->name, command->answers);
        else
            output_format(out, " %s", command->name);
    }
    output_text(out, "\n\nTry: ubt summary console.log. -n prints the pipeline; see ubt(1).\n");
}
