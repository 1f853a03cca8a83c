/* The messages that mark the progress of a boot: U-Boot's, the kernel's and systemd's. */
#ifndef UBT_BOOT_MESSAGE_MESSAGE_H
#define UBT_BOOT_MESSAGE_MESSAGE_H

#include "formats/boot/line/prefix.h"

enum message_kind {
    MESSAGE_OTHER,
    MESSAGE_BANNER,         /* U-Boot's; `number` is 0 for an early phase such as SPL, and else 1 */
    MESSAGE_REPORT,         /* the heading of a bootstage report; `number` is its count, or 0 */
    MESSAGE_BOOTSTAGE_FULL, /* later marks were lost */
    /* U-Boot's last message. `number` is 0 if more words follow, as in "Starting kernel logger". */
    MESSAGE_STARTING_KERNEL,
    MESSAGE_FIRMWARE,       /* the banner of a stage before the loader, such as TF-A or coreboot */
    MESSAGE_LOADER,         /* the banner of a loader other than U-Boot */
    MESSAGE_LOADED,         /* U-Boot read a file in `number` microseconds; `name` is its size */
    MESSAGE_FIRMWARE_STEP,  /* `name` took `number` microseconds */
    MESSAGE_USER_SPACE,     /* of init or its scripts; `number` is 1 if init logs it as it starts */
    MESSAGE_PROMPT,         /* `number` is 1 for a login's, and 0 for a shell's */
    MESSAGE_BOOT_COMPLETED, /* Android's */
    MESSAGE_FATAL, /* a panic, or the like; `number` is 1 if it shows that init never ran */
    MESSAGE_TERMINAL_READY, /* the lines so far are the terminal program's own */
    MESSAGE_DMESG,          /* the command, typed at a prompt */
    MESSAGE_NEXT_BOOT,      /* the journal's separator, or Plymouth's */
    MESSAGE_DROPPED,        /* `number` messages were lost */
    /* From here to MESSAGE_STARTUP_FINISHED they are systemd's; `name` is the untagged text. */
    MESSAGE_UNIT_BEGINS,
    MESSAGE_UNIT_ENDS,
    MESSAGE_UNIT_STATUS, /* a console's status line, such as "[  OK  ] ..." */
    MESSAGE_SYSTEMD_RUNS,
    MESSAGE_IN_INITRD,
    MESSAGE_SWITCH_ROOT,
    MESSAGE_STARTUP_FINISHED,

    /* The remaining kinds are the kernel's. */
    MESSAGE_FIRST_CPU, /* precedes the version on some processors */
    MESSAGE_VERSION,   /* `number` is as kernel_version_parse() gives it */
    MESSAGE_CONSOLE,   /* a console was enabled, and has been sent the earlier lines */
    MESSAGE_CLOCKSOURCE,
    MESSAGE_FREEING_INIT,
    MESSAGE_RUN_INIT,
    MESSAGE_REBOOT,
    MESSAGE_SUSPEND, /* the start of a suspend, or a device's callback */
    MESSAGE_WAITING, /* thread `number` waits for async work */
    MESSAGE_CONTINUING,
    MESSAGE_GARBLED, /* starts like one of the next three */
    MESSAGE_CALLING, /* `number` is the thread, or NONE */
    MESSAGE_RETURNED,
    MESSAGE_PROBE,
};

/* A piece of a message's text. Only its first 65,535 bytes are looked at. */
struct text_range {
    uint16_t start, length;
};

struct message {
    uint64_t number; /* of MESSAGE_RETURNED and MESSAGE_PROBE, the time as printed */
    struct text_range name, module;
    uint8_t kind;
    bool is_in_milliseconds;
    bool is_partial; /* of MESSAGE_FIRMWARE_STEP: only a part of its time is stated */
    bool has_result;
    int32_t result; /* what an initcall or a probe returned */
};

struct message message_parse(struct span text, enum line_source source);

static inline bool contains(struct span text, const char *needle)
{
    return span_find(text, needle) < text.length;
}

static inline struct span text_in_range(struct span text, struct text_range range)
{
    return (struct span){text.data + range.start, range.length};
}

#endif
