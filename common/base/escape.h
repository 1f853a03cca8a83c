/*
 * Escapes names from a trace, so that no output format takes them for syntax. In every style the
 * result is valid UTF-8 without control characters: those, and bytes that are not UTF-8, become
 * \xNN unless the style has a notation of its own.
 */
#ifndef UBT_BASE_ESCAPE_H
#define UBT_BASE_ESCAPE_H

#include "common/base/span.h"

enum escape_style {
    ESCAPE_TERMINAL,
    ESCAPE_TSV,       /* also \t, \n, \r and \\ */
    ESCAPE_TSV_FRAME, /* as TSV, and \x3b for the semicolon that joins frames */
    ESCAPE_FOLDED,    /* a semicolon becomes a colon, as other stack collapsers have it */
    ESCAPE_JSON,      /* the inside of a string */
    ESCAPE_XML,       /* text, or an attribute value in either kind of quotes */
    ESCAPE_MARKDOWN,  /* inside a line of prose; a name is safer in markdown_code() */
};

enum {
    ESCAPE_STYLES = ESCAPE_MARKDOWN + 1
};

enum {
    ESCAPE_SIZE = 20
};

/* How many bytes at the start of `text` are ASCII that needs no escaping. */
size_t escape_plain_length(struct span text, enum escape_style style);

/* Takes one character off `text`, which must not be empty. Returns the length of `result`. */
size_t escape_character(struct span *text, enum escape_style style, char result[ESCAPE_SIZE]);

/* Whether the text needs no escaping for a terminal. */
bool escape_is_printable(struct span text);

/* How many characters the text has once it is escaped for a terminal. */
size_t escape_width(struct span text);

#endif
