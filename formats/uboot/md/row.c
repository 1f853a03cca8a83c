#include "formats/uboot/md/row.h"

#include "formats/encoding/text/scan.h"

enum {
    ADDRESS_DIGITS_MIN = 8,
    ADDRESS_DIGITS_MAX = 16,
    COLUMN_GAP = 2,
    /* No dump reaches this near the top of memory, so sums of addresses need no checks. */
    HEADROOM = 1 << 20,
};

/* Words are evenly spaced, which sets them apart from an ASCII column that looks like hex. */
static void take_words(struct span *text, struct md_row *row)
{
    const size_t spacing = span_count_between(*text, ' ', ' ');
    const size_t digits = count_hex(span_after(*text, spacing));

    if (digits != 2 && digits != 4 && digits != 8 && digits != 16)
        return;
    row->width = (uint8_t)(digits / 2);
    while (row->size < ROW_SIZE) {
        const size_t gap = span_count_between(*text, ' ', ' ');
        const struct span word = span_after(*text, gap);

        if (gap == 0 || (gap != 1 && gap != spacing) || count_hex(word) != digits ||
            span_starts_with(span_after(word, digits), ":"))
            return;
        for (size_t i = 0; i < digits; i += 2)
            row->bytes[row->size++] =
                (uint8_t)(hex_digit(word.data[i]) * 16 + hex_digit(word.data[i + 1]));
        *text = span_after(word, digits);
    }
}

/* The ASCII column that `md` prints, without the blanks at its ends, which a log may lack. */
static struct span expected_column(const struct md_row *row, bool big_endian, char text[ROW_SIZE])
{
    for (size_t i = 0; i < row->size; i++) {
        const uint8_t byte = row_byte(row, i, big_endian);

        text[i] = (char)(byte >= ' ' && byte <= '~' ? byte : '.');
    }
    return span_trim(span_of_bytes(text, row->size));
}

/* Sets `row->column`. Returns the column's length if it agrees; other output may follow it. */
static size_t match_column(struct md_row *row, struct span column, bool may_be_longer)
{
    bool fits[2];
    bool whole = column.length == row->size;
    size_t length = 0;

    for (int big_endian = 0; big_endian <= 1; big_endian++) {
        char text[ROW_SIZE];
        const struct span expected = expected_column(row, big_endian, text);
        const bool longer = may_be_longer && column.length > row->size;

        fits[big_endian] =
            span_equal(expected, longer ? span_of_bytes(column.data, expected.length) : column);
        whole |= column.length == expected.length;
        if (fits[big_endian])
            length = expected.length;
    }
    if (length > 0)
        row->column = fits[0] == fits[1] ? COLUMN_AGREES : fits[0] ? COLUMN_LITTLE : COLUMN_BIG;
    else if (whole && column.length > 0 && span_count_between(column, ' ', '~') == column.length)
        row->column = COLUMN_DISAGREES;
    return length;
}

/* Takes the ASCII column. False if what follows the words shows that there are too few or many. */
static bool take_column(struct span *text, struct md_row *row)
{
    const size_t gap = span_count_between(*text, ' ', ' ');
    const struct span column = span_after(*text, gap);
    const size_t absent_words = (size_t)(ROW_SIZE - row->size) / row->width;
    const bool in_place = gap >= absent_words * (2U * row->width + 1) + COLUMN_GAP;
    const size_t length = match_column(row, column, in_place);

    *text = span_after(*text, gap + length);
    if (length > 0 || in_place || column.length == 0)
        return true;
    row->column = COLUMN_UNCLEAR;
    if (absent_words == 0)
        return count_hex(column) != 2U * row->width;
    return gap < COLUMN_GAP && count_hex(column) == 0 && column.data[0] != ':';
}

bool row_take(struct span *line, struct md_row *row)
{
    *line = span_trim(*line);
    while (line->length > 0) {
        const struct span address = last_hex_digits(span_take_until(line, ':'), ADDRESS_DIGITS_MAX);
        struct span rest = *line;

        *row = (struct md_row){.digits = (uint8_t)address.length};
        if (address.length < ADDRESS_DIGITS_MIN || !span_to_hex(address, &row->address) ||
            row->address > UINT64_MAX - HEADROOM)
            continue;
        take_words(&rest, row);
        if (row->size > 0 && take_column(&rest, row)) {
            *line = rest;
            return true;
        }
    }
    return false;
}
