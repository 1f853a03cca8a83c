/*
 * Lists of entries that are appended once, and then read forwards or backwards. All but the last
 * block of a list is in a scratch file, which many lists can share.
 */
#ifndef UBT_PATH_SPOOL_H
#define UBT_PATH_SPOOL_H

#include "common/base/array.h"
#include "common/io/output.h"

/* The user of a list says what the members mean. */
struct spool_entry {
    uint64_t time;
    uint32_t subject, other, detail;
    uint8_t kind, flags;
};

struct entry_spool {
    struct output *file; /* from scratch_open(); the caller keeps it */
    uint64_t count;
    uint64_t time;           /* of the last entry in `tail` */
    ARRAY(uint64_t) offsets; /* of the whole blocks */
    ARRAY(uint8_t) tail;
};

/* Holds one block of a list. A zeroed struct holds none. */
struct entry_spool_reader {
    uint64_t first;
    ARRAY(struct spool_entry) entries;
};

static inline struct entry_spool spool_in(struct output *file)
{
    return (struct entry_spool){.file = file};
}

void spool_append(struct entry_spool *spool, struct spool_entry entry);
void spool_free(struct entry_spool *spool);

void spool_load(struct entry_spool_reader *reader, const struct entry_spool *spool,
                uint64_t position);

/* The position is below the list's count. The entry lasts until the reader's next use. */
static inline const struct spool_entry *spool_at(struct entry_spool_reader *reader,
                                                 const struct entry_spool *spool, uint64_t position)
{
    if (UNLIKELY(position - reader->first >= reader->entries.count))
        spool_load(reader, spool, position);
    return &reader->entries.items[position - reader->first];
}

#endif
