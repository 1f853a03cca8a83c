/*
 * app STEP...: works in each of these ways, in turn.
 *   plain  threads  fork  clock  kernel  jit  dlopen LIBRARY  exec PROGRAM STEP...
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/workloads/spin.h"

static void require(int holds, const char *what)
{
    if (!holds) {
        perror(what);
        exit(1);
    }
}

static void inner(void)
{
    SPIN();
}

static void outer(void)
{
    inner();
}

static void *in_thread(void *unused)
{
    outer();
    return unused;
}

static void run_threads(void)
{
    pthread_t threads[2];

    for (int i = 0; i < 2; i++)
        require(pthread_create(&threads[i], NULL, in_thread, NULL) == 0, "pthread_create");
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

static void in_child(void)
{
    outer();
    _exit(0);
}

static void run_child(void)
{
    if (fork() == 0)
        in_child();
    wait(NULL);
}

static void read_clock(void)
{
    struct timespec now;

    for (const long long end = used_ns() + 20000000; used_ns() < end;)
        for (int i = 0; i < 10000; i++)
            clock_gettime(CLOCK_MONOTONIC, &now);
}

static void read_zeros(void)
{
    static char zeros[1 << 20];
    const int fd = open("/dev/zero", O_RDONLY);

    for (const long long end = used_ns() + 20000000; used_ns() < end;)
        require(read(fd, zeros, sizeof zeros) > 0, "/dev/zero");
    close(fd);
}

static void call(void *code)
{
    void (*function)(void);

    require(code != NULL, "no such function");
    memcpy(&function, &code, sizeof function);
    function();
}

/* Uses nothing outside itself, so a copy runs anywhere. */
static void count_up(void)
{
    for (volatile int turn = 0; turn < 100000; turn++)
        continue;
}

/* Prints the path of the map that it writes. */
static void run_generated(void)
{
    const size_t size = 256;
    void (*const function)(void) = count_up;
    const void *original;
    char *code = aligned_alloc(1 << 16, 1 << 16);
    char path[64];

    require(code && mprotect(code, size, PROT_READ | PROT_WRITE | PROT_EXEC) == 0, "mprotect");
    memcpy(&original, &function, sizeof original);
    memcpy(code, original, size);
    __builtin___clear_cache(code, code + size);
    snprintf(path, sizeof path, "/tmp/perf-%ld.map", (long)getpid());

    FILE *map = fopen(path, "w");

    require(map != NULL, path);
    fprintf(map, "%p %zx JS:*count up.js:1\n", (void *)code, size);
    fclose(map);
    puts(path);
    for (const long long end = used_ns() + 20000000; used_ns() < end;)
        call(code);
    free(code);
}

int main(int argc, char *argv[])
{
    for (int i = 1; i < argc; i++) {
        const char *step = argv[i];

        if (strcmp(step, "threads") == 0)
            run_threads();
        else if (strcmp(step, "fork") == 0)
            run_child();
        else if (strcmp(step, "clock") == 0)
            read_clock();
        else if (strcmp(step, "kernel") == 0)
            read_zeros();
        else if (strcmp(step, "jit") == 0)
            run_generated();
        else if (strcmp(step, "dlopen") == 0 && ++i < argc)
            call(dlsym(dlopen(argv[i], RTLD_NOW), "plugin_run"));
        else if (strcmp(step, "exec") == 0 && ++i < argc)
            require(execv(argv[i], argv + i) == 0, argv[i]);
        else
            outer();
    }
    return 0;
}
