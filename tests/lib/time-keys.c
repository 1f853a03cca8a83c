/*
 * time-keys KEYS COMMAND...: runs ubt-view on a new terminal, and presses each of the keys once the
 * screen before it is drawn. Prints the milliseconds until each screen, the first one included.
 * With no keys the command may be any, and its end counts as its screen.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/clock.h"

/* At 80 by 24, a screen ends by moving to line 25. */
static bool await_screen(int master)
{
    static const char END[] = "\033[25H";
    char bytes[4096];
    size_t matched = 0;

    for (ssize_t size; (size = read(master, bytes, sizeof bytes)) > 0;) {
        for (ssize_t i = 0; i < size; i++) {
            matched = bytes[i] == END[matched] ? matched + 1 : bytes[i] == END[0];
            if (matched == strlen(END))
                return true;
        }
    }
    return false;
}

static void run_on(const char *path, char *command[])
{
    /* The first terminal that a session's leader opens becomes its own. */
    const int terminal = setsid() < 0 ? -1 : open(path, O_RDWR);

    if (terminal >= 0 && dup2(terminal, STDOUT_FILENO) >= 0)
        execvp(command[0], command);
    perror("time-keys");
    _exit(127);
}

int main(int argc, char *argv[])
{
    const int master = posix_openpt(O_RDWR | O_NOCTTY);

    if (argc < 3 || master < 0 || grantpt(master) != 0 || unlockpt(master) != 0) {
        fputs("usage: time-keys KEYS COMMAND...\n", stderr);
        return 127;
    }

    uint64_t start = clock_now();
    const pid_t child = fork();
    const char *key = argv[1];
    bool is_drawn;

    if (child == 0)
        run_on(ptsname(master), argv + 2);
    while ((is_drawn = child > 0 && (await_screen(master) || argv[1][0] == '\0'))) {
        printf("%.2f\n", (double)(clock_now() - start) / 1e6);
        start = clock_now();
        if (*key == '\0' || write(master, key++, 1) != 1)
            break;
    }
    if (child > 0 && kill(child, SIGTERM) == 0)
        waitpid(child, NULL, 0);
    return is_drawn ? 0 : 1;
}
