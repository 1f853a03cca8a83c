#include "formats/perfetto/read/store.h"

#include <unistd.h>

#include "common/base/diag.h"
#include "common/io/scratch.h"

uint64_t store_end(const struct store *store)
{
    return store->in->size + output_offset(&store->scratch);
}

void store_append(struct store *store, struct span bytes)
{
    if (!store->scratch.name)
        store->scratch = scratch_open();
    output_span(&store->scratch, bytes);
}

void store_report(struct store *store, const struct finding_kind *kind, const char *what,
                  uint64_t address)
{
    if (address < store->in->size)
        findings_add(store->findings, kind, 1, "first %s at offset %" PRIu64, what, address);
    else
        findings_add(store->findings, kind, 1, "first %s in a compressed packet", what);
}

void store_count(struct store *store, enum store_limit limit, uint64_t more)
{
    static const struct {
        uint64_t most;
        const char *what;
    } LIMITS[LIMIT_COUNT] = {
        [LIMIT_MACHINES] = {256, "machines"},
        [LIMIT_BUNDLES] = {1 << 22, "bundles of events"},
        [LIMIT_DEFINITIONS] = {1 << 20, "sequences, their CPUs, clocks and tracks together"},
        [LIMIT_SKIPPED_KINDS] = {4096, "kinds of event and packet that ubt does not read"},
        [LIMIT_BUFFERED] = {1 << 29, "bytes of events that overlap in time"},
    };

    store->counts[limit] += more;
    if (store->counts[limit] > LIMITS[limit].most)
        fail("%s: found more than the limit of %" PRIu64 " %s; record a smaller trace",
             store->in->name, LIMITS[limit].most, LIMITS[limit].what);
}

void store_free(struct store *store)
{
    if (store->scratch.name)
        close(store->scratch.fd);
    output_free(&store->scratch);
    output_free(&store->inflated);
}

static size_t read_at(struct store *store, uint64_t address, uint8_t *buffer, size_t size)
{
    if (address < store->in->size)
        return input_read_at(store->in, address, buffer, size);
    output_flush(&store->scratch);
    return scratch_read_at(store->scratch.fd, buffer, size, address - store->in->size);
}

struct span read_cache_refill(struct read_cache *cache, uint64_t address, size_t size)
{
    if (size == 0)
        return (struct span){0};

    const size_t wanted = (size_t)max_u64(size, min_u64(cache->read_ahead, cache->limit - address));
    const size_t capacity = cache->bytes.capacity;

    array_reserve(&cache->bytes, wanted);
    store_count(cache->store, LIMIT_BUFFERED, cache->bytes.capacity - capacity);
    cache->base = address;
    cache->bytes.count = read_at(cache->store, address, cache->bytes.items, wanted);
    if (cache->bytes.count < size)
        fail("%s: shrank while it was being read, at offset %" PRIu64 "; read a finished file",
             cache->store->in->name, address);
    return span_of_bytes(cache->bytes.items, size);
}

/* The start of a range: `size` bytes, or all if it has fewer. */
static struct cursor view_start(struct read_cache *cache, struct store_range range, size_t size)
{
    return cursor_over(read_cache_view(cache, range.at, (size_t)min_u64(range_size(range), size)),
                       false);
}

enum field_step read_cache_next(struct read_cache *cache, struct store_range *message,
                                struct stored_field *field)
{
    struct cursor cursor = view_start(cache, *message, PROTOBUF_HEAD_MAX);
    const size_t viewed = cursor.left;
    struct protobuf_field head;

    *field = (struct stored_field){0};
    if (viewed == 0)
        return FIELD_STEP_END;
    if (!protobuf_next_head(&cursor, &head))
        return viewed < VARINT_MAX ? FIELD_STEP_CUT : FIELD_STEP_MALFORMED;

    const struct store_range rest = {message->at + (viewed - cursor.left), message->end};

    *field = (struct stored_field){head.number, head.wire, head.value, rest};
    if (head.wire == PROTOBUF_COUNTED && head.value > range_size(rest))
        return FIELD_STEP_CUT;
    message->at = field->body.end = rest.at + (head.wire == PROTOBUF_COUNTED ? head.value : 0);
    return FIELD_STEP_WHOLE;
}

bool read_cache_message(struct read_cache *cache, struct store_range message, struct span *bytes)
{
    if (range_size(message) > MESSAGE_MAX)
        return false;
    *bytes = read_cache_view(cache, message.at, (size_t)range_size(message));
    return true;
}

bool read_cache_varint(struct read_cache *cache, struct store_range *column, uint64_t *value)
{
    struct cursor cursor = view_start(cache, *column, VARINT_MAX);
    const size_t viewed = cursor.left;

    *value = cursor_varint(&cursor);
    if (!cursor.overrun)
        column->at += viewed - cursor.left;
    return !cursor.overrun;
}

void read_cache_free(struct read_cache *cache)
{
    if (cache->store)
        cache->store->counts[LIMIT_BUFFERED] -= cache->bytes.capacity;
    array_free(&cache->bytes);
}
