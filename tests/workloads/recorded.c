/*
 * usage: recorded STEP...
 * Does work that can be counted, for ubt-record. Build it with -O0 -pthread. The steps:
 *   calls N     calls outer() N times, which calls inner() twice
 *   family N    the same in the main thread, in two more, and in a forked child
 *   spin MS     uses that much processor time in spin()
 *   pair MS     after SIGUSR1, the same in two threads that were started before it
 *   faults N    touches N new pages in touch()
 *   reads N     calls read() N times
 *   sleeps N    sleeps N times, and prints its pid and how often the kernel says it has slept
 *   mark FILE   writes its pid there
 *   wait FILE   the same, and then waits for SIGUSR1
 *   move PID    sends it SIGUSR1, and then moves it from CPU to CPU until it is gone
 *   quit N      exits with that status, from inside quit()
 */
#define _GNU_SOURCE /* MAP_ANONYMOUS, sched_setaffinity */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned long result;
static long amount;
static pthread_barrier_t gate;

static void require(int condition)
{
    if (!condition) {
        perror("recorded");
        exit(99);
    }
}

static void inner(void)
{
    result++;
}

static void outer(void)
{
    inner();
    inner();
}

static void *calls(void *unused)
{
    for (long i = 0; i < amount; i++)
        outer();
    return unused;
}

static long milliseconds_used(void)
{
    struct timespec used = {0};

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (long)used.tv_sec * 1000 + (long)used.tv_nsec / 1000000;
}

static void spin(void)
{
    for (const long end = milliseconds_used() + amount; milliseconds_used() < end;)
        for (unsigned long i = 0; i < 100000; i++)
            result += i;
}

static void *spin_when_told(void *unused)
{
    pthread_barrier_wait(&gate);
    spin();
    return unused;
}

static void mark(const char *path)
{
    FILE *file = fopen(path, "w");

    require(file && fprintf(file, "%ld\n", (long)getpid()) > 0 && fclose(file) == 0);
}

static void family(void)
{
    pthread_t threads[2];
    const pid_t child = fork();
    int status = 0;

    require(child >= 0);
    for (int i = 0; child > 0 && i < 2; i++)
        require(pthread_create(&threads[i], NULL, calls, NULL) == 0);
    calls(NULL);
    if (child == 0)
        _exit(0);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    require(waitpid(child, &status, 0) == child && status == 0);
}

static sigset_t block_go(void)
{
    sigset_t go;

    sigemptyset(&go);
    sigaddset(&go, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &go, NULL);
    return go;
}

static void mark_and_wait(const char *path)
{
    const sigset_t go = block_go();
    int number = 0;

    mark(path);
    sigwait(&go, &number);
}

static void pair(void)
{
    pthread_t thread;

    block_go();
    pthread_barrier_init(&gate, NULL, 2);
    require(pthread_create(&thread, NULL, spin_when_told, NULL) == 0);
    mark_and_wait("waiting");
    spin_when_told(NULL);
    pthread_join(thread, NULL);
}

static void move(void)
{
    cpu_set_t allowed;

    require(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    require(kill((pid_t)amount, SIGUSR1) == 0);
    for (size_t cpu = 0;; cpu = (cpu + 1) % CPU_SETSIZE) {
        cpu_set_t one;

        if (!CPU_ISSET(cpu, &allowed))
            continue;
        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        if (sched_setaffinity((pid_t)amount, sizeof one, &one) != 0)
            return;
        nanosleep(&(struct timespec){0, 200000}, NULL);
    }
}

static void touch(void)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);

    for (long i = 0; i < amount; i++) {
        char *memory = mmap(NULL, page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        require(memory != MAP_FAILED);
        *memory = 1;
        munmap(memory, page);
    }
}

static void reads(void)
{
    const int fd = open("/dev/zero", O_RDONLY);
    char byte;

    for (long i = 0; i < amount; i++)
        require(read(fd, &byte, 1) == 1);
    close(fd);
}

static void sleeps(void)
{
    struct rusage before;
    struct rusage after;

    getrusage(RUSAGE_SELF, &before);
    for (long i = 0; i < amount; i++)
        nanosleep(&(struct timespec){0, 2000000}, NULL);
    getrusage(RUSAGE_SELF, &after);
    printf("%ld %ld\n", (long)getpid(), after.ru_nvcsw - before.ru_nvcsw);
}

static void quit(void)
{
    exit((int)amount);
}

static void call_here(void)
{
    calls(NULL);
}

int main(int argc, char *argv[])
{
    static const struct {
        const char *name;
        void (*run)(void);
    } steps[] = {{"calls", call_here}, {"family", family}, {"spin", spin},
                 {"pair", pair},       {"faults", touch},  {"reads", reads},
                 {"sleeps", sleeps},   {"quit", quit},     {"move", move}};

    for (int i = 1; i + 1 < argc; i += 2) {
        amount = strtol(argv[i + 1], NULL, 10);
        if (strcmp(argv[i], "mark") == 0)
            mark(argv[i + 1]);
        if (strcmp(argv[i], "wait") == 0)
            mark_and_wait(argv[i + 1]);
        for (size_t step = 0; step < sizeof steps / sizeof *steps; step++)
            if (strcmp(argv[i], steps[step].name) == 0)
                steps[step].run();
    }
    return 0;
}
