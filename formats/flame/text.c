#include "formats/flame/text.h"

#include "common/base/units.h"

enum {
    EM = 100,
    MONOSPACE = 61,
    FEWEST_CHARACTERS = 2,
};

void flame_put_weight(struct output *out, const struct flame_unit *unit, uint64_t weight)
{
    uint64_t fraction = weight % unit->divisor;

    if (unit->nanoseconds > 0) {
        output_text(out, format_duration(scale_u64(weight, unit->nanoseconds, unit->divisor)).text);
        return;
    }
    output_text(out, format_count(weight / unit->divisor).text);
    if (fraction > 0)
        output_char(out, '.');
    for (; fraction > 0; fraction = fraction * 10 % unit->divisor)
        output_decimal(out, fraction * 10 / unit->divisor);
    if (unit->name) {
        output_char(out, ' ');
        output_escaped(out, span_of(unit->name), ESCAPE_XML);
    }
}

void flame_put_change(struct output *out, const struct flame_unit *unit, uint64_t from, uint64_t to)
{
    if (from != to)
        output_char(out, to > from ? '+' : '-');
    flame_put_weight(out, unit, distance_u64(from, to));
}

/* In hundredths of the font's size. */
static unsigned ascii_width(char c)
{
    if (strchr("ijl.,:;'| ", c))
        return 33;
    if (strchr("frtI()[]/\\-!", c))
        return 41;
    if (strchr("csz_", c))
        return 55;
    if (strchr("mMW@%", c))
        return EM;
    return (c >= 'A' && c <= 'Z') || strchr("w<>=+&#~^", c) ? 82 : 63;
}

/* Takes a character off the text. A font that the user names may be a monospace one. */
static uint64_t take_width(const struct flame_style *style, struct span *text)
{
    char shown[ESCAPE_SIZE];
    const size_t length = escape_character(text, ESCAPE_TERMINAL, shown);
    uint64_t width = 0;

    if ((uint8_t)shown[0] >= 0x80)
        return (uint64_t)EM * style->font_size;
    for (size_t i = 0; i < length; i++)
        width += max_u64(ascii_width(shown[i]), style->font ? MONOSPACE : 0);
    return width * style->font_size;
}

uint64_t flame_text_width(const struct flame_style *style, struct span text)
{
    uint64_t width = 0;

    while (text.length > 0)
        width += take_width(style, &text);
    return width;
}

void flame_put_fitted(struct output *out, const struct flame_style *style, struct span text,
                      uint64_t room)
{
    struct span rest = text;
    size_t kept = 0; /* bytes that leave room for an ellipsis */
    size_t characters = 0;
    uint64_t width = 0;

    while (rest.length > 0 && width <= room) {
        width += take_width(style, &rest);
        if (width + (uint64_t)EM * style->font_size <= room) {
            kept = text.length - rest.length;
            characters++;
        }
    }
    if (width <= room) {
        output_escaped(out, text, ESCAPE_XML);
    } else if (characters >= FEWEST_CHARACTERS) {
        output_escaped(out, (struct span){text.data, kept}, ESCAPE_XML);
        output_text(out, "\xe2\x80\xa6");
    }
}
