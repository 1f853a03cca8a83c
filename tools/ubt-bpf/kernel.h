/*
 * The system calls that loading and attaching take. Their structs are written out, so that the
 * build needs no kernel headers. Each returns -1 with errno set on failure: off Linux, ENOSYS.
 * Descriptors are closed on exec, and what they stand for ends with the last of them.
 */
#ifndef UBT_BPF_KERNEL_H
#define UBT_BPF_KERNEL_H

#include "formats/binary/bpf/link.h"

enum bpf_program_type {
    BPF_PROGRAM_PROBE = 2, /* kprobes and uprobes alike */
    BPF_PROGRAM_TRACEPOINT = 5,
    BPF_PROGRAM_SAMPLE = 7,
    BPF_PROGRAM_RAW_TRACEPOINT = 17,
    BPF_PROGRAM_TRACING = 26,
};

/* Of a BPF_PROGRAM_TRACING. */
enum bpf_attach_type {
    BPF_ATTACH_TYPED_TRACEPOINT = 23,
    BPF_ATTACH_ENTRY = 24,
    BPF_ATTACH_EXIT = 25,
};

struct bpf_program_request {
    enum bpf_program_type type;
    uint32_t attach_type;
    uint32_t attach_id; /* in the kernel's BTF, or a module's */
    int attach_btf_fd;  /* of that module's, or -1 */
    bool is_sleepable;
    struct span name;
    const struct bpf_code *code;
    int btf_fd; /* or -1 */
    const char *licence;
    char *log; /* for the verifier, or NULL */
    uint32_t log_size;
};

/* Before Linux 5.11 maps and programs count as locked memory, of which little is allowed. */
void bpf_kernel_allow_locked_memory(void);
/* `log` may be NULL. */
int bpf_kernel_load_btf(struct span btf, char *log, uint32_t log_size);
/* The BTF of a loaded module. If there is none, the error is ENOENT. */
int bpf_kernel_open_module_btf(const char *module);
/*
 * With its contents, and frozen if it is constant, so that the verifier can rely on them. The
 * descriptors, of the object's BTF and of a map like those that this one is to hold, may be -1.
 */
int bpf_kernel_create_map(const struct bpf_map *map, int btf_fd, int inner_fd);
int bpf_kernel_update(int map_fd, const void *key, const void *value);
int bpf_kernel_look_up(int map_fd, const void *key, void *value);
/* The first, if `key` is NULL. After the last, the error is ENOENT. */
int bpf_kernel_next_key(int map_fd, const void *key, void *next);
int bpf_kernel_load_program(const struct bpf_program_request *request);
int bpf_kernel_attach(int event_fd, int program_fd);
/* To a raw tracepoint or, if that is NULL, to what it was loaded for. Returns a descriptor. */
int bpf_kernel_link(const char *tracepoint, int program_fd);

#endif
