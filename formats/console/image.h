/*
 * The target's memory as far as rows have shown it, in both byte orders at once. It lives in a
 * scratch file that has room only for the regions with rows in them. A zeroed struct is empty.
 */
#ifndef UBT_CONSOLE_IMAGE_H
#define UBT_CONSOLE_IMAGE_H

#include "common/base/map.h"

enum {
    IMAGE_PAGE_SIZE = 2048
};

/* How well a byte is known. */
enum rank {
    RANK_UNKNOWN,
    RANK_LONE,    /* from a row whose address may be garbled */
    RANK_EARLIER, /* dumped before the header was, so perhaps before the trace was there */
    RANK_SURE,
};

/* What a byte is to a trace's header. */
enum role {
    ROLE_NONE,
    ROLE_HEADER,
    ROLE_TYPE,
};

struct cell {
    uint8_t value[2]; /* if the target is little-endian, and if it is big-endian */
    uint8_t rank;
    uint8_t role;
};

struct image {
    struct map regions; /* their places in the file, by address */
    bool has_file;
    int fd;
    uint64_t page_address;
    bool page_changed;
    struct cell page[IMAGE_PAGE_SIZE];
};

void image_turn_page(struct image *image, uint64_t address);

static inline struct cell image_get(struct image *image, uint64_t address)
{
    if (UNLIKELY(address - image->page_address >= IMAGE_PAGE_SIZE))
        image_turn_page(image, address);
    return image->page[address - image->page_address];
}

static inline void image_put(struct image *image, uint64_t address, struct cell cell)
{
    if (UNLIKELY(address - image->page_address >= IMAGE_PAGE_SIZE))
        image_turn_page(image, address);
    image->page[address - image->page_address] = cell;
    image->page_changed = true;
}

/* Unknown bytes read as zeros. Returns how many bytes come before the first of those. */
size_t image_read(struct image *image, uint64_t address, bool big_endian, uint8_t *bytes,
                  size_t size);

/* Leaves an empty image that can be used again. */
void image_free(struct image *image);

#endif
