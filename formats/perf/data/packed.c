/* The layout of frames and blocks is that of RFC 8878. */
#include "formats/perf/data/packed.h"

#include <errno.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "common/io/child.h"
#include "common/io/descriptor.h"
#include "common/io/scratch.h"
#include "common/io/unpack.h"

enum {
    MAGIC_SIZE = 4,
    HAS_CHECKSUM = 1 << 2,
    SINGLE_SEGMENT = 1 << 5,
    CHECKSUM_SIZE = 4,
    BLOCK_HEADER_SIZE = 3,
    LAST_BLOCK = 1,
    BLOCK_OF_ONE_BYTE = 1,
};

/* Where the last complete block or frame header ends. */
struct packed_extent {
    uint64_t end;
    bool in_frame;
};

void packed_add(struct packed *packed, struct span piece)
{
    if (!packed_has_pieces(packed))
        packed->scratch = scratch_open();
    output_span(&packed->scratch, piece);
}

static uint64_t frame_header_size(uint8_t descriptor)
{
    static const uint8_t dictionary_sizes[] = {0, 1, 2, 4};
    static const uint8_t content_sizes[] = {0, 2, 4, 8};
    const bool single = (descriptor & SINGLE_SEGMENT) != 0;

    return (uint64_t)MAGIC_SIZE + 1 + !single + dictionary_sizes[descriptor & 3] +
           (single && descriptor >> 6 == 0 ? 1 : content_sizes[descriptor >> 6]);
}

static struct packed_extent find_extent(int fd, uint64_t size)
{
    struct packed_extent whole = {0};
    uint8_t descriptor = 0;

    for (;;) {
        uint8_t bytes[MAGIC_SIZE + 1] = {0};
        struct packed_extent next = {whole.end, true};

        descriptor_read_at(fd, bytes, sizeof bytes, whole.end);
        if (whole.in_frame) {
            const uint32_t header = load_u32(bytes, false) & 0xffffff;

            next.in_frame = !(header & LAST_BLOCK);
            next.end +=
                BLOCK_HEADER_SIZE + ((header >> 1 & 3) == BLOCK_OF_ONE_BYTE ? 1 : header >> 3);
            next.end += !next.in_frame && (descriptor & HAS_CHECKSUM) ? CHECKSUM_SIZE : 0;
        } else {
            descriptor = bytes[MAGIC_SIZE];
            next.end += frame_header_size(descriptor);
        }
        if (next.end > size)
            return whole;
        whole = next;
    }
}

/*
 * perf never ends its frame, and zstd may withhold the end of an open frame, so this ends it.
 */
struct input *packed_open(struct packed *packed, const char *name)
{
    static const uint8_t empty_last_block[BLOCK_HEADER_SIZE] = {LAST_BLOCK};
    const int fd = packed->scratch.fd;

    output_flush(&packed->scratch);

    const struct packed_extent whole = find_extent(fd, packed->scratch.flushed);

    packed->cut = whole.end < packed->scratch.flushed;
    if (ftruncate(fd, (off_t)whole.end) != 0 || lseek(fd, 0, SEEK_END) < 0 ||
        !descriptor_write(fd, empty_last_block, whole.in_frame ? sizeof empty_last_block : 0) ||
        lseek(fd, 0, SEEK_SET) < 0)
        fail("%s: cannot write: %s", SCRATCH_NAME, strerror(errno));

    const struct unpacker zstd = unpacker_start("zstd", name, fd);

    packed->unpacker = zstd.pid;
    return input_from_descriptor(zstd.fd, name);
}

bool packed_close(struct packed *packed, struct input *unpacked)
{
    input_close(unpacked);
    output_free(&packed->scratch);
    return child_wait(packed->unpacker) == 0 && !packed->cut;
}
