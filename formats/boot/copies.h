/*
 * A file may hold one boot twice, as dmesg and as the journal. The lines that the second copy
 * repeats are dropped, and the others join the boot.
 */
#ifndef UBT_BOOT_COPIES_H
#define UBT_BOOT_COPIES_H

#include "formats/boot/boot.h"

/* A zeroed struct means that no second copy has begun. */
struct second_copy {
    size_t next, end; /* the lines of the first copy that have not been repeated yet */
    size_t version;   /* the first copy's "Linux version", once it has been repeated */
    bool has_version;
    bool is_confirmed; /* a stamp above 0 has been repeated */
};

enum copy_verdict {
    COPY_NEW_LINE,
    COPY_REPEATS,
    COPY_IS_OTHER_BOOT,
};

/* Starts a copy if `line` is a kernel's first, and the boot has it already in the other form. */
void second_copy_begin(struct second_copy *copy, const struct boot *boot,
                       const struct boot_line *line, struct span text);
/* A repeated line gives its stamp to the first copy's, if that has none. */
enum copy_verdict second_copy_take(struct second_copy *copy, struct boot *boot,
                                   const struct boot_line *line, struct span text);

#endif
