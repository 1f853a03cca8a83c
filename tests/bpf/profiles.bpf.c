/*
 * Counts the calls of getpgid() by their stacks, and by the highest bit of their argument, in each
 * shape of map that ubt-bpf makes samples or histograms of. caller.c makes the calls.
 */
#include "tests/bpf/helpers.h"

#define MAP(name, kind, entries, key_type, value_type) \
    struct {                                           \
        NUMBER(type, kind);                            \
        NUMBER(max_entries, entries);                  \
        TYPE(key, key_type);                           \
        TYPE(value, value_type);                       \
    } name SECTION(".maps")

enum {
    HASH = 1,
    HASH_PER_CPU = 5,
    ARRAY_PER_CPU = 6,
    STACK_TRACES = 7,
    USER_STACK = 1 << 8,
    ONLY_IF_NEW = 1,
    SLOTS = 12,
    /* On x86-64. */
    GETPGID = 121,
    FIRST_ARGUMENT = 14,
};

/* The arguments of the tracepoint sys_enter. */
struct call {
    const uint64_t *registers;
    uint64_t number;
};

struct counted {
    uint32_t pid;
    int user_stack_id, kern_stack_id;
    char name[16];
};

struct timed {
    uint32_t pid, tgid;
    int user_stack_id, kern_stack_id;
};

struct time {
    uint64_t delta;
    char comm[16];
};

struct unusual {
    uint32_t who, where;
};

struct sums {
    uint64_t calls, total_ms;
};

struct slots {
    uint32_t slots[SLOTS];
    char comm[16];
};

struct keyed_slot {
    uint32_t is_odd, slot;
};

struct {
    NUMBER(type, STACK_TRACES);
    NUMBER(key_size, sizeof(uint32_t));
} traces SECTION(".maps");

MAP(counts, HASH, 64, struct counted, uint64_t);
MAP(times, HASH, 64, struct timed, struct time);
MAP(unusual, HASH_PER_CPU, 64, struct unusual, struct sums);
MAP(by_process, HASH, 64, uint32_t, struct slots);
MAP(by_parity, HASH, 64, struct keyed_slot, uint64_t);
MAP(by_cpu, ARRAY_PER_CPU, SLOTS, uint32_t, uint64_t);
uint32_t global[SLOTS];

static void *entry_of(void *map, const void *key)
{
    static const struct slots zeros;

    map_update(map, key, &zeros, ONLY_IF_NEW);
    return map_lookup(map, key);
}

static void count_in(void *map, const void *key)
{
    uint64_t *count = entry_of(map, key);

    if (count)
        ++*count;
}

static void count_stack(struct call *call, uint32_t argument)
{
    const uint64_t task = current_pid_and_tid();
    const int user = (int)stack_id(call, &traces, USER_STACK);
    const int kernel = (int)stack_id(call, &traces, 0);
    struct counted counted = {(uint32_t)(task >> 32), user, kernel, ""};
    struct time *time =
        entry_of(&times, &(struct timed){(uint32_t)task, counted.pid, user, kernel});
    struct sums *sums = entry_of(&unusual, &(struct unusual){(uint32_t)task, (uint32_t)user});

    current_comm(counted.name, sizeof counted.name);
    count_in(&counts, &counted);
    if (!time || !sums)
        return;
    time->delta += argument;
    current_comm(time->comm, sizeof time->comm);
    sums->calls++;
    sums->total_ms += argument;
}

static void count_slot(uint32_t argument)
{
    struct slots *slots = entry_of(&by_process, &(uint32_t){current_pid_and_tid() >> 32});
    uint64_t slot = 0;

    while (slot < SLOTS - 1 && argument >> (slot + 1) != 0)
        slot++;
    if (!slots)
        return;
    slots->slots[slot]++;
    current_comm(slots->comm, sizeof slots->comm);
    global[slot]++;
    count_in(&by_parity, &(struct keyed_slot){argument % 2, (uint32_t)slot});
    count_in(&by_cpu, &(uint32_t){(uint32_t)slot});
}

SECTION("raw_tp/sys_enter") int count_call(struct call *call)
{
    uint32_t argument = 0;

    if (call->number != GETPGID)
        return 0;
    read_kernel(&argument, sizeof argument, call->registers + FIRST_ARGUMENT);
    count_stack(call, argument);
    count_slot(argument);
    return 0;
}
