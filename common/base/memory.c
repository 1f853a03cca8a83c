#define _DEFAULT_SOURCE /* madvise */
#include "common/base/memory.h"

#include <stdio.h>
#include <sys/mman.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "common/base/diag.h"

enum {
    HUGE_PAGE_SIZE = 2 << 20
};

static void *checked(void *memory)
{
    if (!memory)
        fail("out of memory");
    return memory;
}

#if defined MADV_HUGEPAGE || defined MADV_POPULATE_WRITE
/* Advises whole pages: splitting the allocation's mapping would make realloc() copy it. */
static void advise(void *memory, size_t size, int advice)
{
    const size_t into_page = (uintptr_t)memory % 4096;

    madvise((char *)memory - into_page, size + into_page, advice);
}
#endif

/* Large tables are probed at random, and with small pages most probes would also miss the TLB. */
static void *with_huge_pages(void *memory, size_t size)
{
#ifdef MADV_HUGEPAGE
    if (size >= HUGE_PAGE_SIZE)
        advise(memory, size, MADV_HUGEPAGE);
#else
    (void)size;
#endif
    return memory;
}

/*
 * glibc maps each large block anew, and touches its first page before it can be advised. A block of
 * the heap that is advised and then freed serves all later ones instead. What comes before its
 * first huge page is never freed, and never touched.
 */
void memory_use_huge_pages(void)
{
#ifdef __GLIBC__
    static bool is_done;
    static void *volatile skipped;
    const int size = 30 << 20;
    const size_t header_room = 256; /* malloc() writes there at once */

    if (is_done)
        return;
    is_done = true;
    if (!mallopt(M_MMAP_THRESHOLD, size + (1 << 20)) || !mallopt(M_TRIM_THRESHOLD, 2 * size))
        return;

    void *block = malloc((size_t)size);

    if (block) {
        skipped = reallocate(block, (0 - (uintptr_t)block - header_room) % HUGE_PAGE_SIZE, 1);
        block = malloc((size_t)size);
        (void)skipped;
    }
    if (block)
        free(with_huge_pages(block, (size_t)size));
    mallopt(M_MMAP_THRESHOLD, size / 3);
#endif
}

void *allocate(size_t count, size_t size)
{
    return with_huge_pages(checked(calloc(count ? count : 1, size)), count * size);
}

void *make_resident(void *memory, size_t size)
{
#ifdef MADV_POPULATE_WRITE
    if (size >= (size_t)32 << 10)
        advise(memory, size, MADV_POPULATE_WRITE);
#else
    (void)size;
#endif
    return memory;
}

void *allocate_resident(size_t count, size_t size)
{
    return make_resident(allocate(count, size), count * size);
}

void *reallocate(void *memory, size_t count, size_t size)
{
    if (count == 0)
        count = 1;
    return with_huge_pages(
        checked(count <= PTRDIFF_MAX / size ? realloc(memory, count * size) : NULL), count * size);
}

char *copy_span(struct span text)
{
    char *copy = allocate(text.length + 1, 1);

    if (text.length > 0)
        memcpy(copy, text.data, text.length);
    return copy;
}

char *format_string_from(const char *format, va_list values)
{
    va_list copy;

    va_copy(copy, values);
    const int length = vsnprintf(NULL, 0, format, copy);
    va_end(copy);

    const size_t size = length < 0 ? 1 : (size_t)length + 1;
    char *text = allocate(size, 1);

    vsnprintf(text, size, format, values);
    return text;
}

char *format_string(const char *format, ...)
{
    va_list values;

    va_start(values, format);
    char *text = format_string_from(format, values);
    va_end(values);
    return text;
}
