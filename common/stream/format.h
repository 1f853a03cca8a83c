/* The numbers and the vocabulary of the stream. ubt-stream(5) is the reference. */
#ifndef UBT_STREAM_FORMAT_H
#define UBT_STREAM_FORMAT_H

#include "common/base/span.h"

#define STREAM_MAGIC "\x89UBT\r\n\x1a\n"

/* Times stay below 2^63, so that any two have a signed difference. */
#define TIME_MAX UINT64_C(0x7fffffffffffffff)

enum {
    STREAM_MAGIC_SIZE = 8,
    STREAM_HEADER_SIZE = 12,
    STREAM_MAJOR = 1,
    STREAM_MINOR = 2,
    RECORD_HEADER_SIZE = 4,
    RECORD_SIZE_MAX = 0xffffff,
    DEPTH_MAX = 65536,
    STACKS_MAX = 1 << 22, /* defined since the last reset */
    BUILD_ID_SIZE = 20,   /* the most that the kernel and perf keep of one */
};

enum record_type {
    RECORD_END = 1,
    RECORD_FACT,
    RECORD_FINDING,
    RECORD_MODULE,
    RECORD_FRAME,
    RECORD_NAME,
    RECORD_SYMBOL,
    RECORD_SITE,
    RECORD_THREAD,
    RECORD_RENAME,
    RECORD_STACK,
    RECORD_STACK_RESET,
    RECORD_EVENT_TYPE,
    RECORD_COUNT,
    RECORD_START,
    RECORD_GAP,
    RECORD_CALLS,
    RECORD_EVENTS,
    RECORD_INODE,
    RECORD_LINE,
    RECORD_MAPPINGS,
    RECORD_STACK_COPY,
    RECORD_OUTCOMES,
    RECORD_CONTEXTS,
    RECORD_OMITTED,
    RECORD_STOP,
    RECORD_LATER,           /* and above: a type of a later version */
    RECORD_RESERVED = 0x89, /* the first byte of a header */
};

enum end_status {
    END_DONE,
    END_FAILED,
};

enum module_kind {
    MODULE_IMAGE,         /* firmware; addresses are offsets from `base`, rounded to `granule` */
    MODULE_FILE,          /* a program or library; addresses are offsets in the file */
    MODULE_KERNEL,        /* addresses are absolute; `anchor` was at `base`, if that is not 0 */
    MODULE_KERNEL_MODULE, /* addresses are absolute; it was loaded at `base` */
    MODULE_ANONYMOUS,     /* memory without a file, in process `base`; addresses are absolute */
};

/* The path of every MODULE_KERNEL, as perf has it. */
#define KERNEL_PATH "[kernel.kallsyms]"

struct module {
    uint32_t kind; /* enum module_kind, or one from a later version */
    uint64_t base;
    uint64_t granule;
    struct span path;
    struct span build_id;
    struct span anchor;
    uint64_t size; /* of the kernel's mapping, from `base`; 0 if unknown */
    /* Of the file that was mapped; all 0 if unknown. They follow in a record of their own. */
    uint64_t device; /* major << 32 | minor */
    uint64_t inode;
    uint64_t generation; /* of the inode */
    uint64_t version;    /* of the contents, from their time and size; or VERSION_OVERWRITTEN */
};

enum {
    VERSION_OVERWRITTEN = 1 /* the mapped contents were gone before the source saw them */
};

/* This fact says that the source knew all mappings, so a frame without a module is unmapped. */
#define FACT_MAPPINGS "mappings"
/* The key of the fact that times are those of CLOCK_MONOTONIC on the recorded machine. */
#define FACT_MONOTONIC "monotonic_times"
/* The key of a fact that gives the path of a recorded process's jitdump. */
#define FACT_JITDUMP "jitdump"
/* This fact says that inlined calls are frames, with the address of the frame that they are in. */
#define FACT_INLINED "inlined_calls"

enum frame_kind {
    FRAME_FUNCTION,    /* the entry point of a function that was called */
    FRAME_RETURN,      /* a return address */
    FRAME_INSTRUCTION, /* an interrupted instruction */
    FRAME_LEFT,        /* the entry point of a function that was only seen to return */
};

/* What a stage that names frames knows of one. */
struct frame_name {
    uint64_t address; /* in the symbol table's address space */
    uint64_t offset;  /* of that address in its symbol */
    struct span text; /* empty if no symbol was found */
};

enum call_kind {
    CALL_EXIT,
    CALL_ENTER,
    CALL_ORPHAN, /* an exit whose entry is not in the trace */
};

/* Why an entry or exit that the capture lacked was made up. */
enum call_repair {
    REPAIR_NONE,
    REPAIR_LOST, /* it should have been recorded, and was not */
    REPAIR_OPEN, /* the trace ended first */
};

/* Why a duration is only a lower bound; see also bounds.h. A stream stores these numbers. */
enum bound_cause {
    BOUND_NONE,
    BOUND_OPEN,          /* the trace ends before the call does */
    BOUND_NO_ENTRY,      /* the call began before the trace did */
    BOUND_LOST,          /* the record or line that began or ended it is missing */
    BOUND_DEPTH_LIMIT,   /* U-Boot's log stops inside a call at the depth limit */
    BOUND_LOG_FULL,      /* U-Boot's log stops elsewhere, and may have filled up */
    BOUND_NO_EXIT,       /* an old U-Boot logs no exit for a call at the depth limit */
    BOUND_HIDDEN_CALLS,  /* a function list counts calls that the log lacks */
    BOUND_THROTTLED,     /* the kernel left out samples */
    BOUND_OLDER_STREAM,  /* a stream of version 1.1 or before does not say why the call is open */
    BOUND_HANDOFF,       /* a boot's time between its loader and the kernel is unknown */
    BOUND_TIMER_RESTART, /* U-Boot's timer started again */
    BOUND_LOG_CUT,       /* a boot's log ends within the call */
    BOUND_UNSTAMPED,     /* a boot's stamps are missing, or too coarse */
    BOUND_NO_DURATION,   /* function_graph's text has neither the length nor both times */
    BOUND_NO_FINISH,     /* `systemctl show` lacks the time at which the boot finished */
    BOUND_NO_END,        /* a log does not show the end of its boot */
    BOUND_NO_START,      /* a log does not show when the firmware or loader began */
    BOUND_QUIET,         /* no line shows where the call began or ended; its caller has the time */
    BOUND_CAUSE_COUNT,
    BOUND_CAUSE_MAX = UINT8_MAX, /* causes from the count up are reserved for later versions */
};

/* The flags of a site, of an outcome, and of an omitted call. */
enum {
    SITE_MAIN = 1,
    OUTCOME_FAILED = 1,
    OMITTED_OUTERMOST = 2,
    OMITTED_SAMPLES = 4,
    OMITTED_MAIN = 8,
};

struct call {
    uint64_t time;
    uint64_t duration; /* of an exit; for readers only */
    uint32_t site;
    uint16_t level; /* how many frames are beneath; for readers only */
    uint8_t kind;
    uint8_t repair;
    /* The outcome, which only an exit has. */
    uint8_t bound; /* enum bound_cause */
    bool failed;
    /* or NULL; see arguments.h. When read, valid until the block ends */
    const struct span *arguments;
};

static inline bool call_has_outcome(const struct call *call)
{
    return (call->bound | call->failed) != 0 || call->arguments;
}

/*
 * A call that is not in the stream but still makes figures lower bounds: a filter dropped it, or
 * the log ended.
 */
struct omitted_call {
    uint64_t time;   /* when it began, or its earliest possible start */
    uint32_t thread; /* these two may be NONE */
    uint32_t site;
    uint8_t bound;
    bool failed;
    bool is_outermost; /* its time would be part of the total */
    bool of_samples;   /* what is missing is samples, of any stack */
    bool was_main;     /* it was the main call, and its thread's outermost calls take its place */
};

static inline struct omitted_call omitted_samples(uint64_t time)
{
    return (struct omitted_call){time, NONE, NONE, BOUND_THROTTLED, .of_samples = true};
}

/*
 * The calls that are open where a thread's log ends. If one is a call of the function `name`, the
 * log was stopped on purpose, and the open calls are not lower bounds.
 */
struct log_stop {
    uint32_t thread;
    struct span name;
    const uint32_t *functions; /* frames */
    size_t count;
};

/* U-Boot's handler of the command `trace`. */
#define UBOOT_STOP_FUNCTION "do_trace"

/* Consecutive calls of one thread on one CPU. */
struct call_run {
    uint32_t thread;
    uint32_t cpu;
    struct call *calls;
    size_t count;
};

enum field_kind {
    FIELD_UNSIGNED,
    FIELD_SIGNED,
    FIELD_HEX,
    FIELD_REAL,  /* the bits of an IEEE 754 double */
    FIELD_FRAME, /* a frame's id */
    FIELD_TEXT,
    FIELD_BYTES,
};

struct field {
    struct span name;
    uint32_t kind;
};

enum event_class {
    EVENT_PLAIN,
    EVENT_SAMPLE,  /* has a weight, in `unit` */
    EVENT_COUNTER, /* its first field is the counter's new value, in `unit` */
};

struct event_type {
    uint32_t class;
    struct span name;
    struct span unit;
    const struct field *fields;
    size_t field_count;
};

/* A field's value: a number (two's complement if signed), or `number` bytes at `data`. */
struct value {
    uint64_t number;
    const char *data;
};

static inline struct value value_of_span(struct span bytes)
{
    return (struct value){bytes.length, bytes.data};
}

static inline struct span value_span(struct value value)
{
    return (struct span){value.data, (size_t)value.number};
}

/* Code in a thread's address space. */
struct code_mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset; /* the address in the module that corresponds to `start` */
    uint32_t module;
};

/* The flags of a stack copy's record. */
enum {
    COPY_BIG_ENDIAN = 1,
    COPY_FULL = 2,
};

/* The name of the root that ubt-unwind gives a stack that ends early. */
#define INCOMPLETE_STACK "[incomplete stack]"
/* The name of a frame that stands for some that are missing further in. */
#define MISSING_FRAMES "[missing frames]"

/* A thread's registers in user code and the top of its stack there, for ubt-unwind. */
struct stack_copy {
    uint32_t machine; /* as in an ELF header; 0 if unknown */
    bool big_endian;
    bool is_full; /* the recorder had no room for more */
    uint64_t pc;
    uint64_t known;         /* a bit for each of the registers that has a value */
    uint64_t registers[64]; /* by DWARF number; only those that are known are set */
    struct span bytes;      /* from the stack pointer up */
};

/* What the CPU was doing when an event happened. */
enum event_context {
    CONTEXT_UNKNOWN,
    CONTEXT_TASK,
    CONTEXT_SOFTIRQ,
    CONTEXT_HARDIRQ, /* or an NMI */
};

struct event {
    uint64_t time;
    uint64_t weight; /* of a sample */
    uint32_t type;
    uint32_t thread; /* these three may be NONE */
    uint32_t cpu;
    uint32_t stack;
    bool repaired;
    uint8_t context;               /* enum event_context */
    const struct value *values;    /* one for each field of the type */
    const struct stack_copy *copy; /* or NULL; when read, valid until the record after the block */
};

/* Why events are missing. */
enum gap_cause {
    GAP_LOST, /* the recorder lost them, or the file is damaged */
    /* the CPU's buffer starts later or ends sooner, as after a ring has wrapped */
    GAP_NOT_RECORDED,
    GAP_FILTERED, /* a filter dropped them, by CPU, task or stack */
    GAP_CLIPPED,  /* a filter dropped them, by time */
};

enum gap_edge {
    GAP_WHOLE,  /* the gap lies between the events on either side of its record */
    GAP_BEGINS, /* it lasts until a GAP_ENDS of the same CPU, or to the end of the part */
    GAP_ENDS,
};

/* A stretch of a part's events in which a CPU was not observed. Nothing is measured across it. */
struct gap {
    uint32_t cpu;   /* NONE for all */
    uint32_t cause; /* enum gap_cause, or one from a later version */
    uint32_t edge;
    bool of_one_task; /* only a wake-up of `tid` is missing; the edge is GAP_WHOLE */
    uint32_t tid;
    bool lacks_own_events; /* with `of_one_task`: events of that thread are missing instead */
};

enum severity {
    SEVERITY_NOTE,   /* normal in a capture; shown only with -v */
    SEVERITY_NOTICE, /* worth a warning, but no number is wrong */
    SEVERITY_DAMAGE, /* numbers are wrong or missing */
    SEVERITY_EMPTY,  /* there is no data, and the user has been told */
};

struct finding {
    uint32_t severity;
    uint64_t count;
    struct span key;     /* for scripts: "clock_steps" */
    struct span what;    /* what was counted: "times the clock stepped back" */
    struct span where;   /* the first instance: "at offset 19928" */
    struct span meaning; /* the effect on the numbers, and the remedy */
};

#endif
