/*
 * libbpf as the judge and peer of ubt-bpf, for the guest:
 *
 *     libbpf-loader OBJECT BTF|- COMMAND [ARGUMENT...]
 *
 * It loads the object, attaches each program that names its target, and runs the command.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PERF_RING_BYTES = 512 << 10,
    MAPS_MAX = 256,
};

static void ignore_record(void *context, int cpu, void *bytes, unsigned size)
{
    (void)context, (void)cpu, (void)bytes, (void)size;
}

static int ignore_ring_record(void *context, void *bytes, size_t size)
{
    (void)context, (void)bytes, (void)size;
    return 0;
}

static bool open_ring(int fd)
{
    return ring_buffer__new(fd, ignore_ring_record, NULL, NULL) != NULL;
}

/* As ubt-bpf does before it attaches. */
static bool open_rings(struct bpf_object *object)
{
    const size_t pages = PERF_RING_BYTES / (size_t)sysconf(_SC_PAGESIZE);

    for (struct bpf_map *map = NULL; (map = bpf_object__next_map(object, map));) {
        if (bpf_map__type(map) == BPF_MAP_TYPE_RINGBUF && !open_ring(bpf_map__fd(map)))
            return false;
        if (bpf_map__type(map) == BPF_MAP_TYPE_PERF_EVENT_ARRAY &&
            !perf_buffer__new(bpf_map__fd(map), pages, ignore_record, NULL, NULL, NULL))
            return false;
    }
    return true;
}

/* For each map, the size of the ring buffers in it, or 0. libbpf forgets that when it loads. */
static void note_ring_sizes(struct bpf_object *object, uint32_t sizes[MAPS_MAX])
{
    struct bpf_map *map = NULL;

    for (size_t i = 0; i < MAPS_MAX && (map = bpf_object__next_map(object, map)); i++) {
        const struct bpf_map *inner = bpf_map__inner_map(map);

        if (inner && bpf_map__type(inner) == BPF_MAP_TYPE_RINGBUF)
            for (sizes[i] = (uint32_t)sysconf(_SC_PAGESIZE);
                 sizes[i] < bpf_map__max_entries(inner);)
                sizes[i] *= 2;
    }
}

/* An array never is. A look-up would tell more, but costs this loader an RCU grace period. */
static bool is_empty(const struct bpf_map *map)
{
    uint32_t key;

    return bpf_map_get_next_key(bpf_map__fd(map), NULL, &key) != 0;
}

/* libbpf leaves this to its caller, and without it no record arrives. As in ubt-bpf, each CPU gets
 * a ring, and further keys share those. */
static bool fill_with_rings(const struct bpf_map *map, uint32_t ring_size)
{
    int ring = -1;

    for (uint32_t key = 0; key < bpf_map__max_entries(map); key++) {
        if (key < (uint32_t)libbpf_num_possible_cpus()) {
            ring = bpf_map_create(BPF_MAP_TYPE_RINGBUF, NULL, 0, 0, ring_size, NULL);
            if (!open_ring(ring))
                return false;
        }
        if (bpf_map_update_elem(bpf_map__fd(map), &key, &ring, BPF_ANY) != 0)
            return false;
    }
    return true;
}

static bool fill_empty_maps(struct bpf_object *object, const uint32_t ring_sizes[MAPS_MAX])
{
    struct bpf_map *map = NULL;

    for (size_t i = 0; i < MAPS_MAX && (map = bpf_object__next_map(object, map)); i++)
        if (ring_sizes[i] > 0 && is_empty(map) && !fill_with_rings(map, ring_sizes[i]))
            return false;
    return true;
}

static bool attach(struct bpf_object *object)
{
    for (struct bpf_program *program = NULL; (program = bpf_object__next_program(object, program));)
        if (bpf_program__autoload(program) && strchr(bpf_program__section_name(program), '/') &&
            !bpf_program__attach(program))
            return false;
    return true;
}

int main(int argc, char *argv[])
{
    if (argc < 4)
        return 2;

    const struct bpf_object_open_opts options = {
        .sz = sizeof options, .btf_custom_path = strcmp(argv[2], "-") == 0 ? NULL : argv[2]};
    struct bpf_object *object = bpf_object__open_file(argv[1], &options);
    int status = 1;

    if (!object)
        return 2;

    uint32_t ring_sizes[MAPS_MAX] = {0};

    note_ring_sizes(object, ring_sizes);
    if (bpf_object__load(object) != 0 || !open_rings(object) ||
        !fill_empty_maps(object, ring_sizes) || !attach(object))
        return 2;
    if (fork() == 0) {
        dup2(STDERR_FILENO, STDOUT_FILENO);
        execvp(argv[3], argv + 3);
        _exit(127);
    }
    wait(&status);
    return status != 0;
}
