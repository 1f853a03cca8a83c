#include "tools/ubt-view/keys.h"

#include <poll.h>
#include <string.h>

#include "common/io/descriptor.h"

enum {
    SEQUENCE_WAIT_MS = 25, /* an escape with nothing after it for so long is the key itself */
    SEQUENCE_MAX = 16,
};

/* What follows ESC [ or ESC O, in xterm, tmux, rxvt and Linux's console. */
static const struct {
    const char *text;
    enum key key;
} SEQUENCES[] = {
    {"A", KEY_UP},       {"B", KEY_DOWN},       {"C", KEY_RIGHT}, {"D", KEY_LEFT},
    {"5~", KEY_PAGE_UP}, {"6~", KEY_PAGE_DOWN}, {"H", KEY_HOME},  {"1~", KEY_HOME},
    {"7~", KEY_HOME},    {"F", KEY_END},        {"4~", KEY_END},  {"8~", KEY_END},
    {"Z", KEY_BACK_TAB}, {"P", KEY_F1},         {"11~", KEY_F1},  {"[A", KEY_F1},
};

static int read_byte(int fd)
{
    uint8_t byte;

    return descriptor_read(fd, &byte, 1) == 1 ? byte : KEY_HANG_UP;
}

static bool has_more(int fd)
{
    return poll(&(struct pollfd){fd, .events = POLLIN}, 1, SEQUENCE_WAIT_MS) > 0;
}

static int read_sequence(int fd)
{
    char text[SEQUENCE_MAX] = "";

    for (size_t length = 0; length < sizeof text - 1 && has_more(fd);) {
        const int byte = read_byte(fd);

        text[length++] = (char)byte;
        if (byte >= '@' && byte != '[')
            break;
    }
    for (size_t i = 0; i < COUNT_OF(SEQUENCES); i++)
        if (strcmp(text, SEQUENCES[i].text) == 0)
            return (int)SEQUENCES[i].key;
    return KEY_UNKNOWN;
}

int read_key(struct keyboard *keyboard)
{
    const int fd = keyboard->fd;
    const int byte = keyboard->pending != 0 ? keyboard->pending : read_byte(fd);

    keyboard->pending = 0;
    if (byte == KEY_ESCAPE && has_more(fd)) {
        const int next = read_byte(fd);

        if (next == '[' || next == 'O')
            return read_sequence(fd);
        keyboard->pending = next;
    }
    if (byte == '\b')
        return KEY_BACKSPACE;
    return byte == '\r' ? KEY_ENTER : byte;
}

bool key_is_ready(const struct keyboard *keyboard)
{
    return keyboard->pending != 0 || descriptor_is_ready(keyboard->fd);
}
