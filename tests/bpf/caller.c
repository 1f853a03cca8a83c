/*
 * Calls getpgid() from known stacks, in the guest. Built with -O0 -static for x86-64, and again
 * with -Dleaf=NAME for a program that has another function at the same address. Each word is a
 * step:
 *
 *     N            calls it with that argument, from main;outer;leaf
 *     thread       the same with 1, from in_thread;outer;leaf in a new thread
 *     fork         goes on in a child, and waits for it
 *     map=PATH     maps that build of this program at a fixed address, and calls its leaf
 *     exec=PATH    runs that one on the remaining words
 *     stop         stops itself
 *     spin, sleep  uses the CPU for a while; sleeps 20 times for 50 ms
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    PROGRAM_START = 0x400000,
    PROGRAM_SIZE = 0x10000,
    MAPPED_START = 0x10000000,
};

/* The C library's wrappers keep no frame pointer, which would hide their callers. */
#define SYSTEM_CALL(number, first, second)          \
    do {                                            \
        long result = (number);                     \
        __asm__ volatile("syscall"                  \
                         : "+a"(result)             \
                         : "D"(first), "S"(second)  \
                         : "rcx", "r11", "memory"); \
    } while (0)

static void leaf(long argument)
{
    SYSTEM_CALL(SYS_getpgid, argument, 0L);
}

static void outer(long argument)
{
    leaf(argument);
}

static void *in_thread(void *unused)
{
    outer(1);
    return unused;
}

static void run_thread(void)
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, in_thread, NULL) != 0 || pthread_join(thread, NULL) != 0)
        exit(3);
}

/* NOLINTBEGIN(performance-no-int-to-ptr) */
static void call_mapped(const char *path)
{
    if (mmap((void *)MAPPED_START, PROGRAM_SIZE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED,
             open(path, O_RDONLY), 0) == MAP_FAILED)
        exit(3);
    ((void (*)(long))((uintptr_t)leaf - PROGRAM_START + MAPPED_START))(1);
}
/* NOLINTEND(performance-no-int-to-ptr) */

static void spin(void)
{
    for (volatile long i = 0; i < 200000000; i++)
        continue;
}

static void doze(void)
{
    const struct timespec time = {.tv_nsec = 50000000};

    for (int i = 0; i < 20; i++)
        SYSTEM_CALL(SYS_nanosleep, &time, 0L);
}

int main(int argc, char *argv[])
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "thread") == 0) {
            run_thread();
        } else if (strcmp(argv[i], "fork") == 0) {
            if (fork() != 0)
                return wait(NULL) < 0;
        } else if (strncmp(argv[i], "map=", 4) == 0) {
            call_mapped(argv[i] + 4);
        } else if (strncmp(argv[i], "exec=", 5) == 0) {
            return execv(argv[i] + 5, argv + i);
        } else if (strcmp(argv[i], "stop") == 0) {
            raise(SIGSTOP);
        } else if (strcmp(argv[i], "spin") == 0) {
            spin();
        } else if (strcmp(argv[i], "sleep") == 0) {
            doze();
        } else {
            outer(strtol(argv[i], NULL, 10));
        }
    }
    return 0;
}
