#include "common/io/lines.h"

#include "common/base/diag.h"

enum {
    LINE_LIMIT = 256 << 20,
    SNIFF_SIZE = 64,
    /*
     * Line ends are sought in steps, or a file with only one kind would be searched over and over.
     */
    SEARCH_STEP = 512,
};

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

static bool is_text_byte(uint8_t c)
{
    return (c >= ' ' && c != 0x7f && c < 0xf8) || (c >= '\a' && c <= '\r') || c == '\033';
}

/* Without a mark, UTF-16 shows as ASCII with a zero beside each character. */
static bool is_ascii_as_utf16(struct span start, bool big_endian)
{
    const size_t length = (size_t)min_u64(start.length, SNIFF_SIZE);

    for (size_t i = 0; i + 1 < length; i += 2) {
        const uint16_t unit = load_u16((const uint8_t *)start.data + i, big_endian);

        if (unit >= 0x80 || !is_text_byte((uint8_t)unit))
            return false;
    }
    return length >= 4;
}

static enum text_encoding detect_encoding(struct span start)
{
    if (span_starts_with(start, "\xff\xfe") || is_ascii_as_utf16(start, false))
        return TEXT_UTF16_LITTLE;
    if (span_starts_with(start, "\xfe\xff") || is_ascii_as_utf16(start, true))
        return TEXT_UTF16_BIG;
    return TEXT_BYTES;
}

bool looks_like_text(struct span start)
{
    size_t odd = 0;

    if (detect_encoding(start) != TEXT_BYTES)
        return true;
    for (size_t i = 0; i < start.length; i++)
        odd += !is_text_byte((uint8_t)start.data[i]);
    return odd * 16 <= start.length;
}

struct lines lines_open(struct input *in)
{
    return (struct lines){.in = in, .encoding = detect_encoding(input_peek(in, SNIFF_SIZE))};
}

void lines_close(struct lines *lines)
{
    output_free(&lines->converted);
}

static void check_length(const struct lines *lines, size_t length)
{
    if (length > LINE_LIMIT)
        fail("%s:%" PRIu64 ": the line is longer than the limit of 256 MiB; is this a text file?",
             lines->in->name, lines->number);
}

/* The length of the line at the front of the input, all of which is then available. */
static size_t measure_line(struct lines *lines)
{
    size_t length = 0;

    for (;;) {
        const size_t step =
            (size_t)min_u64(input_fill(lines->in, length + 1) - length, SEARCH_STEP);
        const uint8_t *from = input_data(lines->in) + length;
        const uint8_t *feed = memchr(from, '\n', step);
        const uint8_t *carriage = memchr(from, '\r', feed ? (size_t)(feed - from) : step);

        if (carriage || feed)
            return length + (size_t)((carriage ? carriage : feed) - from);
        if (step == 0)
            return length;
        length += step;
        check_length(lines, length);
    }
}

static struct span next_in_bytes(struct lines *lines)
{
    const size_t length = measure_line(lines);
    const struct span ahead = input_peek(lines->in, length + 2);
    const struct span end = span_after(ahead, length);

    lines->unfinished = end.length == 0;
    input_skip(lines->in, length + (span_is(end, "\r\n") ? 2 : !lines->unfinished));
    return (struct span){ahead.data, length};
}

/* The next code unit, or NONE at the end. */
static uint32_t peek_unit(struct lines *lines)
{
    if (input_fill(lines->in, 2) < 2)
        return NONE;
    return load_u16(input_data(lines->in), lines->encoding == TEXT_UTF16_BIG);
}

static void put_utf8(struct output *out, uint32_t code)
{
    static const uint8_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

    output_char(out, (char)(lead[more] | code >> 6 * more));
    for (int i = more - 1; i >= 0; i--)
        output_char(out, (char)(0x80 | (code >> 6 * i & 0x3f)));
}

static struct span next_in_utf16(struct lines *lines)
{
    uint32_t code = peek_unit(lines);

    output_clear(&lines->converted);
    for (; code != NONE && code != '\n' && code != '\r'; code = peek_unit(lines)) {
        input_skip(lines->in, 2);
        if (code >> 10 == 0xd800 >> 10 && peek_unit(lines) >> 10 == 0xdc00 >> 10) {
            code = 0x10000 + ((code & 0x3ff) << 10 | (peek_unit(lines) & 0x3ff));
            input_skip(lines->in, 2);
        }
        put_utf8(&lines->converted, code);
        check_length(lines, lines->converted.used);
    }
    lines->unfinished = code == NONE;
    input_discard(lines->in, 2);
    if (code == '\r' && peek_unit(lines) == '\n')
        input_skip(lines->in, 2);
    return output_contents(&lines->converted);
}

bool lines_next(struct lines *lines, struct span *line)
{
    if (input_fill(lines->in, 1) == 0)
        return false;
    lines->number++;
    *line = lines->encoding == TEXT_BYTES ? next_in_bytes(lines) : next_in_utf16(lines);
    /* On any line, since files get joined with cat. */
    while (span_take_prefix(line, BYTE_ORDER_MARK))
        continue;
    return true;
}
