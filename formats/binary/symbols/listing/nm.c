/* The layouts of nm. */
#include "formats/binary/symbols/listing/row.h"
#include "formats/encoding/text/scan.h"

enum {
    LONGEST_FILE_PREFIX = 4096,
    PADDED_ADDRESS_DIGITS = 8,
    LONGEST_ADDRESS_DIGITS = 16,
    SYSV_COLUMNS = 7,
};

size_t row_take_number(struct span *text, uint64_t *value)
{
    const char *data = text->data;
    uint64_t result = 0;
    size_t start = 0;

    while (start < text->length && is_blank(data[start]))
        start++;
    if (start + 2 < text->length && data[start] == '0' && (data[start + 1] | 0x20) == 'x')
        start += 2;

    const size_t limit = (size_t)min_u64(text->length, start + LONGEST_ADDRESS_DIGITS);
    size_t end = start;

    for (uint32_t eight; limit - end >= 8 && eight_hex_digits(*text, end, &eight); end += 8)
        result = result << 32 | eight;
    for (; end < limit && hex_digit(data[end]) >= 0; end++)
        result = result * 16 + (uint64_t)hex_digit(data[end]);
    /* What is not ASCII may be a no-break space. */
    if (end == start || (end < text->length && !is_blank(data[end]) && (uint8_t)data[end] < 0x80))
        return 0;
    *value = result;
    *text = span_after(*text, end);
    return end - start;
}

/* The address must be known by now. */
static bool set_type(struct listing_row *row, struct span type)
{
    if (type.length != 1)
        return false;

    const char letter = type.data[0];

    row->kind = ROW_CODE;
    switch (letter) {
    case 'T':
    case 'i':
        row->symbol.binding = BINDING_GLOBAL;
        break;
    case 'W':
        row->symbol.binding = BINDING_WEAK;
        break;
    case 't':
        row->symbol.binding = BINDING_LOCAL;
        break;
    case 'w':
        row->symbol.binding = BINDING_WEAK_LOCAL;
        /*
         * Some programs print 0 as the address of an undefined weak symbol; others leave it blank.
         */
        if (row->symbol.address == 0)
            row->kind = ROW_NO_ADDRESS;
        break;
    default:
        row->kind = strchr("AaCcNnUv", letter) ? ROW_NO_ADDRESS : ROW_DATA;
    }
    return letter == '?' || is_letter(letter);
}

/*
 * A tab sets off the source line of nm -l and the module of kallsyms, but pasting turns it into
 * blanks. A demangled name has only single blanks, and no word in brackets as its second.
 */
static struct span without_columns(struct span text)
{
    text = span_trim(text);
    text = span_take_until(&text, '\t');
    if (text.length == 0 || !memchr(text.data, ' ', text.length))
        return text;
    text.length = span_find(text, "  ");

    struct span rest = text;
    const struct span first = span_take_word(&rest);
    const struct span second = span_take_word(&rest);
    const bool is_module = span_starts_with(second, "[") && span_ends_with(second, "]");
    const bool is_source = span_starts_with(second, "/") && is_digit(text.data[text.length - 1]);

    return is_module || is_source ? first : span_trim(text);
}

/*
 * Whether the text is all printable ASCII without blanks. It must have at least eight bytes, which
 * are tested together.
 */
static bool is_one_word(struct span text)
{
    uint64_t odd = 0;

    for (size_t i = 0; i < text.length; i += 8) {
        const uint64_t bytes = eight_bytes(text, (size_t)min_u64(i, text.length - 8));

        odd |= bytes | (bytes - EACH_BYTE('!'));
    }
    return (odd & EACH_BYTE(0x80)) == 0;
}

/* What follows the address on most lines of a map: " T long_name". */
static bool is_plain_type_and_name(struct span rest)
{
    return rest.length >= 3 + 8 && rest.data[0] == ' ' && is_letter(rest.data[1]) &&
           rest.data[2] == ' ' && is_one_word(span_after(rest, 3));
}

/* Returns how many digits the address has, or 0. */
static size_t parse_bsd(struct span line, struct listing_row *row)
{
    *row = (struct listing_row){.layout = LAYOUT_BSD};

    const size_t digits = row_take_number(&line, &row->symbol.address);

    if (digits == 0)
        return 0;
    if (is_plain_type_and_name(line)) {
        row->symbol.name = span_after(line, 3);
        return set_type(row, (struct span){line.data + 1, 1}) ? digits : 0;
    }

    struct span type = span_take_word(&line);

    if (type.length > 0 && (type.length > 1 || is_digit(type.data[0])) &&
        span_to_hex(type, &row->symbol.size))
        type = span_take_word(&line);
    if (!set_type(row, type))
        return 0;
    row->symbol.name = without_columns(line);
    return row->symbol.name.length > 0 ? digits : 0;
}

bool row_parse_bsd(struct span line, struct listing_row *row)
{
    return parse_bsd(line, row) > 0;
}

/* The prefix of nm -A may itself hold colons and blanks. */
static size_t parse_bsd_after_prefix(struct span line, struct listing_row *row)
{
    for (size_t i = 0; i < line.length && i < LONGEST_FILE_PREFIX; i++) {
        const size_t digits = line.data[i] == ':' ? parse_bsd(span_after(line, i + 1), row) : 0;

        if (digits >= PADDED_ADDRESS_DIGITS)
            return digits;
    }
    return 0;
}

/* What follows the last `separator`, which is dropped; everything if there is none. */
static struct span take_last(struct span *text, char separator)
{
    const struct span whole = span_trim(*text);
    size_t start = whole.length;

    while (start > 0 && whole.data[start - 1] != separator)
        start--;
    *text = (struct span){whole.data, start > 0 ? start - 1 : 0};
    return span_trim(span_after(whole, start));
}

/* From the right, since a demangled name has blanks. */
static bool parse_posix(struct span line, bool sized, struct listing_row *row)
{
    const size_t prefix = span_find(line, ": ");

    *row = (struct listing_row){.layout = LAYOUT_POSIX};
    line = span_after(line, prefix < line.length ? prefix + 2 : 0);
    line = span_take_until(&line, '\t');
    if ((sized && !span_to_hex(take_last(&line, ' '), &row->symbol.size)) ||
        !span_to_hex(take_last(&line, ' '), &row->symbol.address) ||
        !set_type(row, take_last(&line, ' ')))
        return false;
    row->symbol.name = span_trim(line);
    return row->symbol.name.length > 0 && !is_digit(row->symbol.name.data[0]);
}

/* The colon after a file's name stands alone; those of C++ come in pairs, or in [abi:tag]. */
static struct span without_file_prefix(struct span name)
{
    size_t start = 0;

    for (size_t i = 0; i < name.length && name.data[i] != '['; i++) {
        if (span_starts_with(span_after(name, i), "::"))
            break;
        if (name.data[i] == ':')
            start = i + 1;
    }
    return span_trim(span_after(name, start));
}

static bool parse_sysv(struct span line, struct listing_row *row)
{
    struct span columns[SYSV_COLUMNS];

    *row = (struct listing_row){.layout = LAYOUT_SYSV};
    for (size_t i = SYSV_COLUMNS - 1; i > 0; i--)
        columns[i] = take_last(&line, '|');
    row->symbol.name = without_file_prefix(line);
    return span_to_hex(columns[1], &row->symbol.address) && set_type(row, columns[2]) &&
           (columns[4].length == 0 || span_to_hex(columns[4], &row->symbol.size));
}

/* A blank address, a type and a name; or a name and a type. */
static bool parse_undefined(struct span line, struct listing_row *row)
{
    struct span rest = line;
    struct span type = span_take_word(&rest);

    if (span_ends_with(type, ":"))
        type = span_take_word(&rest);
    if (type.length != 1)
        type = take_last(&line, ' ');
    *row = (struct listing_row){.kind = ROW_NO_ADDRESS};
    return span_is(type, "U") || span_is(type, "w") || span_is(type, "v");
}

bool row_parse_nm(struct span line, enum row_layout likely, struct listing_row *row)
{
    struct listing_row other;
    size_t digits = parse_bsd(line, row);

    if (digits == 0)
        digits = parse_bsd_after_prefix(line, row);
    /* "add T c0" and "c0008000 T add" each fit both the BSD and the POSIX layout. */
    if (digits > 0 && !is_digit(row->symbol.name.data[0]) &&
        (likely == LAYOUT_BSD || (likely != LAYOUT_POSIX && digits >= PADDED_ADDRESS_DIGITS)))
        return true;
    if (parse_posix(line, true, &other) || parse_posix(line, false, &other)) {
        *row = other;
        return true;
    }
    return digits > 0 || parse_sysv(line, row) || parse_undefined(line, row);
}
