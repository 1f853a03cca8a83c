/* The syntax of tracefs's `format` and `header_page` files. Every span points into the text. */
#ifndef UBT_LINUX_TRACEPOINT_FORMAT_TEXT_H
#define UBT_LINUX_TRACEPOINT_FORMAT_TEXT_H

#include "common/base/names.h"

enum field_place {
    PLACE_FIXED,
    PLACE_DATA_LOC, /* the field holds a length, and an offset from the start of the event */
    PLACE_REL_LOC,  /* the same, with the offset from the end of the field */
};

/* "field:char comm[16]; offset:8; size:16; signed:1;" */
struct declaration {
    struct span type; /* "char" */
    struct span name;
    enum field_place place;
    uint32_t offset;
    uint32_t size;
    bool is_array; /* the name has brackets after it */
    bool is_signed;
};

/* What follows `key` ("ID:") on the first line that starts with it; empty if none does. */
struct span format_text_line(struct span text, const char *key);
/* Takes lines off `text`, up to and including the next field. False if there is none. */
bool format_text_take_field(struct span *text, struct declaration *field);

/* These take what follows "print fmt:". */

/* Adds the names of the fields that it prints as they are, with %x or %p. */
void print_format_hex_fields(struct span print, struct names *fields);
/* The same, for those that it prints as a symbol, with %ps or %pS. */
void print_format_symbol_fields(struct span print, struct names *fields);
/* The bits of sched_switch's prev_state that are all clear for a task that can still run. */
uint64_t print_format_sleep_mask(struct span print);
/* The bits of prev_state that it prints as X, Z or x, the states of a task that has exited. */
uint64_t print_format_exit_mask(struct span print);

#endif
