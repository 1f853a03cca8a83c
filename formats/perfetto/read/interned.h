/* What a sequence has interned: texts, and the messages that make up stacks. */
#ifndef UBT_PERFETTO_READ_INTERNED_H
#define UBT_PERFETTO_READ_INTERNED_H

#include "formats/encoding/protobuf/read.h"
#include "formats/tracks/log.h"

/* The fields of InternedData that are read. */
enum interned_field {
    INTERNED_CATEGORY = 1,
    INTERNED_EVENT_NAME = 2,
    INTERNED_ARGUMENT_NAME = 3,
    INTERNED_FUNCTION_NAME = 5,
    INTERNED_FRAME = 6,
    INTERNED_STACK = 7,
    INTERNED_BUILD_ID = 16,
    INTERNED_MAPPING_PATH = 17,
    INTERNED_SOURCE_PATH = 18,
    INTERNED_MAPPING = 19,
    INTERNED_ARGUMENT_TEXT = 29,
    INTERNED_TASK = 48,
    INTERNED_EXECUTION = 49,
    INTERNED_TIMEBASE = 50,
};

/* Set `log` and `findings` in a zeroed struct. */
struct interned {
    struct track_log *log;
    struct findings *findings;
    struct map entries;        /* by field and id: its text or message, in the log's names */
    struct map frames, stacks; /* in the log's stacks, by the name of their message */
};

/* Takes an InternedData. False if it is malformed. */
bool interned_add(struct interned *interned, struct span message);
/* A name of the log. NONE for an id of 0, and, with a finding, for one that is not defined. */
uint32_t interned_name(struct interned *interned, enum interned_field field, uint64_t id);
/* The same, as its bytes; empty for NONE. */
struct span interned_bytes(struct interned *interned, enum interned_field field, uint64_t id);
/* A stack of the log, or NONE: from an InlineCallstack if there is one, and else from the id. */
uint32_t interned_stack(struct interned *interned, struct span inline_stack, uint64_t id);
/* Forgets everything, and releases the memory. */
void interned_clear(struct interned *interned);

#endif
