/* Names the frames of programs, libraries, the kernel and JIT code. */
#ifndef UBT_SYMBOLIZE_NATIVE_H
#define UBT_SYMBOLIZE_NATIVE_H

#include "common/stream/writer.h"
#include "tools/ubt-symbolize/bounds.h"
#include "tools/ubt-symbolize/demangle.h"
#include "tools/ubt-symbolize/jit.h"
#include "tools/ubt-symbolize/kernel.h"

/* Where the names of one module come from. */
struct module_symbols {
    bool is_sought;
    struct found found;
    struct kernel_view kernel;
    struct found lines; /* for a kernel module that `kernel` names */
    struct jit_sources jit;
    uint64_t unnamed; /* frames */
};

struct waiting_name {
    uint32_t frame;
    uint32_t request;
    struct frame_name name;
};

/* Starts afresh in each part. */
struct native_part {
    ARRAY(struct module_symbols) sources; /* by module */
    uint64_t left_mangled;
};

/* A zeroed struct, once its options are set, is ready for use. */
struct native {
    struct search search;
    struct kernels kernels;
    bool keeps_mangled;
    bool wants_bounds;
    bool forces_jitdumps;
    struct bounds bounds;
    struct demangler demangler;
    ARRAY(struct waiting_name) waiting; /* for the demangler */
    uint64_t batches;                   /* a JIT map is read again when this has grown */
    struct native_part part;
};

/* Where a frame's instruction is. */
struct code_place {
    bool is_in_program;     /* or in a library, and so is expected to have debug information */
    struct binary *dwarf;   /* the file that has it, or NULL */
    uint64_t address;       /* in that file's addressing; for a return address, inside the call */
    uint64_t linked;        /* as in the frame's name */
    struct binary *program; /* with `dwarf`, which may be its debug file */
    struct binary *go;      /* the program, if Go's table has the lines; else NULL */
};

/*
 * Writes a name, perhaps an empty one, now or in native_end_batch(); or leaves an address. `output`
 * is the frame's id in the writer. The place is sought only if the search wants DWARF.
 */
struct code_place native_name_frame(struct native *native, const struct trace *trace, uint32_t id,
                                    uint32_t output, struct writer *writer);
/* Whether a frame is in JIT code that had several names, at times that are known. */
bool native_names_by_time(struct native *native, const struct trace *trace, uint32_t id);
/*
 * For such a frame, at times that never decrease. Returns a number that stands for the function
 * that was there, and sets `name`; or returns NONE.
 */
uint32_t native_find_at(struct native *native, const struct frame *frame, uint64_t time,
                        struct frame_name *name);
/* For a frame of the caller's own. The name's text must last until native_end_batch(). */
void native_write_name(struct native *native, uint32_t output, const struct frame_name *name,
                       struct writer *writer);
void native_end_batch(struct native *native, struct writer *writer);
/* Adds findings for what has no name. */
void native_end_part(struct native *native, const struct trace *trace, struct writer *writer);
void native_free(struct native *native);

#endif
