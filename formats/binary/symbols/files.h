/*
 * The files that a recording leads to. Its paths are untrusted, so only regular files are opened.
 * Each is read once, however many paths lead to it, and is not kept open. A zeroed struct has none.
 */
#ifndef UBT_BINARY_SYMBOLS_FILES_H
#define UBT_BINARY_SYMBOLS_FILES_H

#include "common/stream/findings.h"
#include "formats/binary/elf/contents.h"
#include "formats/binary/elf/identity.h"
#include "formats/binary/elf/stubs.h"
#include "formats/binary/go/table.h"
#include "formats/binary/symbols/jitdump.h"

/* An ELF file. */
struct binary {
    const char *path;
    struct input *kept; /* if it cannot be opened again */
    uint32_t file_id;
    struct elf_identity identity;
    bool is_readable; /* its identity could be read */
    char *problem;    /* the first damage met, or NULL */
    uint64_t reported_in_part;
    bool has_functions, has_packed_functions, has_stubs, has_checksum;
    struct elf_functions functions;
    struct elf_functions packed_functions;
    struct symbols stubs;
    uint32_t checksum;
    struct go_table *go; /* NULL until it is read */
    bool has_go_trees;
    ARRAY(void *) contents;
};

struct jit_file {
    const char *path;
    struct jit_map map;
    struct jitdump dump; /* if the file is one */
    uint64_t updated_in_batch;
    uint64_t reported_in_batch;
    uint64_t last_writer; /* a pid, or 0 if unknown; for the caller to set */
    bool was_of_use;      /* it lists an address that was sought; for the caller to set */
};

struct known_file {
    struct binary *binary; /* either may be NULL */
    struct jit_file *jit;
};

struct files {
    struct names file_ids; /* a device, an inode and a version */
    ARRAY(struct known_file) known;
    ARRAY(struct binary *) binaries;
    struct pool paths;
};

/* NULL unless `path`, which must outlive the input, is a regular file that can be read. */
struct input *open_regular_file(const char *path);

/* NULL if no ELF file is there. */
struct binary *files_binary(struct files *files, const char *path);
/* Takes over a seekable input. */
struct binary *files_adopt(struct files *files, struct input *in);
/* NULL if no file is there. */
struct jit_file *files_jit_map(struct files *files, const char *path);
/* From now on, the known files under one directory are opened under the other. */
void files_move(struct files *files, struct span from, struct span to);
void files_free(struct files *files);

/* These read the file when first called. */
struct elf_functions *binary_functions(struct files *files, struct binary *binary);
const struct symbol *binary_function_at(struct files *files, struct binary *binary,
                                        uint64_t address);
/* Those that .dynsym lacks, from the ELF file that is packed into .gnu_debugdata. */
struct elf_functions *binary_packed_functions(struct files *files, struct binary *binary);
const struct symbols *binary_stubs(struct files *files, struct binary *binary,
                                   struct elf_functions *functions);
/* False if the address is not in Go code. Otherwise `go` is set. */
bool binary_go_function_at(struct files *files, struct binary *binary, uint64_t address,
                           struct go_function *function);
/* That table, with what go_chain_at() needs. */
struct go_table *binary_go_trees(struct files *files, struct binary *binary);
uint32_t binary_checksum(struct files *files, struct binary *binary);
/*
 * Each call of these reads the file. The bytes stay until files_free(), so `memory` is NULL. There
 * are none if the file lacks them, or they are damaged, which sets `problem`.
 */
struct elf_contents binary_section(struct files *files, struct binary *binary, const char *name);
struct elf_contents binary_segment(struct files *files, struct binary *binary,
                                   enum elf_segment_type type);
/* From an address to the end of the loaded segment that holds it. */
struct elf_contents binary_loaded_from(struct files *files, struct binary *binary,
                                       uint64_t address);
/* Opens the file for a job, and keeps any damage that the job meets. */
void binary_read(struct files *files, struct binary *binary,
                 void (*job)(struct elf *elf, void *context), void *context);

/* Reads what was added to the map, once in each batch of frames; they count from 1. */
void jit_file_update(struct jit_file *file, uint64_t batch);

#endif
