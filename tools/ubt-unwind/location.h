/*
 * The places in code that stacks pass through, each with the rule that leads to its caller. A rule
 * is worked out once. Set `search`, `trace` and `programs.files` in a zeroed struct.
 */
#ifndef UBT_UNWIND_LOCATION_H
#define UBT_UNWIND_LOCATION_H

#include "formats/binary/go/frames.h"
#include "formats/binary/symbols/modules.h"
#include "tools/ubt-unwind/outcome.h"
#include "tools/ubt-unwind/program.h"

enum {
    RECENT_LOCATION_BITS = 13
};

struct column_rule {
    struct cfi_rule rule;
    uint8_t column;
};

/*
 * The rule of most frames, cut down to the stack pointer, the frame pointer and the return address.
 * The last two are saved so many bytes below the CFA.
 */
struct short_rule {
    uint32_t cfa_offset;
    uint16_t return_depth; /* 0 if the rule is not of this kind */
    uint8_t fp_depth;      /* 0 if the frame pointer is unchanged */
    bool is_from_fp;       /* the CFA counts from the frame pointer, not the stack pointer */
};

/* A frame record holds a return address and the caller's frame pointer. */
enum frame_pointer_use {
    POINTER_UNKNOWN,   /* the register may hold anything */
    POINTER_UNCHANGED, /* it is still the caller's */
    POINTER_AT_RECORD, /* it points at this function's record */
    POINTER_EITHER, /* one of those two: interrupted Go code may be making or leaving its frame */
};

struct location {
    uint32_t module; /* of the input, or NONE */
    uint32_t frame;  /* of the output, for the caller to set; NONE at first */
    struct short_rule short_rule;
    uint64_t offset;  /* as the module counts */
    uint64_t address; /* in the addressing of the file's symbols; 0 without a file */
    bool is_return;
    bool is_plausible; /* false for a return address that is known not to follow a call */
    bool is_unchecked; /* the code before it is yet to be read; see location_follows_call() */
    bool is_stub;      /* in the PLT */
    bool is_in_vdso;
    uint8_t go_kind;       /* enum go_frame_kind */
    uint8_t frame_pointer; /* enum frame_pointer_use */
    uint64_t function;     /* its start, in Go code and by the unwind tables on AArch64; else 0 */
    uint64_t callee; /* once checked: of the call before a return address, if direct; else 0 */

    /* The rest is set only with UNWIND_CONTINUES. */
    enum unwind_outcome outcome;
    struct cfi_rule cfa;
    const struct column_rule *rules; /* of the columns that change */
    uint8_t rule_count;
    uint8_t return_column;
    bool is_signal_frame;
    /* If not 0, all that the rules do is to load registers from so many bytes below the CFA. */
    uint32_t saved_size;
};

struct module_locations {
    bool is_sought;
    struct found found;
    struct program *program; /* or NULL */
    struct map places[2];    /* by whether they are return addresses, and by offset */
};

/* A cached location, by its address in one version of a thread's mappings. */
struct recent_location {
    uint64_t pc;
    uint64_t context; /* the version, and whether it is a return address; 0 in a free place */
    struct location *location;
    struct short_rule rule;
};

struct locations {
    struct search *search;
    const struct trace *trace;
    struct programs programs;
    ARRAY(struct module_locations) modules; /* by the input's id plus one */
    ARRAY(struct location *) list;
    struct map go_calls; /* for go_call_between(): offsets in functions, or 0 for none */
    struct pool pool;
    struct recent_location recent[1 << RECENT_LOCATION_BITS]; /* for the caller to fill */
};

/* It stays until the part ends. For NONE, the offset is an address in no mapping. */
struct location *locations_find(struct locations *locations, uint32_t machine, uint32_t module,
                                uint64_t offset, bool is_return);
/*
 * Reading the code takes longer than all the rest, so it is put off for a return address that has a
 * short rule and lies inside a function, where no pointer to a function can lead.
 */
bool location_follows_call(struct locations *locations, struct location *location);
/* Whether an interrupted function returns to `caller`, which AArch64's link register holds. */
bool location_returns_to(const struct location *leaf, const struct location *caller);
void locations_end_part(struct locations *locations);
void locations_free(struct locations *locations);

#endif
