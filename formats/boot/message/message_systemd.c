/* The messages of systemd and of systemd-analyze. */
#include "formats/boot/message/message_parse.h"
#include "formats/boot/message/totals.h"
#include "formats/boot/message/unit_message.h"

/* In an initrd, systemd finishes a start-up of its own, and says "0 (initrd)". */
static enum message_kind parse_finish(struct span text)
{
    struct systemd_totals totals;

    return systemd_totals_parse(text, &totals) && totals.initrd == 0 ? MESSAGE_IN_INITRD
                                                                     : MESSAGE_STARTUP_FINISHED;
}

enum message_kind parse_systemd_message(struct parse *parse)
{
    struct span text = parse->rest;
    struct unit_message message;

    span_take_prefix(&text, "systemd[1]: ");
    parse->message.name = range_of(parse, text);
    if (span_starts_with(text, "Startup finished in "))
        return parse_finish(text);
    if (unit_message_parse(text, &message))
        return message.event == UNIT_BEGINS ? MESSAGE_UNIT_BEGINS : MESSAGE_UNIT_ENDS;
    if (span_is(text, "Running in initrd.") || span_is(text, "Running in initial RAM disk."))
        return MESSAGE_IN_INITRD;
    if (span_is(text, "Switching root."))
        return MESSAGE_SWITCH_ROOT;
    if (span_starts_with(text, "systemd ") && contains(text, " running in system mode"))
        return MESSAGE_SYSTEMD_RUNS;
    return MESSAGE_OTHER;
}

enum message_kind parse_systemd_output(struct parse *parse)
{
    struct span text = parse->whole;
    struct unit_message message;
    struct systemd_totals totals;

    if (unit_message_take_status(&text, &message)) {
        parse->message.name = range_of(parse, parse->whole);
        return MESSAGE_UNIT_STATUS;
    }
    /* A user's manager has one figure, or only "(userspace)". */
    if (span_starts_with(parse->whole, "Startup finished in ") &&
        systemd_totals_parse(parse->whole, &totals) && totals.kernel != NO_TIME)
        return parse_finish(parse->whole);
    return MESSAGE_OTHER;
}
