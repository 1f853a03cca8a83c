/* The symbols that simpleperf stores in a recording, for each file. A zeroed struct has none. */
#ifndef UBT_PERF_SESSION_FILE_SYMBOLS_H
#define UBT_PERF_SESSION_FILE_SYMBOLS_H

#include "common/base/cursor.h"
#include "common/source/symbols.h"
#include "formats/perf/session/memory_map.h"

enum {
    LISTED_FILES_MAX = 1 << 16
};

struct listed_file {
    uint64_t type;
    uint64_t code_address; /* of the first code, among the symbols' addresses */
    uint64_t code_offset;  /* of the same, in the file or the loaded module; all ones if unknown */
    struct symbols symbols;
};

struct file_symbols {
    struct names paths; /* a path's id is its file's place */
    ARRAY(struct listed_file) files;
};

/* Takes feature 128 or, with `is_protobuf`, 132. False if it is damaged; whole entries are kept. */
bool file_symbols_read(struct file_symbols *table, struct cursor section, bool is_protobuf);
/* Names `frame`, which memory_map_frame() gave for the other arguments, if a symbol covers it. */
void file_symbols_name(const struct file_symbols *table, const struct memory_map *map,
                       const struct process *process, uint32_t mode, uint64_t address,
                       bool is_return, uint32_t frame);
void file_symbols_free(struct file_symbols *table);

#endif
