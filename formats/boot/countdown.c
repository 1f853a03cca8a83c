#include "formats/boot/countdown.h"

/*
 * U-Boot writes each second over the last: after backspaces, as in ":  2 \b\b\b 1 \b\b\b 0", or
 * in later releases on a new line. A key makes it jump to 0, which is no second of waiting.
 */
uint64_t boot_countdown_seconds(const struct boot *boot)
{
    uint64_t seconds = 0, last = 0, number;

    for (size_t i = 0; i < boot->lines.count; i++) {
        const struct boot_line *line = &boot->lines.items[i];
        struct span text = boot_line_text(boot, line);

        if (line == boot->kernel.first_line)
            break;
        if (!span_take_prefix(&text, "Hit any key to stop autoboot:"))
            continue;
        while (text.length > 0) {
            if (span_to_decimal(span_take_word(&text), &number)) {
                seconds += number + 1 == last;
                last = number;
            }
        }
    }
    return seconds;
}
