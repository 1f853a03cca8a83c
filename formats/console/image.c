#include "formats/console/image.h"

#include <errno.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "common/io/descriptor.h"
#include "common/io/scratch.h"

enum {
    REGION_SIZE = 16 * IMAGE_PAGE_SIZE
};

static uint64_t page_position(const struct image *image, uint32_t region)
{
    return ((uint64_t)region * REGION_SIZE + image->page_address % REGION_SIZE) *
           sizeof(struct cell);
}

static void store_page(struct image *image)
{
    const uint64_t key = image->page_address / REGION_SIZE;

    if (!image->has_file)
        image->fd = scratch_open().fd;
    image->has_file = true;
    if (map_get(&image->regions, key) == NONE)
        map_put(&image->regions, key, (uint32_t)image->regions.count);
    if (lseek(image->fd, (off_t)page_position(image, map_get(&image->regions, key)), SEEK_SET) <
            0 ||
        !descriptor_write(image->fd, image->page, sizeof image->page))
        fail("%s: cannot write: %s", SCRATCH_NAME, strerror(errno));
}

void image_turn_page(struct image *image, uint64_t address)
{
    if (image->page_changed)
        store_page(image);
    image->page_changed = false;
    image->page_address = address - address % IMAGE_PAGE_SIZE;
    memset(image->page, 0, sizeof image->page);

    const uint32_t region = map_get(&image->regions, address / REGION_SIZE);

    if (region != NONE)
        scratch_read_at(image->fd, image->page, sizeof image->page, page_position(image, region));
}

size_t image_read(struct image *image, uint64_t address, bool big_endian, uint8_t *bytes,
                  size_t size)
{
    size_t known = size;

    for (size_t i = 0; i < size; i++) {
        const struct cell cell = image_get(image, address + i);

        bytes[i] = cell.value[big_endian];
        if (cell.rank == RANK_UNKNOWN && i < known)
            known = i;
    }
    return known;
}

void image_free(struct image *image)
{
    if (image->has_file)
        close(image->fd);
    map_free(&image->regions);
    memset(image, 0, sizeof *image);
}
