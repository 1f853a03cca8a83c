/*
 * The data of one boot, which passes through these stages:
 *   line/      takes the wrapping and the prefix off each line;
 *   message/   classifies it;
 *   log.c      collects the lines of one boot; bootstage/ and extras/ take the tables among them;
 *   clocks.c   gives the lines times;
 *   steps/     pairs them into initcalls, probes and units;
 *   phases/    puts the steps on one clock and in one tree;
 *   write.c    writes the tree.
 */
#ifndef UBT_BOOT_BOOT_H
#define UBT_BOOT_BOOT_H

#include "formats/boot/bootstage/bootstage.h"
#include "formats/boot/message/message.h"
#include "formats/boot/message/totals.h"
#include "formats/reader.h"

/* What follows a longer pause, in a log without an end, may be no part of the boot. */
static const int64_t PAUSE_MAX = 60 * ONE_SECOND;

struct boot_line {
    struct prefix prefix;
    struct message message;
    size_t text_start; /* in the boot's `text` */
    uint32_t text_length;
    bool is_replayed;        /* printed by dmesg, long after it was logged */
    bool has_estimate;       /* its stamp is an estimated lower bound */
    bool follows_late_lines; /* which were not kept, so the time before it was no silence */
};

enum step_kind {
    STEP_PHASE, /* a phase of the boot, or a U-Boot stage */
    STEP_INITCALL,
    STEP_MODULE,
    STEP_ASYNC,
    STEP_PROBE,
    STEP_UNIT,
    STEP_CALLBACK, /* of a device, in a suspend or a resume */
    STEP_MILESTONES,
    STEP_LINE, /* a step of a loader, of Android's init, or of --step */
    STEP_SILENCE,
};

/* A call. Links are indexes of steps, or NONE. A step with an empty name is not written. */
struct boot_step {
    struct span name;
    struct span arguments; /* see arguments.h */
    int64_t start, end;    /* on the kernel's clock, until phases.c has moved them */
    uint32_t tid;
    uint32_t parent, first_child, next_sibling;
    uint8_t kind;
    uint8_t repair; /* of its exit */
    uint8_t bound;  /* enum bound_cause */
    uint8_t height; /* of a probe: how many levels of probes are within it */
    bool failed;
    bool is_divisible; /* a phase that may be given silences, and steps of --step */
};

/* The first line that a --mark matched. */
struct milestone {
    struct span name;
    size_t line;
    int64_t time; /* from phases.c; NO_TIME if the line has none */
};

/* What clocks.c finds. Host times count from the first line's. */
struct boot_clocks {
    bool has_times;                /* some line has a time, by any clock */
    bool has_stamps;               /* the lines have printk times */
    bool stamps_are_journal_times; /* the kernel's lines have the time when journald read them */
    bool has_host;                 /* most lines have the host's stamp */
    bool host_is_coarse;           /* too coarse to align the kernel's clock with the host's */
    bool host_runs_slow;           /* host time is a sum of deltas that were each rounded down */
    bool has_wrong_rate;
    bool is_joined;     /* `kernel_zero` is good to a few milliseconds */
    bool is_relative;   /* the stamps count from the first line */
    bool has_estimates; /* some lines of the kernel or systemd lack a stamp */
    bool lost_deltas;
    bool has_clock_steps;    /* steps of the wall clock were taken out of a journal's stamps */
    int64_t stamp_precision; /* a second for a journal in its default form, and else 0 */
    int64_t kernel_zero;     /* on the host's clock, or NO_TIME */
};

/* What steps.c finds. Times are on the kernel's clock, or NO_TIME. */
struct kernel_times {
    const struct boot_line *first_line; /* of the kernel or systemd, or NULL */
    bool has_start, has_initcalls;
    struct span release;
    int64_t init;                 /* when init was run */
    int64_t last;                 /* the last kernel line before systemd's first */
    int64_t finished;             /* systemd's "Startup finished" */
    struct systemd_totals totals; /* what that line says, even if it has no time */
    int64_t switch_root;          /* when systemd left the initrd */
    int64_t last_status;          /* systemd was still starting units then */
    bool has_initrd;              /* in which systemd ran */
    int64_t printing_measured, printing_estimated;
};

struct boot {
    struct findings findings; /* of this boot; the writer takes them with its part */
    struct bootstage bootstage;
    ARRAY(struct boot_line) lines;
    struct output text;
    ARRAY(struct milestone) milestones;

    struct boot_clocks clocks;
    struct kernel_times kernel;
    ARRAY(struct boot_step) steps;
    struct pool names;
    struct output scratch; /* where a name or a list of arguments is put together */

    /* Set by phases.c: the root of the main tree, and each clock's zero or NO_TIME. */
    uint32_t root;
    bool lacks_handoff;
    int64_t kernel_zero, host_zero, uboot_end;
    /* `host_zero` for lines from the kernel's first on; it differs if the hand-off is unknown */
    int64_t later_host_zero;
};

/* Children are added in order of time. */
struct child_list {
    uint32_t parent, last;
};

static inline struct boot_step *step_at(const struct boot *boot, uint32_t index)
{
    return &boot->steps.items[index];
}

static inline struct span boot_line_text(const struct boot *boot, const struct boot_line *line)
{
    if (line->text_length == 0)
        return span_of("");
    return span_of_bytes(boot->text.buffer + line->text_start, line->text_length);
}

static inline bool is_kernel_line(const struct boot_line *line)
{
    return line->prefix.source == SOURCE_KERNEL || line->message.kind >= MESSAGE_FIRST_CPU;
}

static inline bool is_systemd_line(const struct boot_line *line)
{
    return line->prefix.source == SOURCE_SYSTEMD ||
           (line->message.kind >= MESSAGE_UNIT_BEGINS &&
            line->message.kind <= MESSAGE_STARTUP_FINISHED);
}

static inline bool is_shell_prompt(const struct boot_line *line)
{
    return line->message.kind == MESSAGE_PROMPT && !line->message.number;
}

static inline bool is_kernel_start(const struct boot_line *line)
{
    return line->message.kind == MESSAGE_FIRST_CPU || line->message.kind == MESSAGE_VERSION;
}

/* Reads a log to its end, and calls boot_write() for each boot. Returns how many it wrote. */
uint64_t boot_read_log(struct boot *boot, struct input *in, struct writer *writer,
                       const struct read_options *options);
void boot_resolve_clocks(struct boot *boot);
/* For boot_resolve_clocks(). */
void boot_resolve_journal_clock(struct boot *boot);
/* Marks the steps that span a step of the wall clock as lower bounds, once the phases are built. */
void boot_bound_at_clock_steps(struct boot *boot);
void boot_find_steps(struct boot *boot);
void boot_build_phases(struct boot *boot, const struct read_options *options);
/* For boot_build_phases(), once the clocks' zeros are set. */
void boot_time_milestones(struct boot *boot);
void boot_add_milestones(struct boot *boot, struct child_list *phases);
/*
 * Resolves the clocks, finds the steps, builds the phases and writes a part. Returns false, with
 * nothing written, if the boot has no calls.
 */
bool boot_write(struct boot *boot, struct writer *writer, const struct read_options *options);
/* Writes a part of steps that are complete, with `root` as its main call. */
void boot_write_steps(struct boot *boot, struct writer *writer);

/* A step with no parent. `name` must last as long as the boot. */
uint32_t boot_add_step(struct boot *boot, enum step_kind kind, struct span name, int64_t start,
                       int64_t end);
/* Links a child in after `previous`, or first if that is NONE. */
void boot_insert_child(struct boot *boot, uint32_t parent, uint32_t previous, uint32_t child);
void boot_add_child(struct boot *boot, struct child_list *children, uint32_t child);
/* Adds `shift` to the times of the steps from `first` to before `end`. */
void boot_move_steps(struct boot *boot, uint32_t first, uint32_t end, int64_t shift);
/* Marks a step and its ancestors as lower bounds. */
void boot_set_bound(struct boot *boot, uint32_t index, enum bound_cause cause);
/* These two add an argument after those that the step has. */
void boot_add_number(struct boot *boot, uint32_t index, const char *name, int64_t number);
void boot_add_text(struct boot *boot, uint32_t index, const char *name, struct span text);
/* Concatenates the three texts. The result lasts as long as the boot. */
struct span boot_join_name(struct boot *boot, struct span first, const char *middle,
                           struct span last);
/* A line's time on the boot's one clock, or NO_TIME. */
int64_t boot_line_time(const struct boot *boot, const struct boot_line *line);
/* Resets the struct for the next boot, and keeps its memory. */
void boot_clear(struct boot *boot);
void boot_free(struct boot *boot);

#endif
