/* ubt-pprof: a stream to a profile for pprof and speedscope. */
#include "common/base/units.h"
#include "common/tool/profile_options.h"
#include "common/tool/tool.h"
#include "formats/pprof/write/write.h"

static const struct option_spec OPTIONS[] = {
    PROFILE_OPTIONS,
    {0},
};

static const struct tool_spec SPEC = {
    .name = "ubt-pprof",
    .summary = "Write a profile for pprof: each distinct stack with its calls and its self time,\n"
               "or its samples and their weight.",
    .example = "ubt-read trace.bin | ubt-symbolize -m System.map | ubt-pprof -o boot.pb",
    .options = OPTIONS,
    .product = PRODUCT_BINARY,
};

int main(int argc, char *argv[])
{
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct profile profile = {.options = {.by_line = true, .by_caller = true}};

    for (const struct given_option *option; (option = tool_next_option(tool));)
        profile_take_option(&profile.options, option);
    tool_read(tool, &profile.trace, &PROFILE_HANDLERS, &profile);
    tool_suggest_symbolize(&profile.trace);
    pprof_write(tool->out, profile_choose(&profile, CHOOSE_ANY), &profile);
    if (output_offset(tool->out) > PPROF_SIZE_MAX)
        diag_warn("the profile has %s bytes, and the format allows less than 2 GiB; "
                  "limit the depth with ubt-filter -D",
                  format_count(output_offset(tool->out)).text);
    profile_free(&profile);
    return tool_finish(tool, STATUS_DONE);
}
