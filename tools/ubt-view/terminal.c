#define _DEFAULT_SOURCE /* for SIGWINCH */
#include "tools/ubt-view/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "common/io/descriptor.h"
#include "common/tool/signals.h"

/* The alternate screen, no cursor, and no wrapping at the right edge; then the reverse. */
static const char ENTER[] = "\033[?1049h\033[?25l\033[?7l";
static const char LEAVE[] = "\033[m\033[?7h\033[?25h\033[2J\033[H\033[?1049l";

static int screen, keys;
static struct termios original;
static int held_messages[2];
static int standard_error;
static volatile sig_atomic_t is_taken, was_stopped, was_resized;

int terminal_find(int screen_fd)
{
    const char *kind = getenv("TERM");

    screen = screen_fd;
    keys = isatty(screen) ? open("/dev/tty", O_RDONLY | O_NOCTTY | O_CLOEXEC) : -1;
    if (keys < 0)
        fail("this needs a terminal; for a file or a pipe, use ubt-report");
    if (kind && strcmp(kind, "dumb") == 0)
        fail("this needs a terminal that can move its cursor, and TERM is dumb; use ubt-report");
    return keys;
}

/* Safe in a signal handler. */
void terminal_give_back(void)
{
    char text[512];

    if (!is_taken)
        return;
    descriptor_write(screen, LEAVE, strlen(LEAVE));
    tcsetattr(keys, TCSANOW, &original);
    dup2(standard_error, STDERR_FILENO);
    is_taken = 0;
    for (ssize_t size; (size = read(held_messages[0], text, sizeof text)) > 0;)
        descriptor_write(STDERR_FILENO, text, (size_t)size);
}

static void enter(void)
{
    /* In the background this stops the tool, before it reads the shell's settings as the user's. */
    tcdrain(keys);
    if (!is_taken && tcgetattr(keys, &original) != 0)
        fail("cannot read the terminal's settings: %s", strerror(errno));

    struct termios raw = original;

    /* Ctrl-C and Ctrl-Z remain signals, which reach the stages before this one too. */
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO | IEXTEN);
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VTIME] = 0;
    is_taken = 1;
    tcsetattr(keys, TCSANOW, &raw);
    descriptor_write(screen, ENTER, strlen(ENTER));
    if (isatty(standard_error))
        dup2(held_messages[1], STDERR_FILENO);
}

static void handle(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART | SA_NODEFER};

    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

static void on_signal(int number)
{
    const int error = errno;

    if (number == SIGTSTP) {
        /* The shell may have taken the foreground already, if it was not waiting for this stage. */
        handle(SIGTTOU, SIG_IGN);
        terminal_give_back();
        handle(SIGTTOU, SIG_DFL);
        handle(SIGTSTP, SIG_DFL);
        raise(SIGTSTP);
        handle(SIGTSTP, on_signal);
    }
    if (number == SIGWINCH)
        was_resized = 1;
    else
        was_stopped = 1;
    errno = error;
}

void terminal_take(void)
{
    standard_error = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (standard_error < 0)
        fail("cannot keep standard error: %s", strerror(errno));
    descriptor_make_pipe(held_messages);
    fcntl(held_messages[0], F_SETFL, O_NONBLOCK);
    fcntl(held_messages[1], F_SETFL, O_NONBLOCK);
    signals_set_cleanup(terminal_give_back);
    handle(SIGWINCH, on_signal);
    handle(SIGTSTP, on_signal);
    handle(SIGCONT, on_signal);
    enter();
}

bool terminal_needs_drawing(void)
{
    const bool is_needed = was_stopped || was_resized;

    was_resized = 0;
    if (was_stopped) {
        was_stopped = 0;
        enter();
    }
    return is_needed;
}
