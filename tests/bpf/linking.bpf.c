/* Every kind of reference, each with a result of its own among eight 64-bit numbers a call. */
#include "tests/bpf/helpers.h"

struct totals {
    uint64_t unused[3];
    uint64_t sum;
};

static struct {
    NUMBER(type, 2);
    NUMBER(max_entries, 2);
    TYPE(key, uint32_t);
    TYPE(value, struct totals);
} array SECTION(".maps");

static struct {
    NUMBER(type, 1);
    NUMBER(max_entries, 16);
    NUMBER(key_size, 4);
    NUMBER(value_size, 8);
    __extension__ NUMBER(pinning, 0);
} hash SECTION(".maps");

RING(numbers, 1 << 20);
RING(others, 1 << 16);

uint64_t calls;
static volatile uint64_t twice;
uint64_t countdown = 5000;
static volatile uint64_t stride = 7;
const volatile uint64_t first_constant = 11;
const volatile uint64_t second_constant = 13;

static OUT_OF_LINE uint64_t square(uint64_t value)
{
    return value * value;
}

OUT_OF_LINE uint64_t never_called(uint64_t value)
{
    return value + calls;
}

OUT_OF_LINE uint64_t cube(uint64_t value)
{
    return square(value) * value;
}

static OUT_OF_LINE uint64_t polynomial(uint64_t value)
{
    return cube(value) + square(value + 1) + second_constant;
}

static OUT_OF_LINE uint64_t add_up(uint64_t value)
{
    const uint32_t key = 1;
    struct totals *totals = map_lookup(&array, &key);

    return totals ? totals->sum += value : 0;
}

static OUT_OF_LINE uint64_t exchange(uint64_t value)
{
    const uint32_t key = 9;
    const uint64_t *stored = map_lookup(&hash, &key);
    const uint64_t before = stored ? *stored : 0;

    map_update(&hash, &key, &value, 0);
    return before;
}

SECTION("uprobe") int compute(void)
{
    uint64_t *record = ring_reserve(&numbers, 8 * sizeof *record, 0);

    if (!record)
        return 0;
    record[0] = ++calls;
    record[1] = twice += 2;
    record[2] = countdown -= stride;
    record[3] = first_constant;
    record[4] = polynomial(calls);
    record[5] = add_up(calls);
    record[6] = exchange(calls);
    record[7] = (uint8_t) "abcdefgh"[calls % 8];
    ring_submit(record, 0);
    return 0;
}

/* The verifier takes this only if it knows that the constant cannot change. */
SECTION("uprobe") int discard(const volatile uint64_t *registers)
{
    void *record = ring_reserve(&numbers, 5, 0);
    const uint64_t ending[8] = {square(first_constant)};

    if (record)
        ring_discard(record, 0);
    if (first_constant != 11)
        return (int)registers[1000];
    ring_output(&others, ending, sizeof ending, 0);
    return 0;
}
