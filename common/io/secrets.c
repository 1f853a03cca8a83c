#include "common/io/secrets.h"

#include <sys/stat.h>

static int guarded_fd = -1;
static bool are_in_result;

void secrets_guard_file(int fd)
{
    guarded_fd = fd;
}

void secrets_note(void)
{
    struct stat status;

    if (are_in_result)
        return;
    are_in_result = true;
    /* This fails for another user's file, and on a file system without modes. */
    if (guarded_fd >= 0 && fstat(guarded_fd, &status) == 0)
        fchmod(guarded_fd, status.st_mode & S_IRWXU);
}

bool secrets_are_in_result(void)
{
    return are_in_result;
}
