/*
 * Finds where scxtop's records start and end. They have neither a magic number nor a checksum, so
 * this goes by whether a header makes sense.
 */
#ifndef UBT_SCXTOP_FRAMING_H
#define UBT_SCXTOP_FRAMING_H

#include "common/io/input.h"
#include "formats/scxtop/types.h"

/* The first thing that is wrong with a header. */
enum scxtop_flaw {
    SCXTOP_SOUND,
    SCXTOP_BAD_SIZE,
    SCXTOP_BAD_TYPE,
    SCXTOP_BAD_TIME,
    SCXTOP_BAD_CPU,
};

struct scxtop_header {
    uint32_t type;
    uint32_t size;
    uint32_t cpu; /* NONE if the type has none */
    uint64_t time;
    enum scxtop_flaw flaw;
};

/* Reads the header that lies `ahead` bytes on, without moving. False if the input ends first. */
bool scxtop_peek_header(struct input *in, struct scxtop_layout layout, size_t ahead,
                        struct scxtop_header *header);

/* Tells the byte order by the first records. Fails if they are not records of this layout. */
struct scxtop_layout scxtop_identify(struct input *in, bool sized);

/* Fails if the next record of the fixed layout is really several sized ones. */
void scxtop_refuse_sized(struct input *in, struct scxtop_layout layout);

/* Whether a sized record is longer than its type needs, and has another record inside it. */
bool scxtop_contains_next(struct input *in, struct scxtop_layout layout,
                          const struct scxtop_header *header);

#endif
