#include "tests/fuzz/reclaim.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/memory.h"

enum {
    BLOCKS_MAX = 1 << 20,
    DESCRIPTORS_MAX = 8,
};

void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void __real_free(void *memory);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);
void __wrap_free(void *memory);

static void *blocks[BLOCKS_MAX];
static size_t block_count;
static _Thread_local bool noting;
static int first_descriptor;

static void *note(void *memory)
{
    if (noting && memory && block_count < BLOCKS_MAX)
        blocks[block_count++] = memory;
    return memory;
}

/* Most blocks that are freed are recent ones. */
static void forget(const void *memory)
{
    for (size_t i = noting && memory ? block_count : 0; i-- > 0;) {
        if (blocks[i] == memory) {
            blocks[i] = blocks[--block_count];
            return;
        }
    }
}

void *__wrap_calloc(size_t count, size_t size)
{
    return note(__real_calloc(count, size));
}

void *__wrap_realloc(void *memory, size_t size)
{
    forget(memory);
    return note(__real_realloc(memory, size));
}

void __wrap_free(void *memory)
{
    forget(memory);
    __real_free(memory);
}

void reclaim_begin(void)
{
    first_descriptor = fcntl(STDOUT_FILENO, F_DUPFD, 0);
    close(first_descriptor);
    noting = true;
}

void reclaim_all(void)
{
    noting = false;
    while (block_count > 0)
        __real_free(blocks[--block_count]);
    for (int fd = first_descriptor; fd < first_descriptor + DESCRIPTORS_MAX; fd++)
        close(fd);
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
}
