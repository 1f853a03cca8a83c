#include "formats/linux/command.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "common/base/diag.h"
#include "common/base/memory.h"
#include "common/io/descriptor.h"

enum {
    TREE_MAX = 4096,
    INTERRUPT_GRACE_MS = 500,
    TERMINATE_GRACE_MS = 2000,
    GRACE_STEP_MS = 20,
};

/* Static, for signal handlers. */
static volatile sig_atomic_t running_pid;
static struct {
    const char *name;
    int start_pipe;
    int error_pipe;
    int signal_pipe[2];
    bool has_ended;
    int status;
} command;

static void on_child_signal(int number)
{
    const int error = errno;
    const char byte = (char)number;
    const ssize_t ignored = write(command.signal_pipe[1], &byte, 1);

    (void)ignored;
    errno = error;
}

static void watch_children(void)
{
    struct sigaction action = {.sa_handler = on_child_signal,
                               .sa_flags = SA_RESTART | SA_NOCLDSTOP};

    descriptor_make_pipe(command.signal_pipe);
    fcntl(command.signal_pipe[0], F_SETFL, O_NONBLOCK);
    fcntl(command.signal_pipe[1], F_SETFL, O_NONBLOCK);
    sigemptyset(&action.sa_mask);
    sigaction(SIGCHLD, &action, NULL);
}

static _Noreturn void exec_when_released(char *const vector[], int start_pipe, int error_pipe)
{
    static const int handled[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    char byte = 0;

    for (size_t i = 0; i < COUNT_OF(handled); i++)
        if (signal(handled[i], SIG_DFL) == SIG_IGN)
            signal(handled[i], SIG_IGN);
    signal(SIGXFSZ, SIG_DFL);
#ifdef __linux__
    /* If this process gets SIGKILL, it cannot end the command itself. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    dup2(STDERR_FILENO, STDOUT_FILENO);
    if (descriptor_read(start_pipe, &byte, 1) == 1) {
        execvp(vector[0], vector);

        const int error = errno;

        descriptor_write(error_pipe, &error, sizeof error);
    }
    _exit(127);
}

pid_t command_hold(const char *const arguments[], size_t count)
{
    char **vector = allocate(count + 1, sizeof *vector);
    int start_pipe[2];
    int error_pipe[2];

    /* execvp() changes nothing, but its prototype is older than const. */
    memcpy(vector, arguments, count * sizeof *vector);
    descriptor_make_pipe(start_pipe);
    descriptor_make_pipe(error_pipe);
    watch_children();

    const pid_t pid = fork();

    if (pid < 0)
        fail("cannot start %s: %s", arguments[0], strerror(errno));
    if (pid == 0) {
        close(start_pipe[1]);
        exec_when_released(vector, start_pipe[0], error_pipe[1]);
    }
    running_pid = pid;
    close(start_pipe[0]);
    close(error_pipe[1]);
    command.name = arguments[0];
    command.start_pipe = start_pipe[1];
    command.error_pipe = error_pipe[0];
    free(vector);
    return pid;
}

void command_release(void)
{
    int error = 0;

    if (!command_has_ended())
        descriptor_write(command.start_pipe, "", 1);
    descriptor_read(command.error_pipe, &error, sizeof error);
    close(command.start_pipe);
    close(command.error_pipe);
    if (error == ENOENT && !strchr(command.name, '/'))
        fail("cannot run %s: no such command in PATH", command.name);
    if (error != 0)
        fail("cannot run %s: %s", command.name, strerror(error));
}

int command_descriptor(void)
{
    return command.name ? command.signal_pipe[0] : -1;
}

bool command_has_ended(void)
{
    char bytes[64];

    if (running_pid > 0) {
        while (read(command.signal_pipe[0], bytes, sizeof bytes) > 0)
            continue;
        if (waitpid(running_pid, &command.status, WNOHANG) > 0) {
            running_pid = 0;
            command.has_ended = true;
        }
    }
    return command.has_ended;
}

static char *append_number(char *at, pid_t number)
{
    pid_t power = 1;

    while (number / power >= 10)
        power *= 10;
    for (; power > 0; power /= 10)
        *at++ = (char)('0' + number / power % 10);
    return at;
}

/* Adds the children of its main thread, if the kernel lists them. Returns the new count. */
static size_t add_children(pid_t parent, pid_t tree[TREE_MAX], size_t count)
{
    char path[64];
    char *at = append_number(stpcpy(path, "/proc/"), parent);
    pid_t child = 0;

    stpcpy(append_number(stpcpy(at, "/task/"), parent), "/children");

    const int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return count;
    for (char c; count < TREE_MAX && read(fd, &c, 1) == 1;) {
        if (is_digit(c)) {
            child = child * 10 + (c - '0');
        } else if (child > 0) {
            tree[count++] = child;
            child = 0;
        }
    }
    close(fd);
    return count;
}

/*
 * The command stays in our process group, to keep the terminal, so its descendants must be found
 * one by one. Each is stopped first, so that it cannot fork.
 */
static void signal_tree(pid_t root, int number)
{
    pid_t tree[TREE_MAX] = {root};
    size_t count = 1;

    for (size_t i = 0; i < count; i++) {
        kill(tree[i], SIGSTOP);
        count = add_children(tree[i], tree, count);
    }
    while (count-- > 0) {
        kill(tree[count], number);
        if (number != SIGKILL)
            kill(tree[count], SIGCONT);
    }
}

void command_kill(void)
{
    const pid_t pid = running_pid;

    if (pid <= 0)
        return;
    signal_tree(pid, SIGKILL);
    running_pid = 0;
    while (waitpid(pid, NULL, 0) < 0 && errno == EINTR)
        continue;
}

static bool ends_within(int milliseconds)
{
    struct pollfd polled = {.fd = command.signal_pipe[0], .events = POLLIN};

    for (; milliseconds > 0 && !command_has_ended(); milliseconds -= GRACE_STEP_MS)
        poll(&polled, 1, GRACE_STEP_MS);
    return command_has_ended();
}

int command_finish(bool interrupted)
{
    /* A Ctrl-C from the terminal has reached the command too, and it may be cleaning up. */
    if (running_pid > 0 && !ends_within(interrupted ? INTERRUPT_GRACE_MS : 0)) {
        signal_tree(running_pid, SIGTERM);
        if (!ends_within(TERMINATE_GRACE_MS))
            command_kill();
        diag_info("%s was still running, and has been ended", command.name);
        return 0;
    }
    if (interrupted)
        return 0;
    if (!WIFSIGNALED(command.status)) {
        if (WEXITSTATUS(command.status) != 0)
            diag_warn("%s exited with status %d", command.name, WEXITSTATUS(command.status));
        return WEXITSTATUS(command.status);
    }

    const int number = WTERMSIG(command.status);

    diag_warn("%s was ended by signal %d (%s)", command.name, number, strsignal(number));
    return 128 + number;
}
