#include "formats/binary/symbols/kept_roots.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    ROOTS_MAX = 200 /* each takes two of the 1024 descriptors that a process usually may have */
};

static int open_in_proc(uint64_t pid, const char *name)
{
    char *path = format_string("/proc/%" PRIu64 "/%s", pid, name);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);

    free(path);
    return fd;
}

static void close_root(const struct kept_root *root)
{
    if (root->directory >= 0)
        close(root->directory);
    if (root->mounts >= 0)
        close(root->mounts);
}

bool kept_roots_add(struct kept_roots *kept, struct span root)
{
    struct span rest = root;
    uint64_t pid;

    if (kept->list.count == ROOTS_MAX || names_find(&kept->roots, root) != NONE ||
        !span_take_prefix(&rest, "/proc/") || !span_to_decimal(span_take_until(&rest, '/'), &pid) ||
        !span_is(rest, "root"))
        return false;

    struct kept_root added = {.directory = open_in_proc(pid, "root"),
                              .mounts = open_in_proc(pid, "ns/mnt")};

    if (added.directory < 0 || added.mounts < 0) {
        close_root(&added);
        return false;
    }

    char *path = format_string("/proc/self/fd/%d", added.directory);

    added.path = pool_copy(&kept->roots.pool, span_of(path));
    free(path);
    names_intern(&kept->roots, root);
    array_push(&kept->list, added);
    return true;
}

struct span kept_roots_path(const struct kept_roots *kept, struct span root)
{
    const uint32_t id = names_find(&kept->roots, root);

    return id == NONE ? root : kept->list.items[id].path;
}

void kept_roots_free(struct kept_roots *kept)
{
    for (size_t i = 0; i < kept->list.count; i++)
        close_root(&kept->list.items[i]);
    array_free(&kept->list);
    names_free(&kept->roots);
}
