/* Reads keys from a terminal. */
#ifndef UBT_VIEW_KEYS_H
#define UBT_VIEW_KEYS_H

#include <stdbool.h>

/* Any other key is its byte. */
enum key {
    KEY_TAB = '\t',
    KEY_ENTER = '\n',
    KEY_ESCAPE = 0x1b,
    KEY_BACKSPACE = 0x7f,
    KEY_UP = 0x100,
    KEY_DOWN,
    KEY_LEFT,
    KEY_RIGHT,
    KEY_PAGE_UP,
    KEY_PAGE_DOWN,
    KEY_HOME,
    KEY_END,
    KEY_BACK_TAB,
    KEY_F1,
    KEY_UNKNOWN,
    KEY_HANG_UP, /* the terminal is gone */
};

struct keyboard {
    int fd;
    int pending; /* a byte that came straight after Esc, or 0 */
};

bool key_is_ready(const struct keyboard *keyboard);
/* Waits for one key. */
int read_key(struct keyboard *keyboard);

#endif
