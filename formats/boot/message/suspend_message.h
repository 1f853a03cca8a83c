/* The kernel's messages of suspend and resume. */
#ifndef UBT_BOOT_MESSAGE_SUSPEND_MESSAGE_H
#define UBT_BOOT_MESSAGE_SUSPEND_MESSAGE_H

#include "formats/boot/line/prefix.h"

enum suspend_event {
    SUSPEND_ENTRY,
    SUSPEND_SYNC, /* the first line of a cycle, before Linux 4.14 */
    SUSPEND_FREEZING,
    SUSPEND_FROZEN,
    SUSPEND_PHASE, /* `name` has ended, after `duration` */
    SUSPEND_CALLING,
    SUSPEND_RETURNED,
    SUSPEND_ABORTED,
    SUSPEND_WOKEN,    /* the last line of the machine's own suspend */
    SUSPEND_RESUMING, /* any other that only a resume prints */
    SUSPEND_THAWED,   /* the last line of a cycle, before Linux 4.14 */
    SUSPEND_EXIT,
};

struct suspend_message {
    enum suspend_event event;
    struct span name;     /* of a phase, or a callback's device */
    struct span function; /* of a callback; empty in old kernels */
    int64_t duration;
    int64_t result;
    uint32_t thread;
    bool is_of_resume; /* a phase */
};

bool suspend_message_parse(struct span text, struct suspend_message *message);

#endif
