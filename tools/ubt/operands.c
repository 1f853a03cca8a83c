#include "tools/ubt/operands.h"

#include <sys/stat.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "common/tool/result.h"
#include "tools/ubt/programs.h"

bool option_names_path(const struct given_option *option)
{
    const struct span kind = span_of(option->spec->value);

    return span_is(kind, "FILE") || span_is(kind, "DIR");
}

static void refuse_if_output(const char *input, const char *output)
{
    struct stat in, out;

    if ((strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &in) : stat(input, &in)) == 0 &&
        (result_is_standard(output) ? fstat(STDOUT_FILENO, &out) : stat(output, &out)) == 0 &&
        S_ISREG(out.st_mode) && in.st_dev == out.st_dev && in.st_ino == out.st_ino)
        fail("%s: is an input and also the output; write to another file",
             strcmp(input, "-") == 0 ? "standard input" : input);
}

static void refuse_if_program(const char *operand, const char *command)
{
    char *program = access(operand, F_OK) != 0 ? program_find(operand) : NULL;

    if (program)
        fail("%s: no such file; to record the program, use: ubt %s --run %s", operand, command,
             operand);
}

void operands_check(struct operands operands, bool records, const struct command_line *line,
                    const char *output, const char *command)
{
    for (size_t i = 0; i < line->options.count; i++)
        if (strcmp(line->options.items[i].spec->name, "output") != 0 &&
            option_names_path(&line->options.items[i]))
            refuse_if_output(line->options.items[i].value, output);
    if (operands.count == 0 && !records)
        refuse_if_output("-", output);
    for (size_t i = 0; i < operands.count && (i == 0 || !records); i++)
        refuse_if_output(operands.items[i], output);
    if (operands.count > 0 && !records && strcmp(command, "diff") != 0)
        refuse_if_program(operands.items[0], command);
}

struct operands operands_list(const char *const *path, glob_t *listing)
{
    struct output pattern = {0};
    struct stat status;

    *listing = (glob_t){0};
    if (stat(*path, &status) != 0 || !S_ISDIR(status.st_mode))
        return (struct operands){path, 1};
    for (const char *c = *path; *c; c++) {
        if (strchr("\\*?[", *c))
            output_char(&pattern, '\\');
        output_char(&pattern, *c);
    }
    output_text(&pattern, span_ends_with(span_of(*path), "/") ? "*" : "/*");
    output_char(&pattern, '\0');
    if (glob(output_contents(&pattern).data, 0, NULL, listing) != 0)
        fail("%s: found no file in the directory", *path);
    output_free(&pattern);
    return (struct operands){(const char *const *)listing->gl_pathv, listing->gl_pathc};
}

char *operands_new_file(void)
{
    char *path = format_string("trace.ubt");

    for (unsigned n = 2; access(path, F_OK) == 0; n++) {
        free(path);
        path = format_string("trace-%u.ubt", n);
    }
    return path;
}
