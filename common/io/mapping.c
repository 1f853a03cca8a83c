#define _DEFAULT_SOURCE /* madvise, MAP_ANONYMOUS */
#include "common/io/mapping.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/diag.h"

/* Static, for the signal handler. */
static struct {
    uint8_t *bytes; /* or NULL */
    size_t length;
    const char *name;
    struct sigaction before;
} mapping;

void mapping_refuse(void)
{
    fail("%s: cannot read: the file shrank while it was being read, or its disk failed",
         mapping.name);
}

/* The signal comes from a load in this program, or in a function such as memcpy() with no lock. */
static void on_bus_error(int number, siginfo_t *cause, void *context)
{
    (void)context;
    if (cause->si_code > 0 && (uintptr_t)cause->si_addr - (uintptr_t)mapping.bytes < mapping.length)
        mapping_refuse();
    sigaction(number, &mapping.before, NULL);
    raise(number);
}

#ifdef __linux__
uint8_t *mapping_open(int fd, uint64_t size, size_t slack, const char *name)
{
    const int access = PROT_READ | PROT_WRITE;
    const int flags = MAP_PRIVATE | MAP_NORESERVE;
    struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO};

    if (mapping.bytes || size > SIZE_MAX / 4)
        return NULL;

    /* Where the file ends with a page, the slack needs one of its own. */
    const size_t length = (size_t)size + slack;
    void *room = mmap(NULL, length, access, flags | MAP_ANONYMOUS, -1, 0);

    if (room == MAP_FAILED)
        return NULL;
    if (mmap(room, (size_t)size, access, flags | MAP_FIXED, fd, 0) == MAP_FAILED) {
        munmap(room, length);
        return NULL;
    }
    mapping.bytes = room;
    mapping.length = length;
    mapping.name = name;
    sigemptyset(&action.sa_mask);
    sigaction(SIGBUS, &action, &mapping.before);
    return room;
}
#else
/* Elsewhere, MADV_DONTNEED neither frees pages at once nor undoes changes. */
uint8_t *mapping_open(int fd, uint64_t size, size_t slack, const char *name)
{
    (void)fd, (void)size, (void)slack, (void)name, (void)on_bus_error;
    return NULL;
}
#endif

void mapping_release(size_t start, size_t end)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);

    start -= start % page;
    if (end < mapping.length)
        end -= end % page;
#ifdef __linux__
    if (start < end)
        madvise(mapping.bytes + start, end - start, MADV_DONTNEED);
#endif
}

void mapping_close(void)
{
    sigaction(SIGBUS, &mapping.before, NULL);
    munmap(mapping.bytes, mapping.length);
    mapping.bytes = NULL;
}
