/*
 * Lines of a text file, however it was saved: with LF, CRLF or CR, a byte-order mark, or as UTF-16
 * in either byte order. Lines come out as UTF-8, without their ends.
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
};

/* The caller keeps `in`. */
struct lines lines_open(struct input *in);
/* `line` is good until the next call. Fails on a line of more than 256 MiB. */
bool lines_next(struct lines *lines, struct span *line);
void lines_close(struct lines *lines);

/* Whether a file that starts with these bytes is text. Line noise in a log does not spoil that. */
bool looks_like_text(struct span start);

#endif
