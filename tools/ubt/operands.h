/* The files of a command line. */
#ifndef UBT_FRONT_OPERANDS_H
#define UBT_FRONT_OPERANDS_H

#include <glob.h>

#include "common/tool/options.h"

struct operands {
    const char *const *items;
    size_t count;
};

bool option_names_path(const struct given_option *option);

/*
 * Refuses an input that is also the output, since the last stage is not told of the inputs, and a
 * program that is given as a file. With `records`, the operands are a program and its arguments.
 */
void operands_check(struct operands operands, bool records, const struct command_line *line,
                    const char *output, const char *command);
/* The file itself, or the files in a directory. The caller gives `listing` to globfree(). */
struct operands operands_list(const char *const *path, glob_t *listing);
/* trace.ubt, or a name like it that is not taken. The caller frees it. */
char *operands_new_file(void);

#endif
