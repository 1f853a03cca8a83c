#include "formats/boot/message.h"

#include "formats/encoding/text/scan.h"
#include "formats/linux/kernel_version.h"

static const char HEADING[] = "Timer summary in microseconds";

/* A message that is being parsed. */
struct parse {
    struct span whole;
    struct span rest;
    struct message message;
};

static struct text_range range_of(const struct parse *parse, struct span piece)
{
    return (struct text_range){(uint16_t)(piece.data - parse->whole.data), (uint16_t)piece.length};
}

static bool contains(struct span text, const char *needle)
{
    return span_find(text, needle) < text.length;
}

static struct span before(struct span text, const char *needle)
{
    return (struct span){text.data, span_find(text, needle)};
}

/* "loop_init+0x0/0x1000 [loop]", or an address. Before 2.6.27, "()" follows. */
static bool take_function(struct parse *parse)
{
    struct span *rest = &parse->rest;

    scan_blanks(rest);

    const char *blank = memchr(rest->data, ' ', rest->length);
    struct span name = {rest->data, blank ? (size_t)(blank - rest->data) : rest->length};
    const char *plus = memchr(name.data, '+', name.length);
    uint64_t address;

    *rest = span_after(*rest, name.length);
    if (plus) {
        const size_t length = (size_t)(plus - name.data);

        if (length == 0 || !span_starts_with(span_after(name, length), "+0x"))
            return false;
        name.length = length;
    } else if (!contains(name, "_0x") && !(name.length >= 8 && span_to_hex(name, &address))) {
        return false;
    }
    parse->message.name = range_of(parse, name);
    if (span_take_prefix(rest, " [")) {
        parse->message.module = range_of(parse, span_take_until(rest, ']'));
        span_take_prefix(rest, "()");
    }
    return true;
}

/* "0 after 457 usecs", in which the result may be missing. */
static bool take_duration(struct parse *parse)
{
    struct span *rest = &parse->rest;
    uint64_t result;

    scan_char(rest, '-');
    if (scan_digits(rest, &result))
        scan_char(rest, ' ');
    if (!span_take_prefix(rest, "after ") || !scan_digits(rest, &parse->message.number))
        return false;
    parse->message.is_in_milliseconds = span_starts_with(*rest, " msecs");
    return parse->message.is_in_milliseconds || span_starts_with(*rest, " usecs");
}

static enum message_kind parse_calling(struct parse *parse)
{
    const struct span all = parse->rest;
    uint64_t thread = NONE;

    if (!take_function(parse))
        return contains(all, ", parent: ") ? MESSAGE_SUSPEND : MESSAGE_OTHER;
    if (span_take_prefix(&parse->rest, " @ "))
        thread = scan_digits(&parse->rest, &thread) ? min_u64(thread, NONE) : NONE;
    parse->message.number = thread;
    if (span_starts_with(parse->rest, " for ")) /* a PCI fixup, before Linux 4.17 */
        return MESSAGE_OTHER;
    return span_starts_with(parse->rest, ", parent: ") ? MESSAGE_SUSPEND : MESSAGE_CALLING;
}

static enum message_kind parse_returned(struct parse *parse)
{
    if (!take_function(parse))
        return MESSAGE_OTHER;
    if (!span_take_prefix(&parse->rest, " returned "))
        return span_starts_with(parse->rest, " blacklisted") ? MESSAGE_OTHER : MESSAGE_GARBLED;
    if (span_starts_with(parse->rest, "with "))
        return MESSAGE_OTHER;
    return take_duration(parse) ? MESSAGE_RETURNED : MESSAGE_GARBLED;
}

static enum message_kind parse_probe(struct parse *parse)
{
    const struct span device = before(parse->rest, " returned ");

    parse->message.name = range_of(parse, device);
    parse->rest = span_after(parse->rest, device.length);
    if (!span_take_prefix(&parse->rest, " returned "))
        return MESSAGE_OTHER;
    return take_duration(parse) ? MESSAGE_PROBE : MESSAGE_GARBLED;
}

static enum message_kind parse_number(struct parse *parse, enum message_kind kind)
{
    return scan_digits(&parse->rest, &parse->message.number) ? kind : MESSAGE_OTHER;
}

static enum message_kind parse_version(struct parse *parse)
{
    uint32_t version;

    if (!kernel_version_parse(parse->rest, &version))
        return MESSAGE_OTHER;
    parse->message.number = version;
    parse->message.name = range_of(parse, before(span_after(parse->whole, 14), " "));
    return MESSAGE_VERSION;
}

static enum message_kind parse_step(struct parse *parse)
{
    struct span *rest = &parse->rest;

    if (span_take_prefix(rest, "calling "))
        return parse_calling(parse);
    if (span_take_prefix(rest, "initcall "))
        return parse_returned(parse);
    if (span_take_prefix(rest, "probe of ") || span_take_prefix(rest, "deferred probe "))
        return parse_probe(parse);
    return MESSAGE_OTHER;
}

static enum message_kind parse_kernel(struct parse *parse)
{
    struct span *rest = &parse->rest;

    if (span_take_prefix(rest, "async_waiting @ "))
        return parse_number(parse, MESSAGE_WAITING);
    if (span_take_prefix(rest, "async_continuing @ "))
        return parse_number(parse, MESSAGE_CONTINUING);
    if (span_take_prefix(rest, "Linux version "))
        return parse_version(parse);
    if (span_starts_with(*rest, "Booting Linux on "))
        return MESSAGE_FIRST_CPU;
    if (span_starts_with(*rest, "Run ") && contains(*rest, " as init process"))
        return MESSAGE_RUN_INIT;
    if (span_starts_with(*rest, "Freeing unused kernel memory") ||
        span_starts_with(*rest, "Freeing unused kernel image (initmem)") ||
        span_starts_with(*rest, "Freeing unused kernel image memory") ||
        span_starts_with(*rest, "Freeing init memory"))
        return MESSAGE_FREEING_INIT;
    if (span_starts_with(*rest, "clocksource: Switched to ") ||
        span_starts_with(*rest, "Switched to clocksource ") ||
        span_starts_with(*rest, "Switching to clocksource "))
        return MESSAGE_CLOCKSOURCE;
    if (span_starts_with(*rest, "reboot: Restarting") || span_starts_with(*rest, "reboot: Power") ||
        span_starts_with(*rest, "reboot: System halted"))
        return MESSAGE_REBOOT;
    if ((span_starts_with(*rest, "printk: ") || span_starts_with(*rest, "console [")) &&
        contains(*rest, "console [") && contains(*rest, "] enabled"))
        return MESSAGE_CONSOLE;
    if (span_take_prefix(rest, "** ") && contains(*rest, " printk messages dropped"))
        return parse_number(parse, MESSAGE_DROPPED);
    return MESSAGE_OTHER;
}

static enum message_kind parse_banner(struct parse *parse)
{
    struct span *rest = &parse->rest;

    parse->message.number = !span_take_prefix(rest, "TPL ") && !span_take_prefix(rest, "VPL ") &&
                            !span_take_prefix(rest, "SPL ");
    return span_starts_with(*rest, "20") ? MESSAGE_BANNER : MESSAGE_OTHER;
}

/* A line that has no stamp of the kernel's. */
static enum message_kind parse_console(struct parse *parse)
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

/* "a.service - Description", "a.service" or, before systemd 250, "Description". */
static enum message_kind name_unit(struct parse *parse, struct span unit, enum message_kind kind)
{
    const struct span id = before(unit, " - ");

    parse->message.name = range_of(parse, contains(id, ".") && !contains(id, " ") ? id : unit);
    return unit.length > 0 ? kind : MESSAGE_OTHER;
}

static enum message_kind parse_systemd(struct parse *parse)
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

/* "pci 0000:00:00.0: calling  ..." is a fixup, which has no "returned" line. */
static bool ends_in_pci_device(struct span text)
{
    return text.length >= 4 && span_ends_with(text, ": ") && text.data[text.length - 4] == '.' &&
           is_digit(text.data[text.length - 3]);
}

/* After other output, or after a prefix of no known form. */
static enum message_kind parse_step_in_line(struct parse *parse)
{
    static const char *const openings[] = {"calling  ", "initcall ", "probe of "};

    if (!memchr(parse->whole.data, '+', parse->whole.length) &&
        !span_ends_with(parse->whole, " usecs"))
        return MESSAGE_OTHER;
    if (contains(parse->whole, ", parent: ") && contains(parse->whole, "calling "))
        return MESSAGE_SUSPEND;
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        parse->rest = span_after(parse->whole, span_find(parse->whole, openings[i]));
        if (parse->rest.length > 0)
            return ends_in_pci_device(before(parse->whole, openings[i])) ? MESSAGE_OTHER
                                                                         : parse_step(parse);
    }
    return MESSAGE_OTHER;
}

static enum message_kind parse_any(struct parse *parse, enum line_source source)
{
    enum message_kind kind = parse_step(parse);

    if (kind != MESSAGE_OTHER)
        return kind;
    parse->rest = parse->whole;
    kind = parse_kernel(parse);
    if (kind == MESSAGE_OTHER && source == SOURCE_UNKNOWN) {
        parse->rest = parse->whole;
        kind = parse_console(parse);
    }
    return kind == MESSAGE_OTHER ? parse_step_in_line(parse) : kind;
}

struct message message_parse(struct span text, enum line_source source)
{
    text.length = (size_t)min_u64(text.length, UINT16_MAX);

    struct parse parse = {.whole = text, .rest = text};

    if (source == SOURCE_SYSTEMD || span_starts_with(text, "systemd[1]: "))
        parse.message.kind = (uint8_t)parse_systemd(&parse);
    else if (source != SOURCE_PROGRAM && text.length > 0)
        parse.message.kind = (uint8_t)parse_any(&parse, source);
    return parse.message;
}
