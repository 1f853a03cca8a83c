/* The messages of loaders, and of the programs that capture or print a log. */
#include "formats/boot/message_parse.h"
#include "formats/encoding/text/scan.h"

static const char HEADING[] = "Timer summary in microseconds";

static enum message_kind parse_banner(struct parse *parse)
{
    struct span *rest = &parse->rest;

    parse->message.number = !span_take_prefix(rest, "TPL ") && !span_take_prefix(rest, "VPL ") &&
                            !span_take_prefix(rest, "SPL ");
    return span_starts_with(*rest, "20") ? MESSAGE_BANNER : MESSAGE_OTHER;
}

enum message_kind parse_loader_message(struct parse *parse)
{
    struct span *rest = &parse->rest;

    if (span_take_prefix(rest, "U-Boot "))
        return parse_banner(parse);
    if (span_take_prefix(rest, "Starting kernel")) {
        scan_blanks(rest);
        parse->message.number = rest->length == 0 || rest->data[0] == '.';
        return MESSAGE_STARTING_KERNEL;
    }
    if (span_starts_with(*rest, "Bootstage space exh"))
        return MESSAGE_BOOTSTAGE_FULL;
    if (span_is(*rest, "Terminal ready") || span_is(*rest, "Connected") ||
        span_starts_with(*rest, "Connected to /dev/"))
        return MESSAGE_TERMINAL_READY;
    if (span_starts_with(*rest, "-- Boot ") || span_is(*rest, "-- Reboot --"))
        return MESSAGE_NEXT_BOOT;
    if (contains(*rest, "# dmesg") || contains(*rest, "$ dmesg") || contains(*rest, "sudo dmesg"))
        return MESSAGE_DMESG;
    *rest = span_after(*rest, span_find(*rest, HEADING));
    if (rest->length == 0)
        return MESSAGE_OTHER;
    parse->message.name = range_of(parse, *rest);
    span_take_prefix(rest, HEADING);
    if (span_take_prefix(rest, " ("))
        scan_digits(rest, &parse->message.number);
    return MESSAGE_REPORT;
}
