#include "tests/demo/recorder.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>

enum {
    CHUNK_CALLS = 1,
    CHUNK_VERSION = 1,
    GRANULE = 16,
    RECORDS_MAX = 1 << 16,
    WORDS_PER_RECORD = 3,
    FLAG_ENTRY = 1 << 30,
    TIME_MASK = FLAG_ENTRY - 1,
};

/* The compiler calls these two. */
void __cyg_profile_func_enter(void *function, void *caller);
void __cyg_profile_func_exit(void *function, void *caller);

/* One of these is the first text symbol: which depends on the linker, and _init may be absent. */
void _init(void) __attribute__((weak));
void _start(void);

static uint32_t records[RECORDS_MAX][WORDS_PER_RECORD];
static uint32_t count;
static uintptr_t text_start;
static uint64_t start_time;
static bool recording;

uint64_t recorder_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

/* An offset is the same wherever the program was loaded. */
static uint32_t offset_of(const void *address)
{
    return (uint32_t)((uintptr_t)address - text_start) / GRANULE * GRANULE;
}

static void record(const void *function, const void *caller, uint32_t flags)
{
    if (!recording || count == RECORDS_MAX)
        return;
    records[count][0] = offset_of(function);
    records[count][1] = offset_of(caller);
    records[count][2] = flags | ((uint32_t)(recorder_now() - start_time) & TIME_MASK);
    count++;
}

void __cyg_profile_func_enter(void *function, void *caller)
{
    record(function, caller, FLAG_ENTRY);
}

void __cyg_profile_func_exit(void *function, void *caller)
{
    record(function, caller, 0);
}

void recorder_start(void)
{
    text_start = (uintptr_t)_start;
    if (_init && (uintptr_t)_init < text_start)
        text_start = (uintptr_t)_init;
    start_time = recorder_now();
    recording = true;
}

bool recorder_save(const char *path)
{
    /* In the host's byte order, as on a board. A text base of 0 leaves the base to the map. */
    const uint32_t header[8] = {CHUNK_CALLS, CHUNK_VERSION, count};

    recording = false;
    if (count == RECORDS_MAX) {
        errno = ENOBUFS;
        return false;
    }

    FILE *file = fopen(path, "wb");

    if (!file)
        return false;

    const bool written = fwrite(header, sizeof header, 1, file) == 1 &&
                         fwrite(records, sizeof records[0], count, file) == count;

    return fclose(file) == 0 && written;
}
