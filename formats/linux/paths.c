#define _DEFAULT_SOURCE /* for syscall() */
#include "formats/linux/paths.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/base/memory.h"

enum {
    LINKS_MAX = 40 /* as in Linux */
};

#define GET_GENERATION _IOR('v', 1, long) /* FS_IOC_GETVERSION */

/* Adds a name to a path whose first `root` bytes stay. */
static char *step(char *path, size_t root, struct span name)
{
    if (span_is(name, "..")) {
        char *slash = strrchr(path + root, '/');

        if (slash)
            *slash = '\0';
        return path;
    }

    char *longer = format_string("%s/%.*s", path, (int)min_u64(name.length, PATH_MAX), name.data);

    free(path);
    return longer;
}

char *path_under(const char *root, const char *path)
{
    const size_t root_length = strlen(root);

    if (root_length == 0)
        return copy_span(span_of(path));

    char *done = copy_span(span_of(root));
    char *pending = copy_span(span_of(path));
    struct span rest = span_of(pending);
    char target[PATH_MAX];
    int links = 0;

    while (rest.length > 0 && links <= LINKS_MAX && strlen(done) < PATH_MAX) {
        const struct span name = span_take_until(&rest, '/');

        if (name.length == 0 || span_is(name, "."))
            continue;
        done = step(done, root_length, name);

        const ssize_t length = span_is(name, "..") ? 0 : readlink(done, target, sizeof target);

        if (length <= 0)
            continue;

        char *followed =
            format_string("%.*s/%s", (int)length, target, rest.length > 0 ? rest.data : "");

        free(pending);
        pending = followed;
        rest = span_of(pending);
        *(target[0] == '/' ? done + root_length : strrchr(done, '/')) = '\0';
        links++;
    }
    if (links > LINKS_MAX)
        done[0] = '\0';
    free(pending);
    return done;
}

bool paths_are_one_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;

    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

uint32_t file_generation(const char *path)
{
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    uint32_t answer[2] = {0}; /* the request names a long, but file systems write an int */

    if (fd < 0)
        return 0;
    /* Not by ioctl(), whose request is signed in one C library and unsigned in another. */
    if (syscall(SYS_ioctl, (long)fd, (unsigned long)GET_GENERATION, answer) != 0)
        answer[0] = 0;
    close(fd);
    return answer[0];
}
