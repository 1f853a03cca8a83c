#include "tools/ubt-path/spool.h"

#include "common/base/cursor.h"
#include "common/io/scratch.h"

enum {
    BLOCK_ENTRIES = 256,
    ENTRY_SIZE_MAX = 2 + 4 * VARINT_MAX,
};

void spool_append(struct entry_spool *spool, struct spool_entry entry)
{
    array_reserve(&spool->tail, spool->tail.count + ENTRY_SIZE_MAX);

    uint8_t *at = spool->tail.items + spool->tail.count;

    *at++ = entry.kind;
    *at++ = entry.flags;
    at = store_varint(at, entry.time ^ spool->time);
    /* One is added so that NONE takes one byte. */
    at = store_varint(at, (uint32_t)(entry.subject + 1));
    at = store_varint(at, (uint32_t)(entry.other + 1));
    at = store_varint(at, (uint32_t)(entry.detail + 1));
    spool->tail.count = (size_t)(at - spool->tail.items);
    spool->time = entry.time;
    if (++spool->count % BLOCK_ENTRIES != 0)
        return;
    array_push(&spool->offsets, output_offset(spool->file));
    output_span(spool->file, span_of_bytes(spool->tail.items, spool->tail.count));
    spool->tail.count = 0;
    spool->time = 0;
}

void spool_load(struct entry_spool_reader *reader, const struct entry_spool *spool,
                uint64_t position)
{
    const uint64_t block = position / BLOCK_ENTRIES;
    uint8_t buffer[BLOCK_ENTRIES * ENTRY_SIZE_MAX];
    struct span bytes = span_of_bytes(spool->tail.items, spool->tail.count);
    uint64_t time = 0;

    if (block < spool->offsets.count) {
        const uint64_t offset = spool->offsets.items[block];
        const uint64_t end = block + 1 < spool->offsets.count ? spool->offsets.items[block + 1]
                                                              : output_offset(spool->file);

        output_flush(spool->file);
        bytes = span_of_bytes(buffer, scratch_read_at(spool->file->fd, buffer,
                                                      (size_t)min_u64(end - offset, sizeof buffer),
                                                      offset));
    }

    struct cursor cursor = cursor_over(bytes, false);

    reader->first = block * BLOCK_ENTRIES;
    reader->entries.count = 0;
    array_extend(&reader->entries, (size_t)min_u64(spool->count - reader->first, BLOCK_ENTRIES));
    for (size_t i = 0; i < reader->entries.count; i++) {
        struct spool_entry *entry = &reader->entries.items[i];

        entry->kind = cursor_u8(&cursor);
        entry->flags = cursor_u8(&cursor);
        entry->time = time ^= cursor_varint(&cursor);
        entry->subject = (uint32_t)cursor_varint(&cursor) - 1;
        entry->other = (uint32_t)cursor_varint(&cursor) - 1;
        entry->detail = (uint32_t)cursor_varint(&cursor) - 1;
    }
}

void spool_free(struct entry_spool *spool)
{
    array_free(&spool->offsets);
    array_free(&spool->tail);
}
