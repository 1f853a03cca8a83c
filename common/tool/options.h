/* The option parser: short and long options, in any order among the operands, and their help. */
#ifndef UBT_TOOL_OPTIONS_H
#define UBT_TOOL_OPTIONS_H

#include "common/base/intervals.h"
#include "common/base/patterns.h"
#include "common/io/output.h"

enum {
    /* Keys from here up are for options that have no letter. */
    OPTION_LONG_ONLY = 256
};

/* A table of these ends with a zeroed row. */
struct option_spec {
    int key;
    const char *name;
    const char *value; /* what to call its value, or NULL if it takes none */
    const char *help;
};

struct given_option {
    const struct option_spec *spec;
    const char *value;
};

struct command_line {
    ARRAY(struct given_option) options;
    ARRAY(const char *) operands;
    char *error; /* the first mistake, or NULL */
};

/*
 * Goes on past a mistake, so that the caller still learns where output was meant to go. `tables`
 * ends with NULL. With `operand_ends_options`, the first operand starts another command's line.
 */
struct command_line options_parse(const struct option_spec *const tables[], int argc,
                                  char *const argv[], bool operand_ends_options);
void options_free(struct command_line *line);
void options_print_help(struct output *out, const struct option_spec *const tables[]);

/* An option's value. These fail, naming the option, on one that they cannot take. */
uint64_t option_duration(const struct given_option *option);
/* "us" or "ns", in nanoseconds. */
uint64_t option_time_unit(const struct given_option *option);
uint64_t option_number(const struct given_option *option, uint64_t least, uint64_t most);
/* Adds a list such as 1,3-5 to the set. */
void option_ids(const struct given_option *option, struct intervals *ids);
uint64_t option_address(const struct given_option *option);
/* Of [RE=]REST, adds any RE to `patterns` and returns REST; NULL if RE is empty. */
const char *option_after_pattern(const struct given_option *option, struct patterns *patterns);
/* The index of the value among `choices`, which ends with NULL. */
unsigned option_choice(const struct given_option *option, const char *const choices[]);
_Noreturn void option_refuse(const struct given_option *option, const char *expected);

#endif
