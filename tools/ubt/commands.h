/* The commands, by the question that each answers, and what goes in front of each. */
#ifndef UBT_FRONT_COMMANDS_H
#define UBT_FRONT_COMMANDS_H

#include "common/io/output.h"

enum command_shape {
    SHAPE_SINK,      /* the files, read and named */
    SHAPE_FILTER,    /* the same, and it writes a stream */
    SHAPE_TWO_SIDES, /* two files, each read and named by itself */
    SHAPE_STAGE,     /* one of the usual stages: the pipeline ends with it */
    SHAPE_RECORDER,  /* the source; unwinding and naming follow it */
    SHAPE_ALONE,     /* it takes its whole command line itself */
};

/* What --run records for a command. */
enum command_recording {
    RECORDING_CPU,
    RECORDING_SCHEDULE,
    RECORDING_WALL,
    RECORDING_PATH, /* as RECORDING_WALL, and ubt-path follows */
};

struct command {
    const char *name; /* without "ubt-" */
    const char *answers;
    enum command_shape shape;
    enum command_recording recording;
    bool wants_lines;
};

/* NULL if there is none. */
const struct command *command_find(const char *name);
bool command_writes_stream(const struct command *command);
/* What tells the next stage of a pipeline that the command failed; empty if none can follow. */
struct span command_failure_text(const struct command *command);
void commands_print_help(struct output *out);

#endif
