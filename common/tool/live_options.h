/* The options that every source which records takes. */
#ifndef UBT_TOOL_LIVE_OPTIONS_H
#define UBT_TOOL_LIVE_OPTIONS_H

#include "common/tool/options.h"

enum {
    OPTION_DURATION = OPTION_LONG_ONLY + 700,
    OPTION_STALL_LIMIT,
};

/* Rows for a tool's table of options. */
/* clang-format off */
#define LIVE_OPTIONS \
    {OPTION_DURATION, "duration", "DURATION", "stop after this long"}, \
    {OPTION_STALL_LIMIT, "stall-limit", "DURATION", \
     "give up if the reader stalls this long (default: 10s; 0: never)"}
/* clang-format on */

/* In nanoseconds. */
struct live_options {
    uint64_t duration;    /* UINT64_MAX for no limit */
    uint64_t stall_limit; /* 0 for none */
};

extern const struct live_options LIVE_DEFAULTS;

/* False if the option is not one of these. */
bool live_take_option(struct live_options *options, const struct given_option *option);

#endif
