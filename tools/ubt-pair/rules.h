/* Which events start and end calls, and which of their fields identify and name a call. */
#ifndef UBT_PAIR_RULES_H
#define UBT_PAIR_RULES_H

#include "common/schedule/schedule_events.h"

/* A pair of events. Those of --pair are numbered from PAIR_CUSTOM, in the order given. */
enum pair_kind {
    PAIR_INITCALL,
    PAIR_RAW_SYSCALL,
    PAIR_SYSCALL,
    PAIR_IRQ,
    PAIR_SOFTIRQ,
    PAIR_WORK,
    PAIR_POWER_PHASE,
    PAIR_POWER_CALLBACK,
    PAIR_MARKER,
    PAIR_CUSTOM,
};

struct custom_pair {
    struct span start, end;
    const char *field; /* or NULL */
    bool saw_start, saw_end;
};

struct custom_pairs {
    ARRAY(struct custom_pair) list;
};

/* The fields are indexes, or NONE. */
struct pair_edge {
    uint32_t pair;     /* NONE if the event is no such edge */
    uint32_t key;      /* the field that is equal in the start and the end */
    uint32_t name;     /* the field that names the call */
    struct span start; /* the start event's name, without its system */
};

enum thread_exit {
    EXIT_NONE,
    EXIT_SYSCALL, /* the start of exit or exit_group */
    EXIT_DONE,
};

enum power_role {
    POWER_NONE,
    POWER_PHASE,
    POWER_CALLBACK_START,
    POWER_CALLBACK_END,
};

/* What the events of one type mean. */
struct pair_type {
    struct pair_edge start, end;
    uint32_t marker; /* the field that may hold an atrace marker, or NONE */
    uint32_t module; /* the field that names a module being loaded, or NONE */
    uint32_t result; /* the field with a system call's return value, or NONE */
    struct schedule_type schedule;
    enum thread_exit exit;
    enum power_role power;
    bool end_names_call; /* the end event can name the call without its start */
    bool is_switch;
    bool is_kept; /* kept even when it is paired, since ubt-sched needs it */
};

/* Takes START,END[,FIELD], which must outlive the list. False if it is not of that form. */
bool custom_pairs_add(struct custom_pairs *pairs, const char *text);
void custom_pairs_warn_unmatched(const struct custom_pairs *pairs);

/* Fails if a type that starts a custom pair lacks its field. */
struct pair_type pair_type_of(const struct event_type *type, struct custom_pairs *pairs,
                              bool uses_defaults);
/* "read", of syscalls:sys_enter_read or syscalls:sys_exit_read. */
struct span syscall_of_type(const struct event_type *type);
/* NONE unless the field is text. */
uint32_t pair_text_field(const struct event_type *type, const char *name);
/* Without its system: "sched_switch". */
struct span short_event_name(const struct event_type *type);

/* Whether the event shows that its thread is exiting. */
enum thread_exit thread_exit_of(const struct pair_type *type, const struct event *event);
/* Whether an end without a start stands for a call that it can name. */
bool end_stands_for_call(const struct pair_type *meaning, const struct event_type *type,
                         const struct event *event);
/* Whether that is the number of exit or exit_group in some ABI. */
bool syscall_number_may_exit(uint64_t number);

static inline bool pair_is_interrupt(uint32_t pair)
{
    return pair == PAIR_IRQ || pair == PAIR_SOFTIRQ;
}

static inline bool pair_is_syscall(uint32_t pair)
{
    return pair == PAIR_RAW_SYSCALL || pair == PAIR_SYSCALL;
}

#endif
