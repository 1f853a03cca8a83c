#include "formats/binary/symbols/kept_roots.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "formats/linux/paths.h"

enum {
    ROOTS_MAX = 200
};

/* Each root takes two descriptors, and half of them are left for other files. */
static bool has_room(struct kept_roots *kept)
{
    const size_t count = kept->list.count;

    if (!kept->is_full && count >= min_u64(ROOTS_MAX, (uint64_t)sysconf(_SC_OPEN_MAX) / 4)) {
        kept->is_full = true;
        diag_warn("the files of only %zu containers are kept while the stream is held, so others "
                  "that exit get no names; use --no-wait",
                  count);
    }
    return !kept->is_full;
}

/* Goes up from a root by as many directories as its path has. */
static int open_top(const char *link, const char *path)
{
    int top = open(link, O_RDONLY | O_CLOEXEC);

    for (const char *at = path; top >= 0 && *at; at++) {
        if (*at == '/' && at[1]) {
            const int below = top;

            top = openat(below, "..", O_RDONLY | O_CLOEXEC);
            close(below);
        }
    }
    return top;
}

static void close_root(const struct kept_root *root)
{
    if (root->mounts >= 0)
        close(root->mounts);
    if (root->top >= 0)
        close(root->top);
}

static bool open_root(struct kept_root *root, struct pool *pool, uint64_t pid, const char *link)
{
    char own[PATH_MAX] = {0};

    if (readlink(link, own, sizeof own - 1) <= 0)
        return false;

    char *mounts = format_string("/proc/%" PRIu64 "/ns/mnt", pid);

    root->mounts = open(mounts, O_RDONLY | O_CLOEXEC);
    root->top = open_top(link, own);

    char *path = format_string("/proc/self/fd/%d%s", root->top, own[1] ? own : "");
    const bool is_kept = root->mounts >= 0 && paths_are_one_file(path, link);

    if (is_kept)
        root->path = pool_copy(pool, span_of(path)).data;
    else
        close_root(root);
    free(path);
    free(mounts);
    return is_kept;
}

bool kept_roots_add(struct kept_roots *kept, struct span root)
{
    struct span rest = root;
    uint64_t pid;

    if (!span_take_prefix(&rest, "/proc/") || !span_to_decimal(span_take_until(&rest, '/'), &pid) ||
        !span_is(rest, "root"))
        return false;

    const uint32_t id = names_find(&kept->roots, root);
    char *link = copy_span(root);
    struct kept_root added;
    const bool is_added = (id == NONE || !paths_are_one_file(kept->list.items[id].path, link)) &&
                          has_room(kept) && open_root(&added, &kept->roots.pool, pid, link);

    free(link);
    if (!is_added)
        return false;
    /* The former root stays open, since known files have paths under it. */
    if (id != NONE)
        names_rename(&kept->roots, id, span_of(kept->list.items[id].path));
    names_intern(&kept->roots, root);
    array_push(&kept->list, added);
    return true;
}

struct span kept_roots_path(const struct kept_roots *kept, struct span root)
{
    const uint32_t id = names_find(&kept->roots, root);

    return id == NONE ? root : span_of(kept->list.items[id].path);
}

void kept_roots_free(struct kept_roots *kept)
{
    for (size_t i = 0; i < kept->list.count; i++)
        close_root(&kept->list.items[i]);
    array_free(&kept->list);
    names_free(&kept->roots);
}
