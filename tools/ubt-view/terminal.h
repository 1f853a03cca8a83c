/*
 * Takes over the terminal, and gives it back as it was however the tool ends or stops. Messages
 * wait until then, since they would vanish with the screen. A process has one terminal.
 */
#ifndef UBT_VIEW_TERMINAL_H
#define UBT_VIEW_TERMINAL_H

#include "common/base/basics.h"

/* Returns the descriptor for keys. Fails unless `screen_fd` is a terminal that can be drawn on. */
int terminal_find(int screen_fd);
void terminal_take(void);
/* Takes the terminal again if the tool has been stopped. True then, and after a resize. */
bool terminal_needs_drawing(void);
/* Does nothing unless it is taken. */
void terminal_give_back(void);

#endif
