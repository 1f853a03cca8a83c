/* Collects the cycles of suspend and resume in a kernel's log, and writes each as a part. */
#ifndef UBT_BOOT_EXTRAS_SUSPEND_H
#define UBT_BOOT_EXTRAS_SUSPEND_H

#include "common/base/names.h"
#include "formats/boot/boot.h"
#include "formats/boot/message/suspend_message.h"

struct suspend_line {
    struct suspend_message message;
    int64_t time;
};

struct suspend_cycle {
    size_t first_line, line_count;
    int64_t last_time; /* of any line of the kernel's */
    bool has_callbacks, has_ended;
    bool is_ending;  /* the devices have resumed, or the cycle was aborted */
    bool lacks_time; /* some passed that the stamps do not show */
};

/* A zeroed struct has no cycles. */
struct suspend_log {
    ARRAY(struct suspend_cycle) cycles;
    ARRAY(struct suspend_line) lines;
    struct names names;
};

void suspend_log_take(struct suspend_log *log, const struct boot_line *line, struct span text);
/*
 * Writes the cycles, frees them, and returns how many it wrote. After a boot, only those with
 * callbacks are written: a machine that has been up for long has many that nobody asked to trace.
 */
uint64_t suspend_log_write(struct suspend_log *log, struct writer *writer, bool follows_boot);

#endif
