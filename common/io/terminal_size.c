#include "common/io/terminal_size.h"

#include <sys/ioctl.h>

struct terminal_size terminal_size(int fd)
{
    struct winsize size;

    if (ioctl(fd, TIOCGWINSZ, &size) != 0)
        size = (struct winsize){0};
    return (struct terminal_size){size.ws_col > 0 ? size.ws_col : 80,
                                  size.ws_row > 0 ? size.ws_row : 24};
}
