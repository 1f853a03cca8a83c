#include "formats/boot/settings.h"

/*
 * U-Boot writes each second over the last: after backspaces, as in ":  2 \b\b\b 1 \b\b\b 0", or
 * in later releases on a new line. A key makes it jump to 0, which is no second of waiting.
 */
static uint64_t count_seconds(struct span text, uint64_t *last)
{
    uint64_t seconds = 0, number;

    while (text.length > 0) {
        if (span_to_decimal(span_take_word(&text), &number)) {
            seconds += number + 1 == *last;
            *last = number;
        }
    }
    return seconds;
}

static bool is_quiet(struct span command_line)
{
    bool has_quiet = false, overrides = false;

    while (command_line.length > 0) {
        const struct span word = span_take_word(&command_line);

        has_quiet |= span_is(word, "quiet");
        overrides |= span_is(word, "ignore_loglevel");
    }
    return has_quiet && !overrides;
}

struct boot_settings boot_settings_of(const struct boot *boot)
{
    struct boot_settings settings = {0};
    uint64_t last = 0, seconds;

    /* A wait that the last line announces is not in the log. */
    for (size_t i = 0; i + 1 < boot->lines.count; i++) {
        struct span text = boot_line_text(boot, &boot->lines.items[i]);

        if (span_take_prefix(&text, "Hit any key to stop autoboot:"))
            settings.countdown += count_seconds(text, &last);
        else if (span_take_prefix(&text, "Kernel command line:"))
            settings.is_quiet = is_quiet(text);
        else if (span_take_prefix(&text, "Waiting ") &&
                 span_to_decimal(span_take_word(&text), &seconds) &&
                 span_starts_with(span_trim(text), "sec before mounting root device"))
            settings.root_delay = seconds;
    }
    return settings;
}
