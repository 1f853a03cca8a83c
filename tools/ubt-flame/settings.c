#include "tools/ubt-flame/settings.h"

#include "common/base/percent.h"
#include "common/base/units.h"
#include "formats/picture/page/colours.h"

enum {
    OPTION_TITLE = OPTION_LONG_ONLY,
    OPTION_SUBTITLE,
    OPTION_NOTES,
    OPTION_UNIT,
    OPTION_COUNT_NAME,
    OPTION_NAME_TYPE,
    OPTION_TOTAL,
    OPTION_WIDTH,
    OPTION_HEIGHT,
    OPTION_MIN_WIDTH,
    OPTION_FONT_TYPE,
    OPTION_FONT_SIZE,
    OPTION_COLORS,
    OPTION_BACKGROUND,
    OPTION_HASH,
    OPTION_REVERSE,
    OPTION_INVERTED,
    OPTION_NEGATE,
    OPTION_ONE_COUNT,
};

const struct option_spec FLAME_OPTIONS[] = {
    PROFILE_FORMAT_OPTION,
    {OPTION_TITLE, "title", "TEXT", "the heading"},
    {OPTION_SUBTITLE, "subtitle", "TEXT", "a line under it"},
    {OPTION_NOTES, "notes", "TEXT", "kept in the file, but not shown"},
    {OPTION_UNIT, "unit", "UNIT", "of folded counts: ns, us, ms or s for times, or any other word"},
    {OPTION_COUNT_NAME, "countname", "WORD", "what folded counts are of, never taken for a time"},
    {OPTION_NAME_TYPE, "nametype", "TEXT", "what a frame is (default Function:)"},
    {OPTION_TOTAL, "total", "N", "the count or duration that the full width stands for"},
    {OPTION_WIDTH, "width", "PIXELS", "of the image (default: the window's, or 1200)"},
    {OPTION_HEIGHT, "height", "PIXELS", "of a frame (default 18)"},
    {OPTION_MIN_WIDTH, "minwidth", "N[%]", "without scripts, omit narrower frames (default 0.1)"},
    {OPTION_FONT_TYPE, "fonttype", "FONT", "a font family (default: the system's)"},
    {OPTION_FONT_SIZE, "fontsize", "PIXELS", "of the text (default 12)"},
    {OPTION_COLORS, "colors", "PALETTE", "hot (default), mem, io, java, js, blue, green and more"},
    {OPTION_COLORS, "color", "PALETTE", "the same"},
    {OPTION_BACKGROUND, "bgcolors", "COLOR", "white, dark, yellow, blue, green, grey or #rrggbb"},
    {OPTION_HASH, "hash", NULL, "colour by name, as is always done"},
    {OPTION_HASH, "cp", NULL, "the same"},
    {OPTION_REVERSE, "reverse", NULL, "merge stacks from their innermost frame"},
    {OPTION_INVERTED, "inverted", NULL, "put the root at the top: an icicle graph"},
    {OPTION_NEGATE, "negate", NULL, "differential: swap red and blue"},
    {OPTION_ONE_COUNT, "one-count", NULL, "never take a line's last two numbers for two counts"},
    PROFILE_OPTIONS,
    {0},
};

static struct flame_unit unit_named(const char *name)
{
    char *one = format_string("1%s", name);
    struct flame_unit unit = {.name = name[0] ? name : NULL};

    if (is_digit(name[0]) || !parse_duration(span_of(one), &unit.nanoseconds))
        unit.nanoseconds = 0;
    free(one);
    return unit;
}

static void take_least_width(struct flame_style *style, const struct given_option *option)
{
    const struct span text = span_of(option->value);

    style->least_is_chosen = true;
    style->least_is_share = parse_percentage(text, MILLION, &style->least_width);
    if (!style->least_is_share && !parse_scaled(text, MILLION, &style->least_width))
        option_refuse(option, "pixels or a share, such as 0.5 or 1%");
}

static void take_style(struct flame_style *style, const struct given_option *option)
{
    const int key = option->spec->key;

    if (key == OPTION_TITLE)
        style->page.title = option->value;
    else if (key == OPTION_SUBTITLE)
        style->page.subtitle = option->value;
    else if (key == OPTION_NOTES)
        style->page.notes = option->value;
    else if (key == OPTION_NAME_TYPE)
        style->name_type = option->value;
    else if (key == OPTION_FONT_TYPE)
        style->page.font = option->value;
    else if (key == OPTION_WIDTH)
        style->page.width = (unsigned)option_number(option, 100, MILLION);
    else if (key == OPTION_HEIGHT)
        style->page.row_height = (unsigned)option_number(option, 2, 1000);
    else if (key == OPTION_FONT_SIZE)
        style->page.font_size = (unsigned)option_number(option, 4, 200);
    else if (key == OPTION_MIN_WIDTH)
        take_least_width(style, option);
    else if (key == OPTION_COLORS)
        style->palette = picture_palette(option_choice(option, PICTURE_PALETTE_NAMES));
    else if (key == OPTION_BACKGROUND &&
             !picture_parse_background(span_of(option->value), &style->page.background))
        option_refuse(option, "white, dark, yellow, blue, green, grey or #rrggbb");
    style->reversed |= key == OPTION_REVERSE;
    style->inverted |= key == OPTION_INVERTED;
    style->negated |= key == OPTION_NEGATE;
}

struct flame_settings settings_take(struct tool *tool)
{
    struct flame_settings settings = {
        .style = {.name_type = "Function:",
                  .page = PICTURE_DEFAULT_STYLE,
                  .least_width = MILLION / 10,
                  .palette = picture_palette(0)},
        .format = PROFILE_DEFAULT,
    };

    for (const struct given_option *option; (option = tool_next_option(tool));) {
        const int key = option->spec->key;

        if (key == 'f')
            settings.format = profile_format_of(option);
        else if (key == OPTION_UNIT)
            settings.unit = unit_named(option->value);
        else if (key == OPTION_COUNT_NAME)
            settings.unit = (struct flame_unit){.name = option->value[0] ? option->value : NULL};
        else if (key == OPTION_TOTAL)
            settings.total = option;
        else if (key == OPTION_ONE_COUNT)
            settings.has_one_count = true;
        else if (!profile_take_option(&settings.profile, option))
            take_style(&settings.style, option);
    }
    picture_complete_style(&settings.style.page);
    return settings;
}

uint64_t settings_total(const struct flame_settings *settings, const struct flame_unit *unit)
{
    const struct span text = span_of(settings->total->value);
    uint64_t total;

    if (parse_scaled(text, unit->divisor, &total))
        return total;
    if (unit->nanoseconds == 0)
        option_refuse(settings->total, "a number, as the counts are not times");
    return scale_u64(option_duration(settings->total), unit->divisor, unit->nanoseconds);
}
