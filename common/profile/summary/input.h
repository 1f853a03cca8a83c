/* Reads a stream for a summary: a profile, and what a profile does not keep. */
#ifndef UBT_PROFILE_SUMMARY_INPUT_H
#define UBT_PROFILE_SUMMARY_INPUT_H

#include "common/profile/boot_facts.h"
#include "common/profile/profile.h"

/* The arguments of a node's longest call that has any. Those that it lacks are empty. */
struct call_details {
    uint64_t duration;
    struct span command_line;
    struct span ran;
    struct span interrupt;
    struct span uncertain;
    struct span failure; /* of the longest call that says why it failed */
};

/* A zeroed struct has read nothing. */
struct summary_input {
    struct profile profile; /* first, for its handlers */
    struct boot_facts boot;
    ARRAY(struct call_details) details; /* by node of the tree of calls; may be short */
    struct names texts;
    uint64_t span; /* from the start of each part to its end, added up */
    bool has_main_call;
    bool has_units;
    bool has_ordering; /* of those */
};

/* Their context is a struct summary_input. */
extern const struct stream_handlers SUMMARY_HANDLERS;

static inline struct call_details summary_details(const struct summary_input *input, uint32_t node)
{
    return node < input->details.count ? input->details.items[node] : (struct call_details){0};
}

void summary_input_free(struct summary_input *input);

#endif
