#include "common/tool/live_options.h"

const struct live_options LIVE_DEFAULTS = {UINT64_MAX, .stall_limit = UINT64_C(10000000000)};

bool live_take_option(struct live_options *options, const struct given_option *option)
{
    if (option->spec->key == OPTION_DURATION)
        options->duration = option_duration(option);
    else if (option->spec->key == OPTION_STALL_LIMIT)
        options->stall_limit = option_duration(option);
    else
        return false;
    if (options->duration == 0)
        option_refuse(option, "a duration of more than 0");
    return true;
}
