/* systemd's messages. */
#include "formats/boot/message_parse.h"

/* "a.service - Description", "a.service" or, before systemd 250, "Description". */
static enum message_kind name_unit(struct parse *parse, struct span unit, enum message_kind kind)
{
    const struct span id = before(unit, " - ");

    parse->message.name = range_of(parse, contains(id, ".") && !contains(id, " ") ? id : unit);
    return unit.length > 0 ? kind : MESSAGE_OTHER;
}

enum message_kind parse_systemd_message(struct parse *parse)
{
    static const char *const beginnings[] = {"Starting ", "Mounting ", "Activating swap "};
    static const char *const ends[] = {
        "Started ",
        "Finished ",
        "Mounted ",
        "Activated swap ",
        "Listening on ",
        "Failed to listen on ",
        "Skipped ",
        "Failed to start ",
        "Failed to mount ",
        "Timed out starting ",
        "Timed out mounting ",
        "Failed to activate swap ",
        "Dependency failed for ",
        "Stopped ",
    };
    struct span text = parse->rest;

    span_take_prefix(&text, "systemd[1]: ");
    if (span_starts_with(text, "Startup finished in "))
        return MESSAGE_STARTUP_FINISHED;
    parse->message.number = span_starts_with(text, "Started ");
    for (size_t i = 0; i < COUNT_OF(beginnings); i++)
        if (span_ends_with(text, "...") && span_take_prefix(&text, beginnings[i]))
            return name_unit(parse, (struct span){text.data, text.length - 3}, MESSAGE_UNIT_BEGINS);
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (span_ends_with(text, ".") && span_take_prefix(&text, ends[i]))
            return name_unit(parse, (struct span){text.data, text.length - 1}, MESSAGE_UNIT_ENDS);
    if (span_take_prefix(&text, "Condition check resulted in "))
        return name_unit(parse, before(text, " being skipped"), MESSAGE_UNIT_ENDS);
    if (contains(text, " was skipped because"))
        return name_unit(parse, before(text, " was skipped because"), MESSAGE_UNIT_ENDS);
    return MESSAGE_OTHER;
}
