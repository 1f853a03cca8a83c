#include "tools/ubt-view/screen.h"

#include <stdio.h>
#include <wchar.h>

/* The parameters of ESC [ m. Without colour, an underline shows how far a box reaches. */
static const struct {
    const char *plain, *coloured;
} STYLES[] = {
    [STYLE_PLAIN] = {"", ""},       [STYLE_BOLD] = {"1", "1"},
    [STYLE_SELECTED] = {"7", "7"},  [STYLE_MATCH] = {"1;4", "1;37;45"},
    [STYLE_HOT] = {"", "31"},       [STYLE_WARM] = {"", "32"},
    [STYLE_FAILED] = {"1", "1;31"}, [STYLE_FLAME] = {"4", "30;48;5;208"},
    {"4", "30;48;5;214"},           {"4", "30;48;5;220"},
    {"4", "30;48;5;209"},
};

struct glyph {
    char bytes[ESCAPE_SIZE];
    size_t length, width;
};

/* Takes one character off the text. One that the locale cannot show becomes \xNN, as controls do.
 */
static struct glyph take_glyph(struct span *text)
{
    const char *const start = text->data;
    struct glyph glyph;
    wchar_t character;

    glyph.width = glyph.length = escape_character(text, ESCAPE_TERMINAL, glyph.bytes);
    if ((uint8_t)glyph.bytes[0] < 0x80)
        return glyph;
    if (mbrtowc(&character, glyph.bytes, glyph.length, &(mbstate_t){0}) == glyph.length &&
        wcwidth(character) >= 0) {
        glyph.width = (size_t)wcwidth(character);
        return glyph;
    }
    glyph.length = 0;
    for (const char *at = start; at < text->data; at++)
        glyph.length += (size_t)snprintf(glyph.bytes + glyph.length, ESCAPE_SIZE - glyph.length,
                                         "\\x%02x", (uint8_t)*at);
    glyph.width = glyph.length;
    return glyph;
}

static void go_to_line(struct screen *screen, size_t line)
{
    screen->line = line;
    screen->column = 0;
    output_format(screen->out, "\033[m\033[%zuH", line + 1);
}

void screen_begin(struct screen *screen)
{
    go_to_line(screen, 0);
}

void screen_style(struct screen *screen, enum style style)
{
    const char *parameters = screen->has_colour ? STYLES[style].coloured : STYLES[style].plain;

    output_format(screen->out, "\033[0%s%sm", parameters[0] ? ";" : "", parameters);
}

void screen_text_until(struct screen *screen, struct span text, size_t end)
{
    end = (size_t)min_u64(end, screen->size.columns);
    while (text.length > 0 && screen->column < end) {
        const struct glyph glyph = take_glyph(&text);

        if (screen->column + glyph.width > end)
            return;
        output_span(screen->out, (struct span){glyph.bytes, glyph.length});
        screen->column += glyph.width;
    }
}

void screen_text(struct screen *screen, struct span text)
{
    screen_text_until(screen, text, SIZE_MAX);
}

void screen_pad(struct screen *screen, size_t column)
{
    for (; screen->column < min_u64(column, screen->size.columns); screen->column++)
        output_char(screen->out, ' ');
}

void screen_end_line(struct screen *screen)
{
    screen_pad(screen, SIZE_MAX);
    go_to_line(screen, screen->line + 1);
}
