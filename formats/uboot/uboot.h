/* Reads the memory that U-Boot's `trace calls` and `trace funclist` fill. */
#ifndef UBT_UBOOT_UBOOT_H
#define UBT_UBOOT_UBOOT_H

#include "formats/reader.h"

extern const struct reader UBOOT_READER;

struct byte_range {
    uint64_t start;
    uint64_t end;
};

/* Offsets at which the input has zeros in place of bytes that were lost; rising, and apart. */
struct uboot_gaps {
    const struct byte_range *ranges;
    size_t count;
};

/*
 * As the reader's read(), but silently drops each record that a gap touches, and reports no cut if
 * the input ends in a gap.
 */
void uboot_read_with_gaps(struct input *in, struct writer *writer,
                          const struct read_options *options, struct uboot_gaps gaps);

#endif
