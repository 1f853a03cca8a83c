#include "formats/boot/line/caller.h"

#include "formats/encoding/text/scan.h"

bool take_bracketed(struct span *text, struct span *inside)
{
    const char *close = memchr(text->data, ']', (size_t)min_u64(text->length, BRACKET_MAX));

    if (!close)
        return false;
    *inside = (struct span){text->data + 1, (size_t)(close - text->data) - 1};
    *text = span_after(*text, inside->length + 2);
    return true;
}

void take_caller(struct span *text, struct prefix *prefix)
{
    struct span inside;
    uint64_t id;

    while (span_starts_with(*text, "[") && take_bracketed(text, &inside)) {
        scan_blanks(&inside);
        if (scan_char(&inside, 'T') && span_to_decimal(inside, &id) && id < NONE)
            prefix->caller = (uint32_t)id;
    }
}

bool take_lone_caller(struct span *text, struct prefix *prefix)
{
    struct span rest = *text, inside;
    uint64_t id;

    if (!span_starts_with(rest, "[") || !take_bracketed(&rest, &inside))
        return false;
    scan_blanks(&inside);

    const bool is_thread = scan_char(&inside, 'T');

    if (!(is_thread || scan_char(&inside, 'C')) || !span_to_decimal(inside, &id) || id >= NONE)
        return false;
    if (is_thread)
        prefix->caller = (uint32_t)id;
    *text = rest;
    return true;
}

void take_vendor_task(struct span *text)
{
    struct span rest = *text, inside;
    uint64_t number;

    scan_blanks(&rest);
    if (scan_char(&rest, 'c')) {
        if (scan_digits(&rest, &number) != 1 || !span_starts_with(rest, "  "))
            return;
        scan_blanks(&rest);
        if (scan_digits(&rest, &number) && scan_char(&rest, ' '))
            *text = rest;
        return;
    }
    if (scan_char(&rest, '<') && !(scan_digits(&rest, &number) && scan_char(&rest, '>')))
        return;
    if (!scan_char(&rest, '-') && !scan_char(&rest, '.') && !scan_char(&rest, 'I'))
        scan_char(&rest, ' ');
    if (scan_char(&rest, '(') && !(scan_digits(&rest, &number) && scan_char(&rest, ')')))
        return;
    if (!span_starts_with(rest, "[") || !take_bracketed(&rest, &inside))
        return;
    if ((scan_char(&rest, '@') && scan_digits(&rest, &number)) ||
        (scan_digits(&inside, &number) && scan_char(&inside, ':') && inside.length > 0 &&
         !is_digit(inside.data[0])))
        *text = rest;
}
