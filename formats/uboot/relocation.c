#include "formats/uboot/relocation.h"

enum {
    /* Relocation keeps at least this alignment, which rules out most chance matches. */
    ALIGNMENT = 16,
    IMAGE_SIZE_MIN = 1 << 15,
    IMAGE_SIZE_MAX = 1 << 28,
};

/* The two copies of the image do not overlap, so it is no larger than the distance, up or down. */
static bool is_in_moved_image(uint32_t offset, uint32_t distance)
{
    const uint64_t size = min_u64(min_u64(distance, (uint32_t)(0 - distance)), IMAGE_SIZE_MAX);

    return size >= IMAGE_SIZE_MIN && (uint32_t)(offset - distance) < size;
}

/* 0 unless the two records, which find_move() found, are the entry and exit around the move. */
static uint32_t distance_of_pair(struct uboot_call entry, struct uboot_call exit)
{
    const uint32_t distance = entry.function - exit.function;
    const bool is_pair = entry.kind == UBOOT_ENTER && exit.kind == UBOOT_EXIT &&
                         distance % ALIGNMENT == 0 && !uboot_call_is_zero(exit) &&
                         is_in_moved_image(entry.function, distance) &&
                         is_in_moved_image(entry.caller, distance);

    return is_pair ? distance : 0;
}

/* Works back from record `last`, for as long as functions are in the moved image. */
static size_t correct_back_from(uint8_t *records, size_t last, uint32_t distance, bool big_endian)
{
    size_t count = 0;

    for (; count <= last; count++) {
        uint8_t *record = records + (last - count) * UBOOT_CALL_SIZE;
        const struct uboot_call call = uboot_call_at(record, big_endian);

        if (call.kind > UBOOT_ENTER || !is_in_moved_image(call.function, distance))
            break;
        store_u32(record, call.function - distance, big_endian);
        if (is_in_moved_image(call.caller, distance))
            store_u32(record + 4, call.caller - distance, big_endian);
    }
    return count;
}

/*
 * The next record whose function and caller both differ by one distance from the record after it;
 * or the last record.
 */
static ALWAYS_INLINE size_t find_move(const uint8_t *records, size_t from, size_t count,
                                      bool big_endian)
{
    struct uboot_call call = uboot_call_at(records + from * UBOOT_CALL_SIZE, big_endian);

    for (; from + 1 < count; from++) {
        const struct uboot_call next =
            uboot_call_at(records + (from + 1) * UBOOT_CALL_SIZE, big_endian);
        const uint32_t distance = call.function - next.function;

        /* Both distances are equal and not 0. As two branches, this would be mispredicted. */
        if (UNLIKELY(((call.caller - next.caller) ^ distance) + (uint64_t)(distance == 0) == 0))
            break;
        call = next;
    }
    return from;
}

struct uboot_relocation relocation_correct(uint8_t *records, size_t from, size_t count,
                                           bool big_endian)
{
    struct uboot_relocation found = {0};

    for (size_t i = from; i + 1 < count; i++) {
        i = big_endian ? find_move(records, i, count, true) : find_move(records, i, count, false);
        if (i + 1 == count)
            break;

        const uint8_t *record = records + i * UBOOT_CALL_SIZE;
        const uint32_t distance = distance_of_pair(
            uboot_call_at(record, big_endian), uboot_call_at(record + UBOOT_CALL_SIZE, big_endian));

        if (distance != 0) {
            found.distance = distance;
            found.pair = i;
            found.records += correct_back_from(records, i, distance, big_endian);
        }
    }
    return found;
}
