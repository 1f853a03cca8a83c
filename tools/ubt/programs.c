#include "tools/ubt/programs.h"

#include <sys/stat.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "common/base/memory.h"

static bool is_program(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

char *program_find(const char *name)
{
    if (strchr(name, '/'))
        return is_program(name) ? copy_span(span_of(name)) : NULL;
    for (struct span rest = span_of(getenv("PATH")); rest.length > 0;) {
        char *directory = copy_span(span_take_until(&rest, ':'));
        char *path = format_string("%s/%s", directory[0] ? directory : ".", name);

        free(directory);
        if (is_program(path))
            return path;
        free(path);
    }
    return NULL;
}

char *program_directory(const char *name)
{
    char *found = program_find(name);
    char *path = found ? realpath(found, NULL) : NULL;

    free(found);
    if (!path)
        fail("%s: is not in PATH, so the tools beside it cannot be found", name);
    *strrchr(path, '/') = '\0';
    return path;
}
