/* The layout of objdump -t and -T, which is that of u-boot.sym. */
#include "formats/binary/symbols/listing/row.h"

enum flag_column {
    FLAG_SCOPE,
    FLAG_WEAK,
    FLAG_CONSTRUCTOR,
    FLAG_WARNING,
    FLAG_INDIRECT,
    FLAG_DEBUGGING,
    FLAG_KIND,
    FLAG_COUNT,
};

/* The flags have a blank on either side. */
static bool starts_with_flags(struct span text)
{
    static const char *const letters[FLAG_COUNT] = {"lgu!", "w", "C", "W", "Ii", "dD", "FfO"};

    if (text.length < FLAG_COUNT + 2 || text.data[0] != ' ' || text.data[FLAG_COUNT + 1] != ' ')
        return false;
    for (size_t i = 0; i < FLAG_COUNT; i++)
        if (text.data[i + 1] != ' ' && !strchr(letters[i], text.data[i + 1]))
            return false;
    return true;
}

/* What follows the size: a version comes after two blanks, or in parentheses. */
static struct span find_name(struct span text)
{
    const bool may_be_version = span_starts_with(text, "  ") && !span_starts_with(text, "   ");

    for (bool first = true;; first = false) {
        struct span rest = text;
        const struct span word = span_take_word(&rest);
        const bool is_version =
            first && (may_be_version || (span_starts_with(word, "(") && span_ends_with(word, ")")));
        const bool is_visibility = span_is(word, ".hidden") || span_is(word, ".protected") ||
                                   span_is(word, ".internal") || span_starts_with(word, "0x");

        if (!(is_version || is_visibility) || span_trim(rest).length == 0)
            return span_trim(text);
        text = rest;
    }
}

static enum row_kind find_kind(const char *flags, struct span section)
{
    /* *UND*, *ABS* and *COM* are not sections. */
    if (span_starts_with(section, "*") || flags[FLAG_DEBUGGING] == 'd' || flags[FLAG_KIND] == 'f')
        return ROW_NO_ADDRESS;
    return flags[FLAG_KIND] == 'F' || flags[FLAG_INDIRECT] == 'i' ? ROW_CODE : ROW_LIKE_SECTION;
}

bool row_parse_objdump(struct span line, struct listing_row *row)
{
    *row = (struct listing_row){.layout = LAYOUT_OBJDUMP};
    if (row_take_number(&line, &row->symbol.address) == 0 || !starts_with_flags(line))
        return false;

    const char *flags = line.data + 1;

    line = span_after(line, FLAG_COUNT + 2);
    row->section = span_take_word(&line);
    if (row_take_number(&line, &row->symbol.size) == 0)
        return false;
    row->symbol.name = find_name(line);
    row->kind = find_kind(flags, row->section);
    if (flags[FLAG_WEAK] == 'w')
        row->symbol.binding = BINDING_WEAK;
    else if (flags[FLAG_SCOPE] == 'l')
        row->symbol.binding = BINDING_LOCAL;
    return true;
}
