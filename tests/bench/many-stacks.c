/*
 * usage: many-stacks SECONDS [STACKS]
 * Uses that much processor time at the ends of 60,000 distinct stacks, or of fewer, about 25 frames
 * deep, over and over. Build it with -O0 -fno-omit-frame-pointer, so that every call keeps its
 * frame.
 */
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

enum {
    STACKS = 60000,
    SHARED_DEPTH = 13,
    CHOICES = 8, /* of one in four each */
    TURNS = 4000,
};

static volatile uint64_t result;

static void work(void)
{
    for (int i = 0; i < TURNS; i++)
        result += (uint64_t)i;
}

static void parse_request(uint64_t path, int left);
static void look_up_record(uint64_t path, int left);
static void update_index(uint64_t path, int left);
static void write_response(uint64_t path, int left);

static void (*const STEPS[])(uint64_t, int) = {parse_request, look_up_record, update_index,
                                               write_response};

#define STEP(name)                               \
    static void name(uint64_t path, int left)    \
    {                                            \
        if (left == 0)                           \
            work();                              \
        else                                     \
            STEPS[path % 4](path / 4, left - 1); \
    }

STEP(parse_request)
STEP(look_up_record)
STEP(update_index)
STEP(write_response)

int main(int argc, char *argv[])
{
    const double seconds = argc > 1 ? strtod(argv[1], NULL) : 1;
    const uint64_t stacks = argc > 2 ? strtoul(argv[2], NULL, 10) : STACKS;

    for (uint32_t turn = 0; turn % 256 != 0 || (double)clock() < seconds * CLOCKS_PER_SEC; turn++) {
        const uint64_t path = turn % stacks * 7919 % STACKS;

        /* The low digits, all 0, are the outer frames that every stack shares. */
        parse_request(path << 2 * SHARED_DEPTH, SHARED_DEPTH + CHOICES);
    }
    return 0;
}
