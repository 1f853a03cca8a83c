#include "formats/linux/kernel_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/io/descriptor.h"

enum {
    PIECE_SIZE = 4096
};

/* Takes over `path`. */
static bool read_whole(struct output *text, char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = fd < 0 ? -1 : 1;

    output_clear(text);
    while (count > 0) {
        uint8_t *at = output_reserve(text, PIECE_SIZE);

        count = descriptor_read(fd, at, PIECE_SIZE);
        if (count > 0)
            output_advance(text, at + count);
    }

    const int error = errno;

    if (fd >= 0)
        close(fd);
    free(path);
    errno = error;
    return count == 0;
}

bool kernel_file_read(struct output *text, const char *format, ...)
{
    va_list values;

    va_start(values, format);

    char *path = format_string_from(format, values);

    va_end(values);
    return read_whole(text, path);
}

char *kernel_file_line(const char *format, ...)
{
    struct output text = {0};
    va_list values;

    va_start(values, format);

    const bool is_read = read_whole(&text, format_string_from(format, values));
    const int error = errno;
    struct span rest = output_contents(&text);
    char *line = is_read ? copy_span(span_take_until(&rest, '\n')) : NULL;

    va_end(values);
    output_free(&text);
    errno = error;
    return line;
}
