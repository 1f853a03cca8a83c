/* The kernel's messages. */
#include "formats/boot/message/message_parse.h"
#include "formats/encoding/text/scan.h"
#include "formats/linux/kernel_version.h"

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
    const int sign = scan_char(rest, '-') ? -1 : 1;

    if (scan_digits(rest, &result)) {
        parse->message.has_result = result <= INT32_MAX;
        parse->message.result = sign * (int32_t)min_u64(result, INT32_MAX);
        scan_char(rest, ' ');
    }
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

/* A panic, or a watchdog's driver that resets the machine. */
static enum message_kind parse_fatal(struct parse *parse)
{
    struct span text = parse->rest;

    if (span_take_prefix(&text, "Kernel panic - not syncing: ") ||
        span_take_prefix(&text, "---[ end Kernel panic - not syncing: ")) {
        parse->message.number = span_starts_with(text, "VFS: Unable to mount root") ||
                                span_starts_with(text, "No working init") ||
                                span_starts_with(text, "No init found") ||
                                span_starts_with(text, "Requested init ");
        return MESSAGE_FATAL;
    }
    return span_starts_with(text, "softdog: Initiating ") ||
                   span_starts_with(text, "Watchdog bark!") ||
                   span_starts_with(text, "Causing a watchdog bite")
               ? MESSAGE_FATAL
               : MESSAGE_OTHER;
}

/* What init writes to the kernel's log: Android's, OpenWrt's or Upstart's. */
static enum message_kind parse_init(struct parse *parse)
{
    if (span_starts_with(parse->rest, "processing action (sys.boot_completed=1"))
        return MESSAGE_BOOT_COMPLETED;
    parse->message.number = span_starts_with(parse->rest, "init first stage started") ||
                            span_starts_with(parse->rest, "init started") ||
                            span_starts_with(parse->rest, "Console is alive");
    return MESSAGE_USER_SPACE;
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
    if (span_starts_with(*rest, "PM: suspend entry") ||
        span_starts_with(*rest, "PM: Syncing filesystems"))
        return MESSAGE_SUSPEND;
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
    if (span_take_prefix(rest, "init: "))
        return parse_init(parse);
    return parse_fatal(parse);
}

/* "pci 0000:00:00.0: calling  ..." is a fixup, which has no "returned" line. */
static bool ends_in_pci_device(struct span text)
{
    return text.length >= 4 && span_ends_with(text, ": ") && text.data[text.length - 4] == '.' &&
           is_digit(text.data[text.length - 3]);
}

enum message_kind parse_step_in_line(struct parse *parse)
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

enum message_kind parse_kernel_message(struct parse *parse)
{
    const enum message_kind kind = parse_step(parse);

    if (kind != MESSAGE_OTHER)
        return kind;
    parse->rest = parse->whole;
    return parse_kernel(parse);
}
