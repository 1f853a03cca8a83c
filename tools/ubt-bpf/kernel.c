#define _DEFAULT_SOURCE /* for syscall() */
#include "tools/ubt-bpf/kernel.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/ioctl.h>
#include <sys/syscall.h>
#endif

enum bpf_command {
    CREATE_MAP = 0,
    LOOK_UP_ELEMENT = 1,
    UPDATE_ELEMENT = 2,
    NEXT_KEY = 4,
    LOAD_PROGRAM = 5,
    GET_INFO = 15,
    OPEN_RAW_TRACEPOINT = 17,
    LOAD_BTF = 18,
    OPEN_BTF = 19,
    FREEZE_MAP = 22,
    NEXT_BTF_ID = 23,
};

enum {
    NAME_SIZE = 16,
    MODULE_NAME_SIZE = 64,
    MAP_READ_ONLY_TO_PROGRAMS = 1 << 7,
    PROGRAM_SLEEPABLE = 1 << 4,
};

struct map_attributes {
    uint32_t type, key_size, value_size, max_entries, flags, inner_map_fd, numa_node;
    char name[NAME_SIZE];
    uint32_t interface, btf_fd, key_type, value_type, kernel_value_type;
    uint64_t extra;
};

struct element_attributes {
    uint32_t map_fd, padding;
    uint64_t key, value, flags;
};

struct program_attributes {
    uint32_t type, instruction_count;
    uint64_t instructions, licence;
    uint32_t log_level, log_size;
    uint64_t log;
    uint32_t kernel_version, flags;
    char name[NAME_SIZE];
    uint32_t interface, attach_type, btf_fd, start_size;
    uint64_t starts;
    uint32_t start_count, line_size;
    uint64_t lines;
    uint32_t line_count, attach_id, attach_btf_fd, padding;
};

struct btf_attributes {
    uint64_t btf, log;
    uint32_t size, log_size, log_level, padding;
};

struct id_attributes {
    uint32_t id, next_id;
};

struct info_attributes {
    uint32_t fd, size;
    uint64_t info;
};

struct btf_info {
    uint64_t btf;
    uint32_t size, id;
    uint64_t name;
    uint32_t name_size, is_of_kernel;
};

struct link_attributes {
    uint64_t tracepoint;
    uint32_t program_fd, padding;
};

#if defined(__linux__) && defined(SYS_bpf)

static int call_bpf(enum bpf_command command, const void *attributes, size_t size)
{
    return (int)syscall(SYS_bpf, (long)command, attributes, size);
}

int bpf_kernel_attach(int event_fd, int program_fd)
{
    return (int)syscall(SYS_ioctl, (long)event_fd, (long)_IOW('$', 8, uint32_t), (long)program_fd);
}

void bpf_kernel_allow_locked_memory(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    if (setrlimit(RLIMIT_MEMLOCK, &limit) != 0 && getrlimit(RLIMIT_MEMLOCK, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_MEMLOCK, &limit);
    }
}

#else

static int unsupported(void)
{
    errno = ENOSYS;
    return -1;
}

#define call_bpf(command, attributes, size) ((void)(attributes), unsupported())

int bpf_kernel_attach(int event_fd, int program_fd)
{
    (void)event_fd;
    (void)program_fd;
    return unsupported();
}

void bpf_kernel_allow_locked_memory(void)
{
}

#endif

/* `room` must be zeroed. The kernel shows the name only in lists, and limits its characters. */
static void set_name(char room[NAME_SIZE], struct span name)
{
    for (size_t i = 0; i < name.length && i < NAME_SIZE - 1; i++) {
        const char c = name.data[i];

        room[i] = (char)(is_letter(c) || is_digit(c) || c == '.' ? c : '_');
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes the log */
int bpf_kernel_load_btf(struct span btf, char *log, uint32_t log_size)
{
    const struct btf_attributes attributes = {
        (uintptr_t)btf.data, (uintptr_t)log, (uint32_t)btf.length, log_size, log != NULL, 0};

    return call_bpf(LOAD_BTF, &attributes, sizeof attributes);
}

static bool is_btf_of_module(int fd, const char *module)
{
    char name[MODULE_NAME_SIZE] = "";
    struct btf_info info = {.name = (uintptr_t)name, .name_size = sizeof name};
    struct info_attributes attributes = {(uint32_t)fd, sizeof info, (uintptr_t)&info};

    return call_bpf(GET_INFO, &attributes, sizeof attributes) == 0 && info.is_of_kernel &&
           strcmp(name, module) == 0;
}

int bpf_kernel_open_module_btf(const char *module)
{
    for (struct id_attributes ids = {0}; call_bpf(NEXT_BTF_ID, &ids, sizeof ids) == 0;) {
        ids = (struct id_attributes){.id = ids.next_id};

        const int fd = call_bpf(OPEN_BTF, &ids, sizeof ids);

        if (fd >= 0 && is_btf_of_module(fd, module))
            return fd;
        if (fd >= 0)
            close(fd);
    }
    return -1;
}

static int call_on_element(enum bpf_command command, int map_fd, const void *key, const void *value)
{
    const struct element_attributes element = {
        .map_fd = (uint32_t)map_fd,
        .key = (uintptr_t)key,
        .value = (uintptr_t)value,
    };

    return call_bpf(command, &element, sizeof element);
}

int bpf_kernel_update(int map_fd, const void *key, const void *value)
{
    return call_on_element(UPDATE_ELEMENT, map_fd, key, value);
}

int bpf_kernel_look_up(int map_fd, const void *key, void *value)
{
    return call_on_element(LOOK_UP_ELEMENT, map_fd, key, value);
}

int bpf_kernel_next_key(int map_fd, const void *key, void *next)
{
    return call_on_element(NEXT_KEY, map_fd, key, next);
}

static bool fill_map(int fd, const struct bpf_map *map)
{
    const uint32_t key = 0;

    if (map->contents && bpf_kernel_update(fd, &key, map->contents) != 0)
        return false;
    return !map->is_constant || call_bpf(FREEZE_MAP, &fd, sizeof fd) == 0;
}

int bpf_kernel_create_map(const struct bpf_map *map, int btf_fd, int inner_fd)
{
    struct map_attributes attributes = {
        .type = map->type,
        .key_size = map->key_size,
        .value_size = map->value_size,
        .max_entries = map->max_entries,
        .flags = map->is_constant ? MAP_READ_ONLY_TO_PROGRAMS : map->flags,
        .numa_node = map->numa_node,
        .extra = map->extra,
    };

    set_name(attributes.name, map->name);
    if (inner_fd >= 0)
        attributes.inner_map_fd = (uint32_t)inner_fd;
    if (btf_fd >= 0) {
        attributes.btf_fd = (uint32_t)btf_fd;
        attributes.key_type = map->key_type;
        attributes.value_type = map->value_type;
    }

    const int fd = call_bpf(CREATE_MAP, &attributes, sizeof attributes);

    if (fd < 0 || fill_map(fd, map))
        return fd;

    const int error = errno;

    close(fd);
    errno = error;
    return -1;
}

int bpf_kernel_load_program(const struct bpf_program_request *request)
{
    const struct bpf_code *code = request->code;
    struct program_attributes attributes = {
        .type = request->type,
        .attach_type = request->attach_type,
        .attach_id = request->attach_id,
        .attach_btf_fd = request->attach_btf_fd >= 0 ? (uint32_t)request->attach_btf_fd : 0,
        .flags = request->is_sleepable ? PROGRAM_SLEEPABLE : 0,
        .instruction_count = (uint32_t)(code->instructions.used / BPF_INSTRUCTION_SIZE),
        .instructions = (uintptr_t)code->instructions.buffer,
        .licence = (uintptr_t)request->licence,
        .log_level = request->log != NULL,
        .log_size = request->log_size,
        .log = (uintptr_t)request->log,
    };
    int fd = -1;

    set_name(attributes.name, request->name);
    if (request->btf_fd >= 0) {
        attributes.btf_fd = (uint32_t)request->btf_fd;
        attributes.start_size = sizeof *code->starts.items;
        attributes.starts = (uintptr_t)code->starts.items;
        attributes.start_count = (uint32_t)code->starts.count;
        attributes.line_size = sizeof *code->lines.items;
        attributes.lines = (uintptr_t)code->lines.items;
        attributes.line_count = (uint32_t)code->lines.count;
    }
    /* A signal makes the verifier give up. */
    for (int tries = 0; tries < 5; tries++) {
        fd = call_bpf(LOAD_PROGRAM, &attributes, sizeof attributes);
        if (fd >= 0 || errno != EAGAIN)
            break;
    }
    return fd;
}

int bpf_kernel_link(const char *tracepoint, int program_fd)
{
    const struct link_attributes attributes = {(uintptr_t)tracepoint, (uint32_t)program_fd, 0};

    return call_bpf(OPEN_RAW_TRACEPOINT, &attributes, sizeof attributes);
}
