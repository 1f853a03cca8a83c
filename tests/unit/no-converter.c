/* Reads the lines of standard input as on a system whose iconv has no converters. */
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "common/io/lines.h"

iconv_t iconv_open(const char *tocode, const char *fromcode)
{
    (void)tocode;
    (void)fromcode;
    errno = EINVAL;
    return (iconv_t)-1; /* NOLINT(performance-no-int-to-ptr): as POSIX has it */
}

/* A static musl has both in one object, which would otherwise clash with the above. */
/* NOLINTNEXTLINE(readability-*): as POSIX has it */
size_t iconv(iconv_t converter, char **in, size_t *in_left, char **out, size_t *out_left)
{
    (void)converter, (void)in, (void)in_left, (void)out, (void)out_left;
    abort();
}

static void on_failure(void)
{
    _exit(2);
}

int main(void)
{
    diag_configure(&(struct diag_settings){.program = "no-converter", .on_failure = on_failure});

    struct input *in = input_open("-");
    struct lines lines = lines_open(in);

    for (struct span line; lines_next(&lines, &line);)
        continue;
    lines_close(&lines);
    input_close(in);
    return 0;
}
