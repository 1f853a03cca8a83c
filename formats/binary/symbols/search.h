/* Where the file that a module was loaded from is now, and where its symbols are. */
#ifndef UBT_BINARY_SYMBOLS_SEARCH_H
#define UBT_BINARY_SYMBOLS_SEARCH_H

#include "formats/binary/symbols/files.h"
#include "formats/binary/symbols/host.h"
#include "formats/binary/symbols/kept_roots.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"

/* What modules.h knows of the current part. */
struct search_part {
    struct origin origin;
    bool has_origin;
    struct timespec ended_by; /* as in struct origin */
    size_t kernel;            /* the kernel's module, or the first module not yet checked */
};

struct search {
    const char *root;                /* --symfs, or NULL */
    ARRAY(const char *) given_paths; /* -e */
    bool wants_dwarf;                /* so a file with only symbols does not end the search */
    ARRAY(struct binary *) given;    /* once one is needed */
    struct files files;
    struct kept_roots kept_roots;
    struct binary *vdso;
    bool has_sought_vdso;
    struct build_id running_id;
    bool has_running_id;
    struct search_part part;
};

struct wanted {
    struct span path;
    struct build_id build_id;
    struct origin origin;
    bool is_of_kernel;      /* so a local file is used only if its build-id matches */
    bool is_running_kernel; /* so the vdso here is the recording's */
    const struct module *module;
};

/* Any may be NULL. */
struct found {
    struct binary *program;
    struct binary *symbols;     /* the program, or its debug file */
    struct binary *dwarf;       /* likewise, with debug information */
    struct binary *other_build; /* found at the program's path, with another build-id */
    struct binary *changed;     /* found there without a build-id, and changed since */
    struct binary *damaged;     /* unreadable, at the path of the program or debug file */
    bool is_unverified;         /* this machine's file, for a recording made elsewhere */
};

struct found search_binary(struct search *search, const struct wanted *wanted);
/* An empty root is this machine's. NULL if no ELF file is there. */
struct binary *search_file_at(struct search *search, const char *root, const char *path);
/* Looks only in the directories that are arranged by build-id. NULL if none has it. */
struct binary *search_build_id(struct search *search, struct build_id id);
/* If the module's process has another root, its files can still be found after it has exited. */
void search_keep_root(struct search *search, const struct module *module);
/* NULL if there is no map. */
struct jit_file *search_jit_map(struct search *search, struct span path, struct origin origin);
/* Of the process whose JIT map would be at `map_path`. */
struct jit_file *search_jitdump(struct search *search, struct span path, struct span map_path,
                                struct origin origin);
/* Where perf keeps the copy of kallsyms for a kernel, or NULL. The caller frees it. */
char *search_cached_kallsyms(const struct build_id *id);
void search_free(struct search *search);

#endif
