#include "formats/perf/live/namespaces.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/linux/paths.h"
#include "formats/perf/live/running.h"

struct proc_path {
    char text[48];
};

/* A pid of 0 is this process. */
static struct proc_path proc_path(uint32_t pid, const char *name)
{
    struct proc_path path;

    if (pid == 0)
        snprintf(path.text, sizeof path.text, "/proc/self/%s", name);
    else
        snprintf(path.text, sizeof path.text, "/proc/%" PRIu32 "/%s", pid, name);
    return path;
}

static bool share(uint32_t a, uint32_t b, const char *name)
{
    return paths_are_one_file(proc_path(a, name).text, proc_path(b, name).text);
}

static bool see_same_files(uint32_t a, uint32_t b)
{
    return share(a, b, "ns/mnt") && share(a, b, "root");
}

static bool is_visible(uint32_t pid)
{
    struct stat status;

    return stat(proc_path(pid, "root").text, &status) == 0;
}

/* Takes the oldest ancestor that sees the same files, since it is likely to last longest. */
uint32_t namespaces_root_of(uint32_t pid, uint32_t known)
{
    if (see_same_files(pid, known) || !is_visible(pid))
        return known;
    if (see_same_files(pid, 0))
        return 0;
    for (uint32_t parent;
         (parent = (uint32_t)running_parent_of((pid_t)pid)) != 0 && see_same_files(pid, parent);)
        pid = parent;
    return pid;
}

char *namespaces_jit_map_of(uint32_t pid, uint32_t root)
{
    const uint32_t own = (uint32_t)running_own_pid((pid_t)pid);
    const uint32_t number = own != 0 ? own : pid;

    if (root == 0 || share(root, 0, "root/tmp"))
        return format_string("/tmp/perf-%" PRIu32 ".map", number);
    /* Without its own pid, a map under a root that still exists could be another process's. */
    return format_string("%s/tmp/perf-%" PRIu32 ".map",
                         proc_path(own != 0 ? root : pid, "root").text, number);
}

struct span namespaces_own_path(uint32_t pid, struct span path)
{
    char root[PATH_MAX] = {0};
    struct span rest = path;

    return readlink(proc_path(pid, "root").text, root, sizeof root - 1) > 1 &&
                   span_take_prefix(&rest, root) && span_starts_with(rest, "/") &&
                   !share(pid, 0, "ns/mnt")
               ? rest
               : path;
}

bool namespaces_has_own_pids(void)
{
    static const uint32_t first_namespace = 0xeffffffc; /* the kernel fixes its inode */
    struct stat own;

    return stat("/proc/self/ns/pid", &own) == 0 && own.st_ino != first_namespace;
}
