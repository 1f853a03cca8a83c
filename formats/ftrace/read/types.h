/* What to do with each type of event in a trace.dat, worked out once from its format. */
#ifndef UBT_FTRACE_READ_TYPES_H
#define UBT_FTRACE_READ_TYPES_H

#include "common/stream/writer.h"
#include "formats/linux/tracepoint/event_format.h"

enum dat_role {
    DAT_ROLE_UNKNOWN, /* the file has no format for it */
    DAT_ROLE_EVENT,
    DAT_ROLE_RENAME,
    DAT_ROLE_SWITCH,
    DAT_ROLE_SENDS_TO_CPU,   /* a task is put on a CPU's queue */
    DAT_ROLE_NAMES_LAST_CPU, /* the CPU that a task was on */
    DAT_ROLE_MIGRATE,        /* both */
    DAT_ROLE_FUNCTION,
    DAT_ROLE_REPEATS, /* of a function; it is written as that many such events */
    DAT_ROLE_BPRINT,  /* these two get one more field, with their text */
    DAT_ROLE_BPUTS,
    /* Events of the roles above may be followed by a kernel stack, then a user stack. */
    DAT_ROLE_ENTRY,
    DAT_ROLE_EXIT,
    DAT_ROLE_TIMED_EXIT,
    DAT_ROLE_KERNEL_STACK,
    DAT_ROLE_USER_STACK,
};

enum {
    DAT_ROLE_FIELDS_MAX = 5
};

struct dat_type {
    enum dat_role role;
    uint32_t places[DAT_ROLE_FIELDS_MAX]; /* of the fields that the role uses; see types.c */
    const struct event_format *format;
    ARRAY(struct field) fields;
    ARRAY(uint32_t) frame_places; /* of the fields that become frames */
    uint32_t id;                  /* in the stream; NONE until it is defined */
};

/* `format` may be NULL. */
struct dat_type *dat_type_new(const struct event_format *format);
void dat_type_define(struct dat_type *type, struct writer *writer);
/* Accepts NULL. */
void dat_type_free(struct dat_type *type);

#endif
