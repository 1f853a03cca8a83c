/* Signal handling. Before any signal ends a tool, an unfinished -o file is removed. */
#ifndef UBT_TOOL_SIGNALS_H
#define UBT_TOOL_SIGNALS_H

#include "common/base/basics.h"

/* `on_ending` runs when a signal ends the tool, after signals_clean_up(); must be signal-safe. */
void signals_install(void (*on_ending)(void));
/* From now on the first Ctrl-C is only noted, and the second ends the tool. */
void signals_let_interrupt_pass(void);
bool signals_interrupted(void);
/* Ends the tool by SIGINT if a Ctrl-C was noted. */
void signals_end_if_interrupted(void);
/* One more thing to undo when a signal or a failure ends the tool; must be signal-safe. */
void signals_set_cleanup(void (*cleanup)(void));
/* Runs the cleanup function, and removes the unfinished file. */
void signals_clean_up(void);

#endif
