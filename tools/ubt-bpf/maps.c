/* Makes the maps, and the rings that some of them hold. */
#include <errno.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "formats/linux/cpus.h"
#include "tools/ubt-bpf/kernel.h"
#include "tools/ubt-bpf/loader.h"

enum {
    /* As many as Linux has CPUs. */
    RING_KEYS_MAX = 8192,
};

/* A ring's size becomes the next power of 2 of pages. */
static void round_ring_size(struct bpf_map *map)
{
    uint64_t size = (uint64_t)sysconf(_SC_PAGESIZE);

    if ((map->type != BPF_MAP_RING && map->type != BPF_MAP_USER_RING) || map->max_entries == 0)
        return;
    while (size < map->max_entries)
        size *= 2;
    if (size <= UINT32_MAX)
        map->max_entries = (uint32_t)size;
}

static int create_map(const struct bpf_loader *loader, struct bpf_map *map, int inner_fd)
{
    const char *file = loader->plan->object->name;
    const bool has_types = loader->btf_fd >= 0 && map->value_type != 0;

    round_ring_size(map);

    int fd = bpf_kernel_create_map(map, has_types ? loader->btf_fd : -1, inner_fd);

    /* Many kinds of map take no types. */
    if (fd < 0 && has_types)
        fd = bpf_kernel_create_map(map, -1, inner_fd);

    const int error = errno;

    if (fd >= 0)
        return fd;
    bpf_refuse_if_unavailable(error);
    if (map->type == BPF_MAP_RING)
        fail("%s: the kernel refuses ring buffer %.*s, of %" PRIu32 " bytes: %s; "
             "it takes Linux 5.8 or later, a size, and no key or value",
             file, SPAN_ARGS(map->name), map->max_entries, strerror(error));
    fail("%s: the kernel refuses map %.*s (type %" PRIu32 ", %" PRIu32 " entries, keys of %" PRIu32
         " bytes, values of %" PRIu32 "): %s; check its definition, or --set %.*s.max_entries",
         file, SPAN_ARGS(map->name), map->type, map->max_entries, map->key_size, map->value_size,
         strerror(error), SPAN_ARGS(map->name));
}

static void put_descriptor(const struct bpf_loader *loader, uint32_t index, uint32_t key, int fd)
{
    const struct bpf_object *object = loader->plan->object;
    const struct bpf_map *map = &object->maps.items[index];
    const uint64_t wide_key = key;
    const void *key_bytes = map->key_size == sizeof wide_key ? (const void *)&wide_key : &key;

    if (bpf_kernel_update(loader->maps.items[index], key_bytes, &fd) != 0)
        fail("%s: cannot fill entry %" PRIu32 " of map %.*s: %s", object->name, key,
             SPAN_ARGS(map->name), strerror(errno));
}

static void check_holds_descriptors(const struct bpf_object *object, const struct bpf_map *map)
{
    if (map->value_size != sizeof(int) ||
        (map->key_size != sizeof(uint32_t) && map->key_size != sizeof(uint64_t)))
        fail("%s: map %.*s needs keys of 4 or 8 bytes, and values of 4", object->name,
             SPAN_ARGS(map->name));
}

static void add_ring(struct bpf_loader *loader, uint32_t index, struct bpf_ring ring)
{
    ring.map = index;
    array_push(&loader->rings, ring);
}

static void fill_with_perf_rings(struct bpf_loader *loader, uint32_t index)
{
    const struct bpf_map *map = &loader->plan->object->maps.items[index];
    struct intervals cpus = cpus_online();

    for (uint32_t cpu = cpus_from(&cpus, 0); cpu != NONE; cpu = cpus_from(&cpus, cpu + 1)) {
        if (cpu >= map->max_entries) {
            diag_warn("map %.*s has no entry for CPU %" PRIu32 " and above; raise its max_entries",
                      SPAN_ARGS(map->name), cpu);
            diag_flaw("a CPU had no ring");
            break;
        }
        add_ring(loader, index, bpf_ring_open_for_cpu(map, cpu));
        array_push(&loader->ring_fds, array_last(&loader->rings)->fd);
        put_descriptor(loader, index, cpu, array_last(&loader->rings)->fd);
    }
    array_free(&cpus.list);
}

/* Every key gets a ring. Those beyond the number of CPUs share the rings of the first. */
static void make_rings(struct bpf_loader *loader, uint32_t index, uint32_t cpus)
{
    const struct bpf_map *map = &loader->plan->object->maps.items[index];
    const size_t first = loader->rings.count;

    if (map->max_entries > RING_KEYS_MAX)
        fail("%s: map %.*s is to hold %" PRIu32 " ring buffers, and the limit is %d; "
             "add --set %.*s.max_entries=N",
             loader->plan->object->name, SPAN_ARGS(map->name), map->max_entries, RING_KEYS_MAX,
             SPAN_ARGS(map->name));
    for (uint32_t key = 0; key < map->max_entries; key++) {
        if (key < cpus) {
            array_push(&loader->ring_fds, create_map(loader, map->inner, -1));
            add_ring(loader, index, bpf_ring_open(map->inner, *array_last(&loader->ring_fds)));
        }
        put_descriptor(loader, index, key, loader->rings.items[first + key % max_u64(cpus, 1)].fd);
    }
}

/* One more than the highest number that a CPU can have. */
static uint32_t cpu_limit(void)
{
    struct intervals cpus = cpus_possible();
    const uint32_t limit = (uint32_t)array_last(&cpus.list)->to;

    array_free(&cpus.list);
    return limit;
}

void bpf_create_maps(struct bpf_loader *loader)
{
    struct bpf_object *object = loader->plan->object;

    for (uint32_t i = 0; i < object->maps.count; i++) {
        struct bpf_map *map = &object->maps.items[i];
        const bool holds_rings = bpf_holds_rings(map);
        const int inner_fd = map->inner ? create_map(loader, map->inner, -1) : -1;

        if (map->max_entries == 0 && (holds_rings || map->type == BPF_MAP_PERF_EVENTS))
            map->max_entries = cpu_limit();
        array_push(&loader->maps, create_map(loader, map, inner_fd));
        if (inner_fd >= 0)
            close(inner_fd);
        if (holds_rings || map->type == BPF_MAP_PERF_EVENTS || map->slots.count > 0)
            check_holds_descriptors(object, map);
        if (map->type == BPF_MAP_RING)
            add_ring(loader, i, bpf_ring_open(map, loader->maps.items[i]));
        else if (map->type == BPF_MAP_PERF_EVENTS)
            fill_with_perf_rings(loader, i);
        else if (holds_rings && map->slots.count == 0)
            make_rings(loader, i, cpu_limit());
    }
    for (uint32_t i = 0; i < object->maps.count; i++) {
        const struct bpf_map *map = &object->maps.items[i];

        for (size_t j = 0; j < map->slots.count; j++)
            put_descriptor(loader, i, map->slots.items[j].key,
                           loader->maps.items[map->slots.items[j].map]);
    }
}
