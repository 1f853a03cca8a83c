/* Allocation that either succeeds or calls fail(). Release with free(). */
#ifndef UBT_BASE_MEMORY_H
#define UBT_BASE_MEMORY_H

#include <stdarg.h>
#include <stdlib.h>

#include "common/base/span.h"

/* Zeroed, and never NULL, even for a count of 0. */
void *allocate(size_t count, size_t size);
/* The same, for memory of which every page will be used: it saves a fault or two on each. */
void *allocate_resident(size_t count, size_t size);
/* Saves those faults for memory that exists, and leaves its contents. Returns it. */
void *make_resident(void *memory, size_t size);
/* Added memory is not zeroed. */
void *reallocate(void *memory, size_t count, size_t size);
/*
 * Makes the next 30 MiB quicker to come by, at the cost of a few that are resident but unused.
 * It does not pay for a small input: in a virtual machine, a huge page can take milliseconds to
 * get. A later fork() splits the pages in use. Calling this again does nothing.
 */
void memory_use_huge_pages(void);

/* A copy with a NUL after it. */
char *copy_span(struct span text);
char *format_string(const char *format, ...) PRINTF_LIKE(1, 2);
char *format_string_from(const char *format, va_list values) PRINTF_LIKE(1, 0);

#endif
