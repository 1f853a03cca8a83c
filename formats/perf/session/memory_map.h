/*
 * What each process and the kernel have mapped, as time goes on, and so which frame an address is.
 * Modules and frames are defined in the stream when first used. Set `writer` in a zeroed struct.
 */
#ifndef UBT_PERF_SESSION_MEMORY_MAP_H
#define UBT_PERF_SESSION_MEMORY_MAP_H

#include "common/source/frame_table.h"
#include "common/source/space.h"
#include "formats/binary/elf/identity.h"
#include "formats/perf/session/overwrites.h"

enum {
    RECENT_FRAME_BITS = 10
};

struct mapped_module {
    struct module module;
    struct span symbol;        /* the name of all of it, for a BPF program or the like */
    uint64_t end;              /* of a kernel module, at most */
    struct frame_table frames; /* zeroed until the module is defined in the stream */
    bool is_go_sought, has_go_code;
};

struct process {
    struct space *space;
    uint64_t version; /* equal versions mean equal spaces, of any process */
    uint32_t root;    /* the pid of a process with the same root directory; 0 if that is ours */
    uint32_t fork;    /* its place among the forks, plus one; 0 unless it inherited JIT code */
    bool has_anonymous;
    bool has_data;      /* some mappings are not executable */
    struct space *code; /* if so, the others; where data has replaced code, the id is NONE */
    uint64_t code_version;
};

/* A process that started with its parent's anonymous mappings. */
struct jit_fork {
    uint32_t pid;
    uint32_t parent_fork; /* as in struct process */
};

/* What a live recorder can query from the running system, and a file lacks. */
struct live_system {
    /* A process's `root`. `known` is what it was last, and stays if the process has gone. */
    uint32_t (*root_of)(uint32_t pid, uint32_t known);
    /* The path of its JIT map, to free. */
    char *(*jit_map_of)(uint32_t pid, uint32_t root);
    /* Called when a module that has no build-id is first used. */
    struct build_id (*build_id_of)(const struct module *module);
    bool (*has_go_code)(const struct module *module);
};

/* A cached frame. It is valid for one version of its process, or of the kernel. */
struct recent_frame {
    uint64_t address;
    uint64_t context; /* the version, the mode and the kind of frame; 0 in a free place */
    uint32_t frame;
};

struct memory_map {
    struct writer *writer;
    ARRAY(struct mapped_module) modules;
    struct names module_keys; /* a key's id is its module's place */
    ARRAY(struct process) processes;
    struct map process_places;
    ARRAY(struct jit_fork) forks;
    struct map inherited_modules; /* by fork and inherited module: the child's module */
    struct space *kernel_modules; /* each extends to the start of the next */
    struct space *kernel_symbols;
    uint32_t kernel_plus_one; /* the kernel's place among the modules */
    uint64_t kernel_changes;  /* how often the kernel's mappings have changed */
    uint64_t last_version;
    struct mapped_module unknown;
    struct recent_frame recent[1 << RECENT_FRAME_BITS];
    struct names build_id_paths;
    ARRAY(struct span) build_ids;   /* by path */
    const struct live_system *live; /* may be set */
};

struct new_mapping {
    bool in_kernel;
    uint32_t pid;
    uint64_t start;
    uint64_t length;
    uint64_t file_offset;
    struct span path;
    struct span build_id;               /* may be empty */
    struct span symbol;                 /* may be empty */
    uint64_t device, inode, generation; /* as in struct module */
    bool is_data;                       /* not executable */
    struct mapping_time time;
};

void memory_map_add(struct memory_map *map, const struct new_mapping *mapping);
/* `child` starts with what `parent` has; with nothing, if that is NONE. */
void memory_map_fork(struct memory_map *map, uint32_t child, uint32_t parent);
/* For modules whose mapping records have no build-id. */
void memory_map_set_build_id(struct memory_map *map, struct span path, struct span build_id);

/* Good until the map next changes. */
const struct process *memory_map_process(const struct memory_map *map, uint32_t pid);
/* `mode` is MISC_KERNEL, MISC_USER or another. */
uint32_t memory_map_frame(struct memory_map *map, const struct process *process, uint32_t mode,
                          uint64_t address, bool is_return);
/* For a live session: whether an address is in a file that has Go code. */
bool memory_map_is_go(struct memory_map *map, const struct process *process, uint64_t address);
/* Writes the executable mappings of a thread's process, and defines their modules. */
void memory_map_write_code(struct memory_map *map, const struct process *process, uint32_t thread);
void memory_map_free(struct memory_map *map);

#endif
