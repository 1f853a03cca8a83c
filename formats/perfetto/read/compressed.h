/* Unpacks compressed packets to the end of the store. zstd frames need the zstd program. */
#ifndef UBT_PERFETTO_READ_COMPRESSED_H
#define UBT_PERFETTO_READ_COMPRESSED_H

#include "formats/perfetto/read/store.h"

/* These return false if the data is damaged. */
bool perfetto_unpack_zlib(struct read_cache *cache, struct store_range packed,
                          struct store_range *unpacked);
/* One process serves all the frames. */
bool perfetto_unpack_zstd(struct read_cache *cache, const struct store_range *frames, size_t count,
                          struct store_range *unpacked);

#endif
