#include "formats/boot/fixed_waits.h"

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

struct fixed_waits boot_fixed_waits(const struct boot *boot)
{
    struct fixed_waits waits = {0};
    uint64_t last = 0, seconds;

    /* A wait that the last line announces is not in the log. */
    for (size_t i = 0; i + 1 < boot->lines.count; i++) {
        struct span text = boot_line_text(boot, &boot->lines.items[i]);

        if (span_take_prefix(&text, "Hit any key to stop autoboot:"))
            waits.countdown += count_seconds(text, &last);
        else if (span_take_prefix(&text, "Waiting ") &&
                 span_to_decimal(span_take_word(&text), &seconds) &&
                 span_starts_with(span_trim(text), "sec before mounting root device"))
            waits.root_delay = seconds;
    }
    return waits;
}
