#include "formats/picture/page/colours.h"

#include "common/base/map.h"

enum ramp {
    RAMP_HOT,
    RAMP_MEMORY,
    RAMP_IO,
    RAMP_RED,
    RAMP_GREEN,
    RAMP_BLUE,
    RAMP_YELLOW,
    RAMP_PURPLE,
    RAMP_ORANGE,
    RAMP_AQUA,
};

/* The start, middle and end of each. */
static const uint32_t RAMPS[][3] = {
    [RAMP_HOT] = {0xf4796b, 0xfba75c, 0xfbdc78},    [RAMP_MEMORY] = {0x5cc4a4, 0x86d492, 0xc6e687},
    [RAMP_IO] = {0x78b4ee, 0x9db4f4, 0xc4b8f6},     [RAMP_RED] = {0xf27a7a, 0xf6928a, 0xf9ada2},
    [RAMP_GREEN] = {0x6cc688, 0x8cd48c, 0xb0e094},  [RAMP_BLUE] = {0x78aeee, 0x92c0f4, 0xaed2f8},
    [RAMP_YELLOW] = {0xe6c650, 0xf0d666, 0xf6e688}, [RAMP_PURPLE] = {0xb898ec, 0xcba6ee, 0xdeb8f0},
    [RAMP_ORANGE] = {0xf59848, 0xf9ac60, 0xfcc07e}, [RAMP_AQUA] = {0x62c8cc, 0x82d6d6, 0xa6e4de},
};

struct picture_palette {
    enum ramp plain;
    enum ramp kernel;
    const char *managed; /* a name with this in it is a virtual machine's code, or NULL */
};

const char *const PICTURE_PALETTE_NAMES[] = {"hot",    "mem",    "io",    "red",    "green", "blue",
                                             "yellow", "purple", "aqua",  "orange", "java",  "js",
                                             "perl",   "wakeup", "chain", NULL};

static const struct picture_palette PALETTES[] = {
    {RAMP_HOT, RAMP_BLUE, NULL},     {RAMP_MEMORY, RAMP_ORANGE, NULL},
    {RAMP_IO, RAMP_ORANGE, NULL},    {RAMP_RED, RAMP_BLUE, NULL},
    {RAMP_GREEN, RAMP_ORANGE, NULL}, {RAMP_BLUE, RAMP_ORANGE, NULL},
    {RAMP_YELLOW, RAMP_BLUE, NULL},  {RAMP_PURPLE, RAMP_ORANGE, NULL},
    {RAMP_AQUA, RAMP_ORANGE, NULL},  {RAMP_ORANGE, RAMP_BLUE, NULL},
    {RAMP_RED, RAMP_ORANGE, "/"},    {RAMP_RED, RAMP_ORANGE, ".js"},
    {RAMP_RED, RAMP_ORANGE, "Perl"}, {RAMP_AQUA, RAMP_ORANGE, NULL},
    {RAMP_BLUE, RAMP_ORANGE, NULL},
};

_Static_assert(COUNT_OF(PALETTES) + 1 == COUNT_OF(PICTURE_PALETTE_NAMES),
               "each palette has a name");

static const struct {
    const char *suffix;
    const char *name;
    enum ramp ramp;
} MARKS[MARK_COUNT] = {
    [MARK_KERNEL] = {"_[k]", "kernel", RAMP_BLUE},
    [MARK_JIT] = {"_[j]", "JIT", RAMP_GREEN},
    [MARK_INLINED] = {"_[i]", "inlined", RAMP_AQUA},
    [MARK_WAKER] = {"_[w]", "waker", RAMP_PURPLE},
};

const struct picture_palette *picture_palette(unsigned index)
{
    return &PALETTES[index];
}

bool picture_parse_background(struct span text, uint32_t *colour)
{
    static const struct {
        const char *name;
        uint32_t colour;
    } named[] = {{"yellow", 0xfdf8e1}, {"blue", 0xeef3fd},  {"green", 0xeff8ec}, {"grey", 0xf1f1f1},
                 {"gray", 0xf1f1f1},   {"white", 0xffffff}, {"dark", 0x17191e}};
    uint64_t value;

    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (span_is(text, named[i].name)) {
            *colour = named[i].colour;
            return true;
        }
    }
    if (!span_take_prefix(&text, "#") || text.length != 6 || hex_digit(text.data[1]) < 0 ||
        !span_to_hex(text, &value))
        return false;
    *colour = (uint32_t)value;
    return true;
}

bool picture_is_dark(uint32_t colour)
{
    return 3 * (colour >> 16) + 6 * (colour >> 8 & 0xff) + (colour & 0xff) < 10 * 128;
}

enum picture_mark picture_take_mark(struct span *name)
{
    if (name->length == 0 || name->data[name->length - 1] != ']')
        return MARK_NONE;
    for (unsigned mark = MARK_KERNEL; mark < MARK_COUNT; mark++) {
        const size_t length = strlen(MARKS[mark].suffix);

        if (name->length > length && span_ends_with(*name, MARKS[mark].suffix)) {
            name->length -= length;
            return (enum picture_mark)mark;
        }
    }
    return MARK_NONE;
}

const char *picture_mark_name(enum picture_mark mark)
{
    return MARKS[mark].name;
}

/* `steps` thousandths of the way. */
static uint32_t blend(uint32_t from, uint32_t to, unsigned steps)
{
    uint32_t colour = 0;

    for (unsigned shift = 0; shift < 24; shift += 8)
        colour |= ((from >> shift & 0xff) * (1000 - steps) + (to >> shift & 0xff) * steps) / 1000
                  << shift;
    return colour;
}

/* Unlike hash_bytes(), the same in every process. */
static unsigned stable_hash(struct span text)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < text.length; i++)
        hash = hash_mix(hash + (uint8_t)text.data[i]);
    return (unsigned)(hash >> 40);
}

/* "mmc" of "__mmc_switch": functions of one subsystem get neighbouring hues. */
static struct span first_word(struct span name)
{
    size_t length = 0;

    while (span_take_prefix(&name, "_"))
        continue;
    while (length < name.length && !strchr("_:./ ", name.data[length]))
        length++;
    return (struct span){name.data, length};
}

static enum ramp choose_ramp(const struct picture_palette *palette, struct span name,
                             enum picture_mark mark)
{
    if (mark != MARK_NONE)
        return mark == MARK_KERNEL ? palette->kernel : MARKS[mark].ramp;
    if (palette->managed && span_find(name, palette->managed) < name.length)
        return RAMP_GREEN;
    return palette->managed && span_find(name, "::") < name.length ? RAMP_YELLOW : palette->plain;
}

uint32_t picture_colour(const struct picture_palette *palette, struct span name,
                        enum picture_mark mark)
{
    const uint32_t *ramp = RAMPS[choose_ramp(palette, name, mark)];
    const unsigned own = stable_hash(name);
    const unsigned place = stable_hash(first_word(name)) % 1600 + own % 400;

    return blend(blend(ramp[place / 1000], ramp[place / 1000 + 1], place % 1000), 0xffffff,
                 own / 400 % 160);
}

uint32_t picture_change_colour(unsigned steps, bool red)
{
    unsigned root = 0;

    /* The square root, so that a small change beside a large one still shows. */
    while (root < 100 && root * root * CHANGE_STEPS < steps * 10000)
        root++;
    return blend(COLOUR_NEUTRAL, red ? 0xf56b5e : 0x5c9ff0, root * 10);
}
