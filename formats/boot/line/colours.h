/*
 * A log that has passed through cat -v, syslog or a web page still has its colours, with their ESC
 * spelled out or removed: "[^[[0;32m  OK  ^[[0m]", "[[0;32m  OK  [0m]".
 */
#ifndef UBT_BOOT_LINE_COLOURS_H
#define UBT_BOOT_LINE_COLOURS_H

#include "common/io/output.h"

/* The line without them. If it had any, the result is kept in `buffer`. */
struct span colours_remove(struct span line, struct output *buffer);

#endif
