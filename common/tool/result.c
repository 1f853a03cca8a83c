#include "common/tool/result.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "common/base/memory.h"
#include "common/io/descriptor.h"
#include "common/io/secrets.h"

enum {
    LINKS_MAX = 40
};

static char *final_path;
static char *temporary_path;
static volatile sig_atomic_t temporary_exists;
static mode_t final_mode;

/* What the shell gives a new file. Any other mode is the user's choice, and is kept. */
static mode_t default_mode(void)
{
    const mode_t mask = umask(0);

    umask(mask);
    return 0666 & ~mask;
}

static size_t directory_length(const char *path)
{
    return strlen(path) - span_basename(span_of(path)).length;
}

/* A symbolic link is written through, not replaced, even if its target is yet to be made. */
static char *follow_links(const char *given)
{
    char *path = copy_span(span_of(given));
    char target[PATH_MAX];

    for (int i = 0; i < LINKS_MAX; i++) {
        const ssize_t length = readlink(path, target, sizeof target - 1);

        if (length <= 0)
            return path;
        target[length] = '\0';

        char *next = format_string("%.*s%s", target[0] == '/' ? 0 : (int)directory_length(path),
                                   path, target);

        free(path);
        path = next;
    }
    fail("%s: cannot create: %s", given, strerror(ELOOP));
}

/* Signals are blocked, so that none ends the tool before the new file is registered for removal. */
static int create_temporary(const char *path)
{
    sigset_t all, before;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);

    const int fd = mkstemp(temporary_path);

    if (fd < 0)
        fail("%s: cannot create: %s", path, strerror(errno));
    temporary_exists = 1;
    sigprocmask(SIG_SETMASK, &before, NULL);
    return fd;
}

/* `existing` is NULL for a new file. Until it is committed, only the owner may open it. */
static int open_temporary(const char *path, const struct stat *existing)
{
    final_mode = existing ? existing->st_mode & 0777 : default_mode();
    final_path = follow_links(path);
    temporary_path =
        format_string("%.*s.ubt.XXXXXX", (int)directory_length(final_path), final_path);

    const int fd = create_temporary(path);

    fcntl(fd, F_SETFD, FD_CLOEXEC);
    /* Only root can change the owner, but another user may be able to set the group. */
    if (existing && fchown(fd, existing->st_uid, existing->st_gid) != 0 &&
        fchown(fd, (uid_t)-1, existing->st_gid) != 0)
        diag_info("%s: cannot keep its owner and group: %s", path, strerror(errno));
    return fd;
}

/* /dev/stdout leads to whatever the shell opened, which must not be replaced. */
static bool names_open_descriptor(const char *path)
{
    return strcmp(path, "/dev/stderr") == 0 || span_starts_with(span_of(path), "/dev/fd/") ||
           span_starts_with(span_of(path), "/proc/self/fd/");
}

static int open_path(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return open_temporary(path, NULL);
    if (S_ISREG(status.st_mode) && !names_open_descriptor(path) && access(path, W_OK) == 0)
        return open_temporary(path, &status);

    const int fd = open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);

    if (fd < 0)
        fail("%s: cannot write: %s", path, strerror(errno));
    return fd;
}

bool result_is_standard(const char *path)
{
    return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

bool result_is_replaced(const char *path)
{
    return !result_is_standard(path) && !names_open_descriptor(path);
}

int result_open_fifo(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
        return -1;
    return open(path, O_WRONLY | O_CLOEXEC);
}

/* Whether the file is new, as after the shell's ">". A file with contents may be a shared log. */
static bool is_just_created(int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0 &&
           (status.st_mode & 0777) == default_mode();
}

struct output result_open(const char *path)
{
    const bool standard = result_is_standard(path);
    const int fd = standard ? STDOUT_FILENO : open_path(path);

    if (!temporary_exists && is_just_created(fd))
        secrets_guard_file(fd);
    descriptor_widen_pipe(fd);
    return output_to_descriptor(fd, standard ? "standard output" : path);
}

void result_commit(struct output *out)
{
    output_flush(out);
    out->broken = true; /* nothing more may be written, whatever happens next */
    if (temporary_exists && secrets_are_in_result() && final_mode == default_mode())
        final_mode &= S_IRWXU;
    /* Some file systems have no modes; the contents matter more. */
    if (temporary_exists)
        fchmod(out->fd, final_mode);
    if (close(out->fd) != 0 && errno != EINTR)
        fail("%s: cannot write: %s", out->name, strerror(errno));
    if (temporary_exists && rename(temporary_path, final_path) != 0)
        fail("%s: cannot create: %s", out->name, strerror(errno));
    temporary_exists = 0;
    free(temporary_path);
    free(final_path);
    output_free(out);
}

void result_abandon(void)
{
    if (temporary_exists)
        unlink(temporary_path);
}
