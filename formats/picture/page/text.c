#include "formats/picture/page/text.h"

enum {
    EM = 100,
    MONOSPACE = 61,
    FEWEST_CHARACTERS = 2,
};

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
static uint64_t take_width(const struct picture_style *style, struct span *text)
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

uint64_t picture_text_width(const struct picture_style *style, struct span text)
{
    uint64_t width = 0;

    while (text.length > 0)
        width += take_width(style, &text);
    return width;
}

void picture_put_fitted(struct output *out, const struct picture_style *style, struct span text,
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
