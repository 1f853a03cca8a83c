/* The messages of loaders, and of the programs that capture or print a log. */
#include "formats/boot/line/stamp.h"
#include "formats/boot/message/message_parse.h"

static const char HEADING[] = "Timer summary in microseconds";

static const struct opening {
    const char *text;
    enum message_kind kind;
    bool number;
} OPENINGS[] = {
    {"NOTICE:  BL1:", MESSAGE_FIRMWARE, false},
    {"NOTICE:  BL2:", MESSAGE_FIRMWARE, false},
    {"NOTICE:  BL31:", MESSAGE_FIRMWARE, false},
    {"NOTICE:  Booting Trusted Firmware", MESSAGE_FIRMWARE, false},
    {"NOTICE:  CPU: STM32", MESSAGE_FIRMWARE, false},
    {"OpenSBI v", MESSAGE_FIRMWARE, false},
    {"SeaBIOS (version", MESSAGE_FIRMWARE, false},
    {"UEFI firmware (version", MESSAGE_FIRMWARE, false},
    {"RomBOOT", MESSAGE_FIRMWARE, false},
    {"AT91Bootstrap ", MESSAGE_FIRMWARE, false},
    {"Texas Instruments X-Loader", MESSAGE_FIRMWARE, false},
    {"Xilinx Zynq MP First Stage", MESSAGE_FIRMWARE, false},
    {"Zynq MP First Stage", MESSAGE_FIRMWARE, false},
    {"DDR Version ", MESSAGE_FIRMWARE, false},
    {"barebox 20", MESSAGE_LOADER, false},
    {"Starting depthcharge on ", MESSAGE_LOADER, false},
    {"GNU GRUB ", MESSAGE_LOADER, false},
    {"Welcome to GRUB", MESSAGE_LOADER, false},
    {"welcome to lk", MESSAGE_LOADER, false},
    {"CFE version ", MESSAGE_LOADER, false},
    {"Jumping to kernel", MESSAGE_STARTING_KERNEL, true},
    {"jumping to kernel", MESSAGE_STARTING_KERNEL, true},
    {"INIT: version ", MESSAGE_USER_SPACE, false},
    {"init started: BusyBox", MESSAGE_USER_SPACE, false},
    {"Loading, please wait", MESSAGE_USER_SPACE, false},
    {"Please press Enter to activate", MESSAGE_PROMPT, false},
    {"### ERROR ### Please RESET", MESSAGE_FATAL, false},
    {"Resetting CPU ...", MESSAGE_FATAL, false},
    {"ALERT!  ", MESSAGE_FATAL, false}, /* initramfs-tools gave up on the root device */
};

/* "9437184 bytes read in 362 ms" */
static enum message_kind parse_loaded(struct parse *parse)
{
    struct span rest = parse->whole;
    uint64_t bytes, milliseconds;

    parse->message.name.length = (uint16_t)scan_digits(&rest, &bytes);
    if (!span_take_prefix(&rest, " bytes read in ") || !scan_digits(&rest, &milliseconds) ||
        !span_starts_with(rest, " ms"))
        return MESSAGE_OTHER;
    parse->message.number = min_u64(milliseconds, UINT32_MAX) * 1000;
    return MESSAGE_LOADED;
}

/*
 * coreboot's "BS: BS_DEV_INIT times (us): entry 0 run 701147 exit 102163", or from 4.12 on
 * "BS: BS_DEV_INIT run times (exec / console): 39 / 60 ms". The step takes the sum. An early
 * stage has "BS: romstage times (exec / console): total (unknown) / 1645 ms".
 */
static enum message_kind parse_boot_state(struct parse *parse, struct span rest)
{
    const bool is_in_microseconds = contains(rest, " times (us): ");
    uint64_t time;

    parse->message.name = range_of(parse, span_take_word(&rest));
    if (!contains(rest, " times (") || !scan_past(&rest, "): "))
        return MESSAGE_OTHER;
    parse->message.is_partial = contains(rest, "unknown");
    while (rest.length > 0)
        if (span_to_decimal(span_take_word(&rest), &time))
            parse->message.number += min_u64(time, UINT32_MAX) * (is_in_microseconds ? 1 : 1000);
    return MESSAGE_FIRMWARE_STEP;
}

static enum message_kind parse_coreboot(struct parse *parse)
{
    struct span text = parse->whole;

    /* From 4.17 on, each line starts with its level: "[DEBUG]  ". */
    if (text.length > 7 && text.data[0] == '[' && text.data[6] == ']')
        text = span_trim(span_after(text, 7));
    if (span_starts_with(text, "BS: "))
        return parse_boot_state(parse, span_after(text, 4));
    /* The stage "smm" also runs, and says so, while the kernel does. */
    return span_starts_with(text, "coreboot-") && contains(text, " starting") &&
                   !contains(text, " smm ")
               ? MESSAGE_FIRMWARE
               : MESSAGE_OTHER;
}

/* "board login:", "/ #" or "root@board:~#", perhaps with what was typed. */
static enum message_kind parse_prompt(struct parse *parse)
{
    struct span rest = parse->whole;
    const struct span first = span_take_word(&rest), second = span_take_word(&rest);

    parse->message.number =
        span_is(first, "login:") || (span_is(second, "login:") && !span_is(first, "Last"));
    if (parse->message.number || (span_is(second, "#") && first.length == 1 &&
                                  (first.data[0] == '/' || first.data[0] == '~')))
        return MESSAGE_PROMPT;
    return span_ends_with(first, "#") &&
                   (span_starts_with(first, "root@") || span_starts_with(first, "sh-") ||
                    span_starts_with(first, "bash-"))
               ? MESSAGE_PROMPT
               : MESSAGE_OTHER;
}

static enum message_kind parse_other_console_line(struct parse *parse)
{
    const struct span text = parse->whole;

    for (size_t i = 0; i < COUNT_OF(OPENINGS); i++) {
        if (text.data[0] == OPENINGS[i].text[0] && span_starts_with(text, OPENINGS[i].text)) {
            parse->message.number = OPENINGS[i].number;
            return OPENINGS[i].kind;
        }
    }
    /* An init script's "Starting network: OK". */
    if (span_starts_with(text, "Starting ") &&
        (span_ends_with(text, ": OK") || span_ends_with(text, ": done")))
        return MESSAGE_USER_SPACE;

    enum message_kind kind = parse_loaded(parse);

    if (kind == MESSAGE_OTHER)
        kind = parse_coreboot(parse);
    return kind == MESSAGE_OTHER ? parse_prompt(parse) : kind;
}

static enum message_kind parse_banner(struct parse *parse)
{
    struct span *rest = &parse->rest;

    parse->message.number = !span_take_prefix(rest, "TPL ") && !span_take_prefix(rest, "VPL ") &&
                            !span_take_prefix(rest, "SPL ");
    return span_starts_with(*rest, "20") ? MESSAGE_BANNER : MESSAGE_OTHER;
}

/* "------------ Thu Feb 05 09:40:47 IST 2026 ------------" begins each boot in /var/log/boot.log.
 */
static bool is_plymouth_heading(struct span text)
{
    return span_starts_with(text, "------------ ") && span_ends_with(text, " ------------") &&
           find_time_of_day(text) < text.length;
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
    if (span_starts_with(*rest, "-- Boot ") || span_is(*rest, "-- Reboot --") ||
        is_plymouth_heading(*rest))
        return MESSAGE_NEXT_BOOT;
    if (contains(*rest, "# dmesg") || contains(*rest, "$ dmesg") || contains(*rest, "sudo dmesg"))
        return MESSAGE_DMESG;
    *rest = span_after(*rest, span_find(*rest, HEADING));
    if (rest->length == 0)
        return parse_other_console_line(parse);
    parse->message.name = range_of(parse, *rest);
    span_take_prefix(rest, HEADING);
    if (span_take_prefix(rest, " ("))
        scan_digits(rest, &parse->message.number);
    return MESSAGE_REPORT;
}
