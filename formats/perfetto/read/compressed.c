#include "formats/perfetto/read/compressed.h"

#include "common/base/diag.h"
#include "common/io/inflate.h"
#include "common/io/scratch.h"
#include "common/io/unpack.h"

enum {
    PIECE_SIZE = 64 << 10,
    /* A file may unpack to this much, and to this many times its size more. */
    UNPACKED_ALLOWANCE = 64 << 20,
    UNPACKED_RATIO = 1024,
    /* One is unpacked in memory. Perfetto keeps them to about 512 KiB before unpacking. */
    ZLIB_PACKET_MAX = 256 << 20,
};

/* How much more the file may unpack to. */
static uint64_t room_left(const struct store *store)
{
    const uint64_t most = UNPACKED_ALLOWANCE + store->in->size * UNPACKED_RATIO;

    return most - min_u64(most, store_end(store));
}

static _Noreturn void refuse_ratio(const struct store *store)
{
    fail("%s: its packets unpack to more than the limit of %d times its size; record without "
         "compression",
         store->in->name, UNPACKED_RATIO);
}

bool perfetto_unpack_zlib(struct read_cache *cache, struct store_range packed,
                          struct store_range *unpacked)
{
    struct store *store = cache->store;
    const uint64_t limit = min_u64(room_left(store), ZLIB_PACKET_MAX);
    enum inflate_result result = INFLATE_TOO_LARGE;

    output_clear(&store->inflated);
    if (range_size(packed) <= ZLIB_PACKET_MAX)
        result = inflate_zlib(read_cache_view(cache, packed.at, (size_t)range_size(packed)), limit,
                              &store->inflated);
    if (result == INFLATE_TOO_LARGE && limit < ZLIB_PACKET_MAX)
        refuse_ratio(store);
    if (result == INFLATE_TOO_LARGE)
        fail("%s: the packet at offset %" PRIu64 " unpacks to more than the limit of %d MiB; "
             "record without compression",
             store->in->name, packed.at, ZLIB_PACKET_MAX >> 20);
    /* Damaged data is stored too, so that unpacking it counts towards the file's limit. */
    unpacked->at = store_end(store);
    store_append(store, output_contents(&store->inflated));
    unpacked->end = store_end(store);
    return result == INFLATE_OK;
}

static void copy_range(struct read_cache *cache, struct store_range range, struct output *out)
{
    while (range.at < range.end) {
        const size_t size = (size_t)min_u64(range_size(range), PIECE_SIZE);

        output_span(out, read_cache_view(cache, range.at, size));
        range.at += size;
    }
}

bool perfetto_unpack_zstd(struct read_cache *cache, const struct store_range *frames, size_t count,
                          struct store_range *unpacked)
{
    struct store *store = cache->store;
    struct output joined = scratch_open();
    struct output piece = {0};

    for (size_t i = 0; i < count; i++)
        copy_range(cache, frames[i], &joined);

    const struct unpacker zstd = unpacker_start("zstd", store->in->name, scratch_rewind(&joined));

    unpacked->at = store_end(store);
    for (; unpacker_read(zstd, &piece) > 0; output_clear(&piece)) {
        if (piece.used > room_left(store))
            refuse_ratio(store);
        store_append(store, output_contents(&piece));
    }
    unpacked->end = store_end(store);
    output_free(&piece);
    return unpacker_finish(zstd);
}
