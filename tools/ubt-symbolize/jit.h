/* Names code that was made at run time, from JIT maps and jitdumps. */
#ifndef UBT_SYMBOLIZE_JIT_H
#define UBT_SYMBOLIZE_JIT_H

#include "common/stream/trace.h"
#include "formats/binary/symbols/jit_replay.h"
#include "formats/binary/symbols/modules.h"

/* What one process has written. A file is NULL while it is missing. */
struct jit_source {
    uint64_t pid; /* 0 for an ancestor */
    struct span map_path;
    struct span dump_path; /* empty unless the recording shows a jitdump */
    struct jit_file *map, *dump;
    bool forced; /* a damaged jitdump keeps its names */
};

/* An address that is named by time, and the last function that the jitdump then had there. */
struct timed_address {
    uint64_t address;
    uint32_t last_function;
};

/* Those of an anonymous module. */
struct jit_sources {
    ARRAY(struct jit_source) list; /* the process's own, then those of its ancestors */
    ARRAY(uint64_t) named;         /* the addresses for which a name was found */
    ARRAY(struct timed_address) timed;
    struct jit_replay replay; /* of the process's own jitdump */
    uint64_t sought_in_batch; /* when missing files were last looked for */
    uint64_t reused;          /* frames; for the caller to count */
};

/* Whether the jitdump's header names another process. It is then not used. */
bool jit_source_has_foreign_dump(const struct jit_source *source);
/* Whether a later process wrote its map to the same file. It is then not used. */
bool jit_source_has_foreign_map(const struct jit_source *source);
/* What is wrong with the jitdump at its map's `resume`. NULL if nothing is, or if it is missing. */
const char *jit_source_dump_damage(const struct jit_source *source);

struct jit_sources jit_sources_of(const struct module *module, bool forced);
/* The program may still be running, so files are sought and read again when `batch` has grown. */
struct jit_match jit_sources_find(struct jit_sources *sources, struct search *search,
                                  const struct trace *trace, uint64_t address, uint64_t batch);
/* Whether the address may have had several names in turn, and the process's jitdump says when. */
bool jit_sources_name_by_time(struct jit_sources *sources, struct search *search,
                              const struct trace *trace, uint64_t address, uint64_t batch);
/*
 * For such an address, at times that never decrease. Returns a number that stands for the function,
 * and sets `symbol`; or returns NONE.
 */
uint32_t jit_sources_find_at(struct jit_sources *sources, uint64_t address, uint64_t time,
                             struct symbol *symbol);
/* How many of the names that were found have since had another function listed at their address. */
uint64_t jit_sources_count_outdated(const struct jit_sources *sources, uint64_t batch);
void jit_sources_free(struct jit_sources *sources);

#endif
