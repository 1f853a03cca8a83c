#include "tools/ubt/pipeline.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "common/io/descriptor.h"

extern char **environ;

struct pipeline_stage *pipeline_add(struct pipeline *pipeline, const char *name,
                                    enum stage_input input)
{
    struct pipeline_stage *stage = &pipeline->stages[pipeline->count++];

    *stage = (struct pipeline_stage){.program = format_string("ubt-%s", name), .input = input};
    return stage;
}

void stage_add(struct pipeline_stage *stage, const char *argument)
{
    array_push(&stage->arguments, copy_span(span_of(argument)));
}

void pipeline_free(struct pipeline *pipeline)
{
    for (struct pipeline_stage *stage = pipeline->stages;
         stage < pipeline->stages + pipeline->count; stage++) {
        for (size_t i = 0; i < stage->arguments.count; i++)
            free(stage->arguments.items[i]);
        array_free(&stage->arguments);
        free(stage->program);
    }
}

static void print_word(struct output *out, const char *word)
{
    bool is_plain = word[0] != '\0';

    for (const char *c = word; *c; c++)
        is_plain &= is_letter(*c) || is_digit(*c) || strchr("%+,-./:=@_", *c);
    if (is_plain) {
        output_text(out, word);
        return;
    }
    output_char(out, '\'');
    for (const char *c = word; *c; c++)
        output_span(out, *c == '\'' ? span_of("'\\''") : (struct span){c, 1});
    output_char(out, '\'');
}

void pipeline_print(struct output *out, const struct pipeline *pipeline)
{
    struct output unread[STAGES_MAX] = {0}; /* the text of each pipeline that nothing reads yet */
    size_t count = 0;

    for (const struct pipeline_stage *stage = pipeline->stages;
         stage < pipeline->stages + pipeline->count; stage++) {
        struct output text = {0};

        if (stage->input == INPUT_PIPE) {
            text = unread[--count];
            output_text(&text, " | ");
        }
        output_text(&text, stage->program);
        for (size_t i = 0; i < stage->arguments.count; i++) {
            output_char(&text, ' ');
            print_word(&text, stage->arguments.items[i]);
        }
        if (stage->input == INPUT_SIDES) {
            count -= SIDES;
            for (size_t i = count; i < count + SIDES; i++) {
                output_text(&text, " <(");
                output_span(&text, output_contents(&unread[i]));
                output_char(&text, ')');
                output_free(&unread[i]);
            }
        }
        unread[count++] = text;
    }
    output_span(out, output_contents(&unread[0]));
    output_char(out, '\n');
    output_free(&unread[0]);
}

/* The process of each stage. Static for the signal handler. */
static volatile pid_t started[STAGES_MAX];
static volatile sig_atomic_t started_count;

static void signal_stages(int number)
{
    for (sig_atomic_t i = 0; i < started_count; i++)
        if (started[i] > 0)
            kill(started[i], number);
}

/* The terminal sends its signals to every stage itself, and a second Ctrl-C would end them. */
static void on_signal(int number)
{
    if (number == SIGTERM || number == SIGHUP)
        signal_stages(number);
}

/* A signal that is ignored already stays so, for the stages too. */
static void handle_signals(void)
{
    static const int numbers[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, inherited;

    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &inherited) == 0 && inherited.sa_handler == SIG_DFL)
            sigaction(numbers[i], &action, NULL);
}

/* `inputs` are the pipes that the stage reads. */
static void start(const struct pipeline_stage *stage, const char *directory, const int inputs[],
                  int output)
{
    char **vector = allocate(1 + stage->arguments.count + SIDES + 1, sizeof *vector);
    char side_paths[SIDES][32];
    size_t count = 0;
    posix_spawn_file_actions_t actions;
    pid_t pid;

    vector[count++] = format_string("%s/%s", directory, stage->program);
    for (size_t i = 0; i < stage->arguments.count; i++)
        vector[count++] = stage->arguments.items[i];
    for (size_t i = 0; stage->input == INPUT_SIDES && i < SIDES; i++) {
        fcntl(inputs[i], F_SETFD, 0);
        snprintf(side_paths[i], sizeof side_paths[i], "/dev/fd/%d", inputs[i]);
        vector[count++] = side_paths[i];
    }

    int error = posix_spawn_file_actions_init(&actions);

    if (error == 0 && stage->input == INPUT_PIPE)
        error = posix_spawn_file_actions_adddup2(&actions, inputs[0], STDIN_FILENO);
    if (error == 0 && output != STDOUT_FILENO)
        error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (error == 0)
        error = posix_spawn(&pid, vector[0], &actions, NULL, vector, environ);
    if (error != 0) {
        signal_stages(SIGTERM);
        fail("%s: cannot run: %s", vector[0], strerror(error));
    }
    started[started_count] = pid;
    started_count++;
    posix_spawn_file_actions_destroy(&actions);
    free(vector[0]);
    free(vector);
}

static void start_all(const struct pipeline *pipeline, const char *directory)
{
    int unread[STAGES_MAX] = {0}; /* the pipes that no stage reads yet */
    size_t count = 0;

    for (size_t i = 0; i < pipeline->count; i++) {
        const struct pipeline_stage *stage = &pipeline->stages[i];
        const size_t inputs = stage->input == INPUT_SIDES ? SIDES : stage->input == INPUT_PIPE;
        const bool is_last = i + 1 == pipeline->count;
        int ends[2] = {-1, STDOUT_FILENO};

        if (!is_last)
            descriptor_make_pipe(ends);
        start(stage, directory, unread + count - inputs, ends[1]);
        for (size_t j = 0; j < inputs; j++)
            close(unread[--count]);
        if (!is_last)
            close(ends[1]);
        unread[count++] = ends[0];
    }
}

/* The status as waitpid() gives it. */
static int wait_for(sig_atomic_t index)
{
    int status = 0;

    waitpid(started[index], &status, 0);
    started[index] = 0;
    return status;
}

int pipeline_run(const struct pipeline *pipeline, const char *directory)
{
    int highest = 0;

    handle_signals();
    start_all(pipeline, directory);

    const int status = wait_for(started_count - 1);

    /* An earlier stage that a signal ended has failed the last one, or lost its reader. */
    for (sig_atomic_t i = 0; i < started_count - 1; i++) {
        const int other = wait_for(i);

        if (WIFEXITED(other) && WEXITSTATUS(other) > highest)
            highest = WEXITSTATUS(other);
    }
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
        return 128 + WTERMSIG(status);
    }
    return WEXITSTATUS(status) != 0 ? WEXITSTATUS(status) : highest;
}
