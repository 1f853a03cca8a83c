/*
 * Which stage takes each option of a command line. A tool is asked for its options with --help,
 * and only if the tools before it in the order given lack one, so that no list is kept here.
 */
#ifndef UBT_FRONT_ROUTES_H
#define UBT_FRONT_ROUTES_H

#include <sys/types.h>

#include "common/tool/options.h"

enum {
    ROUTES_MAX = 8
};

struct route {
    const char *name; /* without "ubt-" */
    pid_t child;      /* that prints its help; positive once it has been started */
    int from_child;
    struct output help; /* holds the strings of `options` */
    ARRAY(struct option_spec) options;
};

struct routes {
    const char *directory;
    struct route items[ROUTES_MAX];
    size_t count;
    struct command_line line;
};

/* `names` ends with NULL; an option goes to the first that has it. `argv[0]` is passed over. */
void routes_parse(struct routes *routes, const char *directory, const char *const names[], int argc,
                  char *const argv[], bool operand_ends_options);
void routes_free(struct routes *routes);

/* Whether the option was routed to that tool. */
bool routes_lead_to(const struct routes *routes, const struct given_option *option,
                    const char *name);
/* Whether that tool, which is one of the names, has an option of the same long name. */
bool routes_tool_has(struct routes *routes, const char *name, const struct given_option *option);

#endif
