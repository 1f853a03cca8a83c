/*
 * The bytes of a trace, read a little at a time from any number of places at once, since one
 * message may be larger than memory. An address is an offset in the file or, from the file's size
 * on, in a scratch file that takes what is unpacked or sorted.
 */
#ifndef UBT_PERFETTO_READ_STORE_H
#define UBT_PERFETTO_READ_STORE_H

#include "common/io/input.h"
#include "common/io/output.h"
#include "common/stream/findings.h"
#include "formats/encoding/protobuf/read.h"

enum {
    MESSAGE_MAX = 4 << 20 /* of one that is taken into memory whole */
};

/* Things that take memory, and so are limited in number. */
enum store_limit {
    LIMIT_MACHINES,
    LIMIT_BUNDLES,
    LIMIT_DEFINITIONS,
    LIMIT_SKIPPED_KINDS,
    LIMIT_BUFFERED,
    LIMIT_COUNT,
};

/* Set `in`, which must be seekable, and `findings` in a zeroed struct. */
struct store {
    struct input *in;
    struct findings *findings;
    struct output scratch;  /* has no name until it is needed */
    struct output inflated; /* the latest zlib packet */
    uint64_t counts[LIMIT_COUNT];
};

/* A range of addresses, such as the unread part of a message. */
struct store_range {
    uint64_t at;
    uint64_t end;
};

/* A read buffer for the store. Set the first three in a zeroed struct. */
struct read_cache {
    struct store *store;
    size_t read_ahead; /* in bytes */
    uint64_t limit;    /* the address at which reading ahead stops */
    uint64_t base;
    ARRAY(uint8_t) bytes;
};

struct stored_field {
    uint32_t number;
    enum protobuf_wire wire;
    uint64_t value;
    struct store_range body; /* of a counted field; empty for any other */
};

enum field_step {
    FIELD_STEP_WHOLE,
    FIELD_STEP_END,
    FIELD_STEP_CUT, /* it runs past the end; `body` is what there is of it */
    FIELD_STEP_MALFORMED,
};

static inline uint64_t range_size(struct store_range range)
{
    return range.end - range.at;
}

/* The address that the next byte appended will have. */
uint64_t store_end(const struct store *store);
void store_append(struct store *store, struct span bytes);
/* Counts a finding: `what` ("an event") was found at `address`. */
void store_report(struct store *store, const struct finding_kind *kind, const char *what,
                  uint64_t address);
/* Fails if `more` takes the file past the limit. */
void store_count(struct store *store, enum store_limit limit, uint64_t more);
void store_free(struct store *store);

struct span read_cache_refill(struct read_cache *cache, uint64_t address, size_t size);

/* Bytes that are known to exist. They are valid until the cache is next used. */
static inline struct span read_cache_view(struct read_cache *cache, uint64_t address, size_t size)
{
    const uint64_t offset = address - cache->base;

    if (offset < cache->bytes.count && size <= cache->bytes.count - offset)
        return span_of_bytes(cache->bytes.items + offset, size);
    return read_cache_refill(cache, address, size);
}

/* Takes a whole field off `message`; after any other step, `message` is as it was. */
enum field_step read_cache_next(struct read_cache *cache, struct store_range *message,
                                struct stored_field *field);
/* False if it is larger than MESSAGE_MAX. */
bool read_cache_message(struct read_cache *cache, struct store_range message, struct span *bytes);
/* Takes a number off a packed column. False at its end, or if the number is malformed. */
bool read_cache_varint(struct read_cache *cache, struct store_range *column, uint64_t *value);
void read_cache_free(struct read_cache *cache);

#endif
