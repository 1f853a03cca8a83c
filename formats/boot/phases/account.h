/*
 * What the files that build a boot's main tree share. landmarks.c finds the lines that divide the
 * boot; loader.c, phases.c and user_space.c add the phases; line_steps.c, android.c and
 * silences.c fill them.
 */
#ifndef UBT_BOOT_PHASES_ACCOUNT_H
#define UBT_BOOT_PHASES_ACCOUNT_H

#include "formats/boot/boot.h"

/* Each is NULL if the log has no such line. */
struct landmarks {
    const struct boot_line *handover;   /* the loader's last message */
    const struct boot_line *loader_end; /* the first line that cannot be the loader's */
    const struct boot_line *user_space; /* the first line that is known to come after init ran */
    const struct boot_line *ready;      /* the first prompt, or Android's end of the boot */
    const struct boot_line *fatal;      /* a panic, or the like */
    bool lost_marks;                    /* U-Boot's table was full */
};

/* Where user space ends, on the boot's clock. */
struct boot_end {
    int64_t time;           /* NO_TIME if no line of user space has a time */
    enum bound_cause cause; /* why that is only a lower bound */
    bool is_shown;          /* the log shows that the boot got there, with or without a time */
    bool is_host_time;
};

struct account {
    struct boot *boot;
    const struct read_options *options;
    struct landmarks lines;
    struct child_list phases; /* the root's */
    uint32_t line_step_count; /* the steps that were found in the lines come first */
    uint32_t handoff, kernel; /* steps, or NONE */
    bool host_is_exact;       /* otherwise `host_zero` is a lower bound */
    bool has_stated_loader;   /* the phases before the kernel are from systemd's totals */
    bool shares_clock;        /* the host's stamps and the kernel's can be compared */
};

struct landmarks landmarks_find(const struct boot *boot);
/* Whether the line has a time that only the host's stamp gives. */
bool line_has_host_time(const struct boot_line *line);
/*
 * When the line began to be printed, or NO_TIME. `previous` is the time of the line before, which
 * is taken for a line that was stamped at an end that may have come much later.
 */
int64_t line_start_time(const struct boot *boot, const struct boot_line *line, int64_t previous);
/* The length of "Starting network:" in "Starting network: OK"; else that of the whole text. */
size_t length_before_result(struct span text);
/* The time of a line that must not be taken too late. `is_exact` is false for a lower bound. */
int64_t line_earliest_time(const struct boot *boot, const struct boot_line *line, bool *is_exact);

/* Adds a child of the root, which may be divided. */
uint32_t account_add_phase(struct account *account, const char *name, int64_t start, int64_t end);
/* Adds the phases before the hand-off. Sets `uboot_end`, and `host_zero` if the log allows. */
void account_add_loader(struct account *account);
struct boot_end account_find_end(struct account *account);
void account_add_user_space(struct account *account, struct boot_end end);
/* Fails the boot, and the phase that it was in, if a fatal message came before its end. */
void account_add_failure(struct account *account, struct boot_end end);
/* Make the steps of --step and of Android's init. account_place_steps() puts them in the phases. */
void account_find_steps(struct account *account);
void account_find_android_steps(struct account *account);
void account_place_steps(struct account *account);
void account_add_silences(struct account *account);

#endif
