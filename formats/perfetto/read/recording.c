#include "formats/perfetto/read/recording.h"

#include "formats/encoding/protobuf/read.h"

enum {
    STATS_BUFFER = 1,
    BUFFER_CHUNKS_OVERWRITTEN = 3,
    BUFFER_CHUNKS_DISCARDED = 18,
    SERVICE_ALL_STARTED = 1,
};

bool recording_add_stats(struct perfetto_recording *recording, struct span message)
{
    struct protobuf_field field, buffer[BUFFER_CHUNKS_DISCARDED + 1];
    struct cursor cursor = cursor_over(message, false);

    recording->has_stats = recording->closed = true;
    while (protobuf_next(&cursor, &field)) {
        if (field.number != STATS_BUFFER)
            continue;
        if (!protobuf_gather(field.bytes, buffer, COUNT_OF(buffer)))
            return false;
        recording->overwrote |= buffer[BUFFER_CHUNKS_OVERWRITTEN].value > 0;
        recording->discarded |= buffer[BUFFER_CHUNKS_DISCARDED].value > 0;
    }
    return !cursor.overrun;
}

bool recording_add_event(struct perfetto_recording *recording, struct span message, uint64_t time)
{
    struct protobuf_field fields[SERVICE_ALL_STARTED + 1];

    if (!protobuf_gather(message, fields, COUNT_OF(fields)))
        return false;
    if (fields[SERVICE_ALL_STARTED].value && recording->started == 0)
        recording->started = time;
    return true;
}
