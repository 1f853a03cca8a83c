/* The steps that have begun and not ended, as steps.c goes through a boot's lines. */
#ifndef UBT_BOOT_STEPS_PAIRING_H
#define UBT_BOOT_STEPS_PAIRING_H

#include "formats/boot/steps/units.h"

enum {
    STAMP_WIDTH = 17 /* including the newline */
};

extern const struct finding_kind FINDING_OPEN_STEPS, FINDING_UNPAIRED_LINES;

struct open_step {
    uint32_t step;
    struct span name, module; /* as printed */
    uint32_t line_length;
    bool is_on_ticks; /* the printed duration comes from a tick-based clock */
    bool overlaps;    /* with another initcall; the kernel has one start time for all */
    bool is_waiting;
    bool may_have_ended; /* its closing line may be missing from the log */
    bool has_estimate;
};

struct pairing {
    struct boot *boot;
    ARRAY(struct open_step) open;
    ARRAY(int64_t) costs; /* picoseconds to print one byte, for each "calling" line */
    uint64_t other_bytes; /* printed before init ran */
    int64_t now;          /* the highest stamp so far */
    bool has_short_units; /* an initcall's "usecs" are of 1,024 ns */
    int64_t recovered;    /* how much of the time that dmesg -e omits has been restored */
    struct boot_units units;
    bool is_on_ticks;
    bool has_suspended;
    bool in_user_space;
};

static inline struct boot_step *step_of(const struct pairing *pairing, const struct open_step *open)
{
    return &pairing->boot->steps.items[open->step];
}

/* The result is valid until another step is opened or removed. */
struct open_step *pairing_open(struct pairing *pairing, const struct boot_line *line,
                               uint32_t step);
/* The latest open step with the line's name, or NULL. */
struct open_step *pairing_find(struct pairing *pairing, const struct boot_line *line);
void pairing_remove(struct pairing *pairing, struct open_step *open);
/* Removes a step that has ended in a line that the log lacks. */
void pairing_lose_end(struct pairing *pairing, struct open_step *open);
void pairing_count_unpaired(struct pairing *pairing, const struct boot_step *step);
/* At the end of the log. */
void pairing_close_all(struct pairing *pairing);

/* In initcalls.c. */
void pairing_take_calling(struct pairing *pairing, const struct boot_line *line);
void pairing_take_returned(struct pairing *pairing, const struct boot_line *line);
/* Gives the step the argument "ret", if its closing line has a result. */
void pairing_keep_result(struct boot *boot, uint32_t step, const struct message *message);
void pairing_estimate_printing(struct pairing *pairing);

#endif
