/* The parsers that are not formats of ubt-read, each with what then uses its result. */
#ifndef UBT_FUZZ_PARSERS_H
#define UBT_FUZZ_PARSERS_H

#include "common/io/input.h"

struct fuzzed_parser {
    const char *name;
    void (*parse)(struct input *in);
};

/* It ends with a NULL name. */
extern const struct fuzzed_parser FUZZED_PARSERS[];

void parse_by_copying(struct input *in);
void parse_unwind_tables(struct input *in);
void parse_debug_info(struct input *in);
void parse_go_table(struct input *in);

/* After each run, refused or not: reclaim.h cannot see what regcomp() takes. */
void release_libc_memory(void);
/* From here on, a call of fail() is a finding. */
void forbid_refusal(void);

#endif
