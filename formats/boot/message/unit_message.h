/* What systemd says of a unit: in the journal or the kernel's log, or as a console's status line.
 */
#ifndef UBT_BOOT_MESSAGE_UNIT_MESSAGE_H
#define UBT_BOOT_MESSAGE_UNIT_MESSAGE_H

#include "formats/boot/line/prefix.h"

enum unit_event {
    UNIT_BEGINS,
    UNIT_RUNS, /* "A start job is running" */
    UNIT_STARTED,
    UNIT_ENDS, /* it is ready, or was skipped */
    UNIT_STOPPED,
    UNIT_FAILS,   /* its start failed */
    UNIT_RESULT,  /* "a.service: Failed with result", which may come long after it started */
    UNIT_REACHED, /* a target, or another unit that takes no time */
    UNIT_TARGET_STOPPED,
};

struct unit_message {
    enum unit_event event;
    struct span unit;   /* "a.service - Description", or either part; perhaps with an ellipsis */
    struct span result; /* of a failure, if it is stated */
    int64_t elapsed;    /* of UNIT_RUNS: since the job was queued, rounded down to a second */
    bool is_device;
};

/* A message without its "systemd[1]: ", or a console's "Starting ...", which has no status. */
bool unit_message_parse(struct span text, struct unit_message *message);
/*
 * Takes the next status line, such as "[  OK  ] Started a.service.", off a console's line. There
 * are several if the carriage returns between them were removed.
 */
bool unit_message_take_status(struct span *line, struct unit_message *message);

#endif
