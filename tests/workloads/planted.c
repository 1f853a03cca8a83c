/*
 * planted: a program whose waits are known by construction, for ubt-wall and ubt-path.
 *
 *   planted burn MS     computes for that much processor time
 *   planted waits       one after the other, its main thread
 *     in take_nap()       sleeps 200 ms
 *     in take_lock()      waits until `owner` has slept 300 ms with the lock
 *     in take_answer()    waits on a pipe until `solver` has computed for 250 ms
 *     in take_child()     waits for a child, `sleep 0.35`
 *     in finish()         computes for 150 ms
 *   All the while `bystander` sleeps, and nothing waits for it.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

#define STEP static __attribute__((noinline))

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int locked[2], answer[2];

static void check(int is_done)
{
    if (!is_done)
        abort();
}

STEP void burn(long milliseconds)
{
    for (const long long end = used_ns() + milliseconds * 1000000LL; used_ns() < end;)
        for (volatile int turn = 0; turn < 300000; turn = turn + 1)
            continue;
}

static void *owner(void *unused)
{
    prctl(PR_SET_NAME, "owner");
    check(pthread_mutex_lock(&lock) == 0 && write(locked[1], "", 1) == 1);
    check(usleep(300000) == 0 && pthread_mutex_unlock(&lock) == 0);
    return unused;
}

static void *solver(void *unused)
{
    prctl(PR_SET_NAME, "solver");
    burn(250);
    check(write(answer[1], "", 1) == 1);
    return unused;
}

static void *bystander(void *unused)
{
    prctl(PR_SET_NAME, "bystander");
    pause();
    return unused;
}

static void start(void *(*body)(void *))
{
    pthread_t thread;

    check(pthread_create(&thread, NULL, body, NULL) == 0 && pthread_detach(thread) == 0);
}

STEP void take_nap(void)
{
    check(usleep(200000) == 0);
}

STEP void take_lock(void)
{
    char byte;

    start(owner);
    check(read(locked[0], &byte, 1) == 1 && pthread_mutex_lock(&lock) == 0);
}

STEP void take_answer(void)
{
    char byte;

    start(solver);
    check(read(answer[0], &byte, 1) == 1);
}

STEP void take_child(void)
{
    const pid_t child = fork();

    if (child == 0)
        check(execlp("sleep", "sleep", "0.35", (char *)NULL) == 0);
    check(child > 0 && waitpid(child, NULL, 0) == child);
}

STEP void finish(void)
{
    burn(150);
    check(pthread_mutex_unlock(&lock) == 0);
}

int main(int argc, char *argv[])
{
    if (argc == 3 && strcmp(argv[1], "burn") == 0) {
        burn(strtol(argv[2], NULL, 10));
        return 0;
    }
    check(argc == 2 && strcmp(argv[1], "waits") == 0 && pipe(locked) == 0 && pipe(answer) == 0);
    start(bystander);
    take_nap();
    take_lock();
    take_answer();
    take_child();
    finish();
    return 0;
}
