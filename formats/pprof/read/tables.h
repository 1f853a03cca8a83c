/*
 * Everything in a profile but its samples. Any of it may come after the samples that use it, so it
 * is read in a pass of its own.
 */
#ifndef UBT_PPROF_READ_TABLES_H
#define UBT_PPROF_READ_TABLES_H

#include "common/io/input.h"
#include "common/stream/findings.h"
#include "formats/encoding/protobuf/read.h"
#include "formats/pprof/proto.h"

/* Messages, by the id that is the first field of each. */
struct pprof_table {
    ARRAY(struct span) messages;
    struct map places;
};

struct pprof_tables {
    struct findings *findings;
    struct pool pool;
    ARRAY(struct span) strings;
    ARRAY(struct span) sample_types;
    struct pprof_table mappings, locations, functions;
    uint64_t default_type; /* a string */
    uint64_t end;          /* the offset after the last intact field */
};

/* Takes the next field of the profile; its bytes are valid until the next call. */
bool pprof_next_field(struct input *in, struct protobuf_field *field);

/* Reads the input to its end, and counts any damage that stops it. */
struct pprof_tables pprof_tables_read(struct input *in, struct findings *findings);
/* Counts a finding, and gives empty text, for an index that is out of range. */
struct span pprof_string(const struct pprof_tables *tables, uint64_t index);
/* The place of a message in its table. Counts a finding, and gives NONE, if there is none. */
uint32_t pprof_find(const struct pprof_tables *tables, const struct pprof_table *table,
                    uint64_t id);
void pprof_tables_free(struct pprof_tables *tables);

#endif
