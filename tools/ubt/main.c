/* ubt: runs the usual pipeline into one of the tools. */
#include <signal.h>
#include <unistd.h>

#include "common/io/descriptor.h"
#include "common/tool/tool.h"
#include "common/tool/version.h"
#include "tools/ubt/plan.h"
#include "tools/ubt/programs.h"

/* Set once the pipeline is known to be one that runs. */
static const struct command *running;

static void on_failure(void)
{
    const struct span text = running ? command_failure_text(running) : span_of(NULL);

    if (descriptor_is_pipe(STDOUT_FILENO))
        descriptor_write(STDOUT_FILENO, text.data, text.length);
    _exit(STATUS_TROUBLE);
}

static bool is_either(const char *word, const char *one, const char *other)
{
    return strcmp(word, one) == 0 || strcmp(word, other) == 0;
}

static _Noreturn void refuse_command(const char *word)
{
    if (access(word, F_OK) == 0)
        fail("%s: a command comes before the file, as in: ubt summary %s", word, word);
    fail("%s is not a command; ubt alone lists them", word);
}

/* `argv[0]` is the command's name. Prints the pipeline to `out` unless that is NULL. */
static int run_command(const char *self, int argc, char *const argv[], struct output *out)
{
    const struct command *command = command_find(argv[0]);
    int status = STATUS_DONE;

    if (!command)
        refuse_command(argv[0]);
    running = out ? NULL : command;

    char *directory = program_directory(self);
    struct plan plan = plan_make(command, directory, argc, argv);

    if (out)
        pipeline_print(out, &plan.pipeline);
    else
        status = pipeline_run(&plan.pipeline, directory);
    if (!out && plan.default_output && access(plan.default_output, F_OK) == 0)
        diag_report("wrote %s; next, try: ubt summary %s", plan.default_output,
                    plan.default_output);
    pipeline_free(&plan.pipeline);
    free(plan.default_output);
    free(directory);
    return status;
}

int main(int argc, char *argv[])
{
    diag_configure(&(struct diag_settings){"ubt", VERBOSITY_NORMAL, false, on_failure, NULL});
    /* If this is ignored, the stages' statuses are lost. */
    signal(SIGCHLD, SIG_DFL);

    struct output out = output_to_descriptor(STDOUT_FILENO, "standard output");
    const bool prints = argc > 1 && is_either(argv[1], "-n", "--dry-run");
    const int first = prints ? 2 : 1;
    int status = STATUS_DONE;

    if (first >= argc || is_either(argv[first], "-h", "--help") || strcmp(argv[first], "help") == 0)
        commands_print_help(&out);
    else if (strcmp(argv[first], "--version") == 0)
        output_format(&out, "ubt %s (stream format %d)\n", UBT_VERSION, STREAM_MAJOR);
    else
        status = run_command(argv[0], argc - first, argv + first, prints ? &out : NULL);
    output_flush(&out);
    output_free(&out);
    return status;
}
