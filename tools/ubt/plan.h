/* From a command line to its pipeline. */
#ifndef UBT_FRONT_PLAN_H
#define UBT_FRONT_PLAN_H

#include "tools/ubt/commands.h"
#include "tools/ubt/pipeline.h"

struct plan {
    struct pipeline pipeline;
    char *default_output; /* the file that was chosen for a recording, or NULL */
};

/* `argv[0]` is the command's name, and `directory` has the tools. Fails on a mistake. */
struct plan plan_make(const struct command *command, const char *directory, int argc,
                      char *const argv[]);

#endif
