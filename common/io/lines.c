#include "common/io/lines.h"

#include <iconv.h>

#include "common/base/diag.h"

enum {
    LINE_LIMIT = 256 << 20,
    /* Twice the lines of the deepest stack, with a source line for each frame. */
    LINES_WITHOUT_RECORD_MAX = 1 << 18,
    UNCHECKED_LINES = 256, /* after each record that is found while a pipe is copied */
    SNIFF_SIZE = 64,
    /* Bounds each search for LF, which in a file with only CR would run to the buffer's end. */
    SEARCH_STEP = 512,
    PLAIN_STEP = 16 << 10, /* searched for CR at once; it stays in the cache for the lines */
};

static const uint8_t REPLACEMENT_CHARACTER[] = {0xef, 0xbf, 0xbd};

static bool is_text_byte(uint8_t c)
{
    return (c >= ' ' && c != 0x7f && c < 0xf8) || (c >= '\a' && c <= '\r') || c == '\033';
}

/* Without a byte-order mark, UTF-16 shows as ASCII with a zero beside each character. */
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

static void extend_plain_bytes(struct lines *lines)
{
    const size_t known = lines_plain_bytes(lines).length;
    const size_t step = (size_t)min_u64(input_fill(lines->in, 0) - known, PLAIN_STEP);
    const uint8_t *from = input_data(lines->in) + known;
    const uint8_t *carriage = memchr(from, '\r', step);

    lines->plain_start = input_offset(lines->in);
    lines->plain_end = lines->plain_start + known + (carriage ? (size_t)(carriage - from) : step);
}

struct span lines_more_plain_bytes(struct lines *lines)
{
    const size_t known = lines_plain_bytes(lines).length;

    if (known > 0 && known < PLAIN_STEP / 2)
        extend_plain_bytes(lines);
    return lines_plain_bytes(lines);
}

/* A terminal, or a transfer in text mode, turns CRLF into CRCRLF. */
static struct span next_in_bytes(struct lines *lines)
{
    const size_t length = measure_line(lines);
    struct span ahead = input_peek(lines->in, length + 2);

    if (span_is(span_after(ahead, length), "\r\r"))
        ahead = input_peek(lines->in, length + 3);

    const struct span end = span_after(ahead, length);
    const bool is_long_end = span_is(end, "\r\n") || span_is(end, "\r\r\n");

    lines->unfinished = end.length == 0;
    input_skip(lines->in, length + (is_long_end ? end.length : !lines->unfinished));
    if (span_starts_with(end, "\n") && input_offset(lines->in) >= lines->plain_end)
        extend_plain_bytes(lines);
    return (struct span){ahead.data, length};
}

/* The code unit `offset` bytes ahead, or NONE at the end. */
static uint32_t peek_unit(struct lines *lines, size_t offset)
{
    if (input_fill(lines->in, offset + 2) < offset + 2)
        return NONE;
    return load_u16(input_data(lines->in) + offset, lines->encoding == TEXT_UTF16_BIG);
}

/* Opened at first use, and kept until the process ends. */
static iconv_t utf16_converter(const struct lines *lines)
{
    static iconv_t converters[2];
    const bool big_endian = lines->encoding == TEXT_UTF16_BIG;

    if (!converters[big_endian]) {
        iconv_t opened = iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE");

        if ((intptr_t)opened == -1)
            fail("%s: is UTF-16, and this system's iconv has no converter for it; install the C "
                 "library's gconv modules, or save the file as UTF-8",
                 lines->in->name);
        converters[big_endian] = opened;
    }
    return converters[big_endian];
}

/* Converts the next `length` bytes. A code unit that iconv rejects becomes U+FFFD. */
static struct span convert_utf16(struct lines *lines, size_t length)
{
    /* A code unit takes at most three bytes of UTF-8. */
    size_t room = length / 2 * 3;
    char *from = (char *)input_data(lines->in);
    char *to;

    output_clear(&lines->converted);
    to = (char *)output_reserve(&lines->converted, room);
    while (iconv(utf16_converter(lines), &from, &length, &to, &room) == (size_t)-1) {
        memcpy(to, REPLACEMENT_CHARACTER, sizeof REPLACEMENT_CHARACTER);
        to += sizeof REPLACEMENT_CHARACTER;
        room -= sizeof REPLACEMENT_CHARACTER;
        from += 2;
        length -= 2;
    }
    output_advance(&lines->converted, (uint8_t *)to);
    return output_contents(&lines->converted);
}

static struct span next_in_utf16(struct lines *lines)
{
    size_t length = 0;
    uint32_t end;

    while ((end = peek_unit(lines, length)) != NONE && end != '\n' && end != '\r') {
        length += 2;
        check_length(lines, length / 2);
    }

    const size_t returns = end != '\r' ? 0 : peek_unit(lines, length + 2) == '\r' ? 2 : 1;
    const size_t end_units = peek_unit(lines, length + 2 * returns) == '\n' ? returns + 1 : 1;
    const struct span line = convert_utf16(lines, length);

    lines->unfinished = end == NONE;
    input_discard(lines->in, length + 2 * end_units);
    return line;
}

bool lines_next_of_any_kind(struct lines *lines, struct span *line)
{
    if (input_fill(lines->in, 1) == 0)
        return false;
    lines->number++;
    *line = lines->encoding == TEXT_BYTES ? next_in_bytes(lines) : next_in_utf16(lines);
    *line = without_byte_order_marks(*line);
    return true;
}

void lines_check_distance(const struct lines *lines, uint64_t last_record)
{
    if (lines->number - last_record > LINES_WITHOUT_RECORD_MAX)
        fail("%s:%" PRIu64 ": found no record in the last 262,144 lines; either a stack has no "
             "end, or the rest is not a trace",
             lines->in->name, lines->number);
}

void lines_make_seekable(struct input *in, bool (*is_record)(struct span line, const void *context),
                         const void *context)
{
    if (in->seekable)
        return;

    struct lines lines = lines_open(in);
    uint64_t checked_from = 0;

    input_begin_copy(in);
    for (struct span line; lines_next(&lines, &line);) {
        if (!is_record || lines.number < checked_from)
            continue;
        if (is_record(line, context))
            checked_from = lines.number + UNCHECKED_LINES;
        else
            lines_check_distance(&lines, checked_from);
    }
    input_end_copy(in);
    lines_close(&lines);
}
