/*
 * What code every process had mapped while the programs ran. A map is read at the end, when many
 * of its processes have gone, and its entries have no times. So each program that a pid has run is
 * kept, and an address gets a module only if it can have been in no other.
 */
#ifndef UBT_TOOL_BPF_PROCESSES_H
#define UBT_TOOL_BPF_PROCESSES_H

#include "common/stream/writer.h"

/* What is unknown is NONE, or empty. */
struct bpf_task {
    uint32_t pid, tid;
    struct span comm;
    bool may_be_in_kernel; /* when its stack was taken */
};

/* To be called before the programs are loaded, so that their own code gets names. */
void processes_start(struct writer *writer);
/* Takes what the kernel has reported since the last call. */
void processes_read(void);
/* The functions below come after this. */
void processes_stop(void);

/* Adds what the kernel has reported of a task to what an entry says. */
struct bpf_task processes_complete_task(struct bpf_task task);
/* Both give a frame for each address, the leaf first. */
void processes_kernel_frames(const uint64_t *addresses, size_t count, uint32_t *frames);
void processes_user_frames(const struct bpf_task *task, const uint64_t *addresses, size_t count,
                           uint32_t *frames);
void processes_free(void);

#endif
