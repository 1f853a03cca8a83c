#define _DEFAULT_SOURCE /* MAP_ANONYMOUS */
#include "common/io/splice.h"

#include <sys/mman.h>

#include "common/base/diag.h"
#include "common/base/memory.h"
#include "common/io/descriptor.h"

/* Only Linux maps files, so elsewhere there is never a splicer. */
#ifndef MAP_ANONYMOUS
#define MAP_ANONYMOUS 0
#endif

enum {
    PIECES_MAX = 64,
    COPIES_SIZE = 256 << 10,
};

struct splicer {
    int fd;
    bool may_splice;
    struct iovec pieces[PIECES_MAX];
    size_t count;
    /* Pages that are written once and then unmapped, since the pipe may still refer to them. */
    char *copies;
    size_t copies_used;
};

struct splicer *splicer_new(int fd)
{
    struct splicer *splicer = allocate(1, sizeof *splicer);

    splicer->fd = fd;
    splicer->may_splice = true;
    splicer->copies_used = COPIES_SIZE;
    return splicer;
}

bool splicer_flush(struct splicer *splicer)
{
    const size_t count = splicer->count;

    splicer->count = 0;
    return descriptor_write_pieces(splicer->fd, splicer->pieces, count, &splicer->may_splice);
}

static void replace_copies(struct splicer *splicer)
{
    void *fresh =
        mmap(NULL, COPIES_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (fresh == MAP_FAILED)
        fail("out of memory");
    if (splicer->copies)
        munmap(splicer->copies, COPIES_SIZE);
    splicer->copies = make_resident(fresh, COPIES_SIZE);
    splicer->copies_used = 0;
}

bool splicer_add(struct splicer *splicer, struct span changing, struct span lasting)
{
    const bool lacks_room = changing.length > COPIES_SIZE - splicer->copies_used;

    if ((lacks_room || splicer->count + 2 > PIECES_MAX) && !splicer_flush(splicer))
        return false;
    if (lacks_room)
        replace_copies(splicer);
    if (changing.length > 0) {
        changing.data =
            memcpy(splicer->copies + splicer->copies_used, changing.data, changing.length);
        splicer->copies_used += changing.length;
        splicer->pieces[splicer->count++] = descriptor_piece(changing);
    }
    splicer->pieces[splicer->count++] = descriptor_piece(lasting);
    return true;
}

void splicer_wait(const struct splicer *splicer)
{
    if (splicer->may_splice && splicer->copies)
        descriptor_wait_until_read(splicer->fd);
}

void splicer_free(struct splicer *splicer)
{
    if (splicer && splicer->copies)
        munmap(splicer->copies, COPIES_SIZE);
    free(splicer);
}
