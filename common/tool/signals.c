#include "common/tool/signals.h"

#include <signal.h>
#include <unistd.h>

#include "common/tool/result.h"

static volatile sig_atomic_t lets_interrupt_pass;
static volatile sig_atomic_t interrupted;
static void (*volatile extra_cleanup)(void);
static void (*tell_next_stage)(void);
static pid_t tool_pid;

void signals_set_cleanup(void (*cleanup)(void))
{
    extra_cleanup = cleanup;
}

void signals_clean_up(void)
{
    if (extra_cleanup)
        extra_cleanup();
    result_abandon();
}

static void end_by(int number)
{
    /* A helper process inherits the handlers, but must not remove the tool's result. */
    if (getpid() == tool_pid) {
        signal(SIGPIPE, SIG_IGN);
        signals_clean_up();
        tell_next_stage();
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void on_signal(int number)
{
    if (number == SIGINT && lets_interrupt_pass && !interrupted)
        interrupted = 1;
    else
        end_by(number);
}

void signals_install(void (*on_ending)(void))
{
    static const int numbers[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT,   SIGPIPE, SIGXCPU,
                                  SIGALRM, SIGUSR1, SIGUSR2, SIGVTALRM, SIGPROF, SIGABRT,
                                  SIGBUS,  SIGSEGV, SIGFPE,  SIGILL,    SIGSYS};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};

    tell_next_stage = on_ending;
    tool_pid = getpid();
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction inherited;

        /*
         * A signal that is already ignored (by nohup, or in a background job) stays ignored, and
         * one that a sanitizer or a profiler handles keeps its handler.
         */
        if (sigaction(numbers[i], NULL, &inherited) == 0 && inherited.sa_handler == SIG_DFL)
            sigaction(numbers[i], &action, NULL);
    }
    /* A file size limit then makes a write fail, like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    /* If this is ignored, a helper's exit status is lost. */
    signal(SIGCHLD, SIG_DFL);
}

void signals_let_interrupt_pass(void)
{
    lets_interrupt_pass = 1;
}

bool signals_interrupted(void)
{
    return interrupted != 0;
}

void signals_end_if_interrupted(void)
{
    if (interrupted)
        end_by(SIGINT);
}
