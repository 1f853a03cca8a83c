#include "common/io/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "common/io/descriptor.h"

static pid_t fork_helper(void)
{
    const pid_t child = fork();

    if (child == 0) {
        signal(SIGINT, SIG_IGN);
        signal(SIGTERM, SIG_DFL);
        signal(SIGHUP, SIG_DFL);
        signal(SIGPIPE, SIG_DFL);
    }
    return child;
}

static pid_t require(pid_t child)
{
    if (child < 0)
        fail("cannot start a helper process: %s", strerror(errno));
    return child;
}

pid_t child_fork(void)
{
    const pid_t child = require(fork_helper());

    /* The next stage must see its input end when the tool ends. */
    if (child == 0)
        close(STDOUT_FILENO);
    return child;
}

pid_t child_run(const char *const arguments[], int input_fd, int output_fd)
{
    char *const *vector;
    int report[2];
    int error = 0;

    /* execvp() changes nothing, but its prototype is older than const. */
    memcpy(&vector, &arguments, sizeof vector);
    descriptor_make_pipe(report);

    const pid_t child = require(fork_helper());

    if (child == 0) {
        const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);

        if (nowhere >= 0)
            dup2(nowhere, STDERR_FILENO);
        if (dup2(input_fd, STDIN_FILENO) >= 0 && dup2(output_fd, STDOUT_FILENO) >= 0)
            execvp(arguments[0], vector);
        error = errno;
        descriptor_write(report[1], &error, sizeof error);
        _exit(127);
    }
    close(report[1]);
    descriptor_read(report[0], &error, sizeof error);
    close(report[0]);
    if (error == 0)
        return child;
    child_wait(child);
    errno = error;
    return -1;
}

int child_wait(pid_t child)
{
    int status = 0;

    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void child_stop(pid_t child)
{
    if (child > 0) {
        kill(child, SIGKILL);
        child_wait(child);
    }
}
