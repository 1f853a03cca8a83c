#include "common/tool/profile_options.h"

bool profile_take_option(struct profile_options *options, const struct given_option *option)
{
    const int key = option->spec->key;

    if (key == OPTION_EVENT)
        options->event = option->value;
    options->no_thread_root |= key == OPTION_NO_THREAD;
    options->with_pid |= key == OPTION_WITH_PID;
    options->with_tid |= key == OPTION_WITH_TID;
    options->marks_kernel |= key == OPTION_MARK_KERNEL;
    return key >= OPTION_EVENT && key <= OPTION_MARK_KERNEL;
}
