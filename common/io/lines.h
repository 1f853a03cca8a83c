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

/* For lines_next(). */
bool lines_next_of_any_kind(struct lines *lines, struct span *line);

/* `line` is valid until the next call. Fails on a line of more than 256 MiB. */
static inline bool lines_next(struct lines *lines, struct span *line)
{
    struct input *in = lines->in;
    const uint64_t offset = input_offset(in);

    if (UNLIKELY(offset < lines->plain_start || offset >= lines->plain_end))
        return lines_next_of_any_kind(lines, line);

    const uint8_t *start = input_data(in);
    const uint8_t *feed =
        memchr(start, '\n', (size_t)min_u64(lines->plain_end - offset, in->end - in->start));

    /* The second case may be a byte-order mark. */
    if (UNLIKELY(!feed || *start == 0xef))
        return lines_next_of_any_kind(lines, line);
    *line = span_of_bytes(start, (size_t)(feed - start));
    input_skip(in, line->length + 1);
    lines->number++;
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
