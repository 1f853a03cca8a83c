/* The KEY=VALUE lines of `systemctl show`, and how a file of them is recognised. */
#ifndef UBT_SYSTEMD_PROPERTIES_H
#define UBT_SYSTEMD_PROPERTIES_H

#include "common/io/input.h"

/* The properties that are used. Those before SHOW_MAIN_PID are times. */
enum show_key {
    SHOW_FIRMWARE, /* this and the loader's count back from the kernel's start */
    SHOW_LOADER,
    SHOW_INITRD,
    SHOW_USERSPACE,
    SHOW_SECURITY,
    SHOW_FINISH,

    SHOW_INACTIVE_EXIT, /* the first that a unit has */
    SHOW_ACTIVE_ENTER,
    SHOW_INACTIVE_ENTER,
    SHOW_CONDITION,
    SHOW_EXEC_START,
    SHOW_EXEC_HANDOFF,
    SHOW_MAIN_PID,

    SHOW_ID, /* the first that is text */
    SHOW_NAMES,
    SHOW_AFTER,
    SHOW_RESULT,
    SHOW_KEY_COUNT,
};

extern const char *const SHOW_KEYS[SHOW_KEY_COUNT];

/* Leaves the value in `line`. Empty if the line is no property. */
struct span show_take_name(struct span *line);
/* SHOW_KEY_COUNT for a property that is not used. */
enum show_key show_find_key(struct span name);

bool show_recognise(struct input *in);

#endif
