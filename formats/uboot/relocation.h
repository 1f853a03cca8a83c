/*
 * For a few calls after relocating, U-Boot still subtracts the old text base, so offsets are too
 * large by the distance it moved. The function that updates the base is entered at such an offset
 * and exits at the true one, and its caller differs by the same amount; that pair gives the
 * distance.
 */
#ifndef UBT_UBOOT_RELOCATION_H
#define UBT_UBOOT_RELOCATION_H

#include "formats/uboot/layout.h"

enum {
    RELOCATION_LOOK_AHEAD = 4096 /* records */
};

struct uboot_relocation {
    uint32_t distance;
    size_t pair;    /* the index of its entry */
    size_t records; /* how many were corrected */
};

/* Seeks such a pair from record `from` on, and corrects it and those before it, in place. */
struct uboot_relocation relocation_correct(uint8_t *records, size_t from, size_t count,
                                           bool big_endian);

#endif
