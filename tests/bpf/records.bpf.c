/* At each call of probed(), a record of every kind of member, through each kind of ring. */
#include "tests/bpf/task.h"

enum state {
    ASLEEP,
    AWAKE = 5
};

struct record {
    uint32_t serial;
    int tgid;
    int16_t negative;
    uint32_t flag : 1;
    int32_t bits : 5;
    enum state state;
    _Bool yes;
    struct {
        uint8_t a;
        uint16_t b[2];
    } inner;
    const void *pointer;
    uint8_t bytes[2];
    char text[6];
};

struct longer {
    uint64_t words[20];
};

const volatile struct record settings;
const volatile uint32_t keys = 5;
uint32_t serial;
struct longer longer;

struct {
    NUMBER(type, 4);
    NUMBER(key_size, 4);
    NUMBER(value_size, 4);
} by_cpu SECTION(".maps");

struct ring {
    NUMBER(type, 27);
    NUMBER(max_entries, 300000);
} listed SECTION(".maps");

struct {
    NUMBER(type, 13);
    NUMBER(max_entries, 5);
    TYPE(key, uint32_t);
    struct ring *values[];
} rings SECTION(".maps");

__extension__ struct {
    NUMBER(type, 12);
    NUMBER(max_entries, 2);
    TYPE(key, uint32_t);
    struct ring *values[];
} list SECTION(".maps") = {.values = {[1] = &listed}};

struct {
    NUMBER(type, 5);
    NUMBER(max_entries, 4);
    TYPE(key, uint32_t);
    TYPE(value, uint32_t);
} parities SECTION(".maps");

SECTION("uprobe//bin/bpf-target:probed") int emit(void *context)
{
    struct local {
        uint32_t serial;
        int tgid;
        int16_t negative;
        uint32_t flag : 1;
        int32_t bits : 5;
        enum state state;
    } local = {0};
    struct record record = settings;
    const uint32_t key = ++serial % keys, parity = serial % 2, one = 1;
    void *ring = map_lookup(&rings, &key);
    uint32_t *count = map_lookup(&parities, &parity);

    record.serial = serial + local.serial;
    record.tgid = ((const struct task_struct *)current_task())->tgid;
    perf_output(context, &by_cpu, UINT32_MAX, &record, sizeof record);
    if (ring)
        ring_output(ring, &record, sizeof record, 0);
    ring = map_lookup(&list, &one);
    if (ring)
        ring_output(ring, &record, sizeof record, 0);
    if (count)
        ++*count;
    else
        map_update(&parities, &parity, &one, 0);
    return 0;
}
