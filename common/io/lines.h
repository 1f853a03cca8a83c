/*
 * Lines of a text file, however it was saved: with LF, CRLF, CRCRLF or CR, a byte-order mark, or as
 * UTF-16 in either byte order. Lines come out as UTF-8, without their ends.
 */
#ifndef UBT_IO_LINES_H
#define UBT_IO_LINES_H

#include "common/io/input.h"
#include "common/io/output.h"

enum text_encoding {
    TEXT_BYTES,
    TEXT_UTF16_LITTLE,
    TEXT_UTF16_BIG,
};

struct lines {
    struct input *in;
    uint64_t number; /* of the line last returned, from 1 */
    bool unfinished; /* that line had no end: the file may have been cut in it */
    enum text_encoding encoding;
    struct output converted;
    /* Between these offsets the input has been found to hold no CR, so only LF need be sought. */
    uint64_t plain_start, plain_end;
};

/* The caller keeps `in`. */
struct lines lines_open(struct input *in);
void lines_close(struct lines *lines);

/*
 * For a loop that splits lines itself: what is ahead and has no line end but LF. It may be empty,
 * and may stop inside a line. lines_skip() then moves past whole lines of it.
 */
static inline struct span lines_plain_bytes(const struct lines *lines)
{
    const struct input *in = lines->in;
    const uint64_t offset = input_offset(in);
    const bool is_plain = offset >= lines->plain_start && offset < lines->plain_end;

    return span_of_bytes(input_data(in),
                         is_plain ? (size_t)min_u64(lines->plain_end - offset, in->end - in->start)
                                  : 0);
}

/* The same, but first it adds to them if they are few. */
struct span lines_more_plain_bytes(struct lines *lines);

/* Any line may start with byte-order marks, since files get joined with cat. */
static inline struct span without_byte_order_marks(struct span line)
{
    while (UNLIKELY(span_take_prefix(&line, "\xef\xbb\xbf")))
        continue;
    return line;
}

static inline void lines_skip(struct lines *lines, size_t count, size_t bytes)
{
    input_skip(lines->in, bytes);
    lines->number += count;
}

/* For lines_next(). */
bool lines_next_of_any_kind(struct lines *lines, struct span *line);

/* `line` is valid until the next call. Fails on a line of more than 256 MiB. */
static inline bool lines_next(struct lines *lines, struct span *line)
{
    const struct span plain = lines_plain_bytes(lines);
    const char *feed = memchr(plain.data, '\n', plain.length);

    /* The second case may be a byte-order mark. */
    if (UNLIKELY(!feed || (uint8_t)*plain.data == 0xef))
        return lines_next_of_any_kind(lines, line);
    *line = (struct span){plain.data, (size_t)(feed - plain.data)};
    lines_skip(lines, 1, line->length + 1);
    lines->unfinished = false;
    return true;
}

/* Fails if the current line is too far from `last_record`: the input may have no end. */
void lines_check_distance(const struct lines *lines, uint64_t last_record);

/*
 * As input_make_seekable(), but it refuses a line that is too long as that arrives. With
 * `is_record`, which need not see every line, it also does what lines_check_distance() does.
 */
void lines_make_seekable(struct input *in, bool (*is_record)(struct span line, const void *context),
                         const void *context);

/* Whether a file that starts with these bytes is text. Some serial line noise is allowed. */
bool looks_like_text(struct span start);

#endif
