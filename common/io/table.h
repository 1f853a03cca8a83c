/*
 * The table printer: the same rows as aligned text or Markdown for people, or as TSV or JSON for
 * scripts. Cells are given left to right, and a row ends with its last column. Text waits for
 * table_end(), to learn the widths; the others are written as they come.
 *
 * TSV is a header line of keys and then the rows. JSON is an array of objects with those keys.
 */
#ifndef UBT_IO_TABLE_H
#define UBT_IO_TABLE_H

#include "common/base/array.h"
#include "common/io/output.h"

enum table_style {
    TABLE_TEXT,
    TABLE_TSV,
    TABLE_JSON,
    TABLE_MARKDOWN,
};

enum column_kind {
    COLUMN_TEXT,     /* aligned left; all others right */
    COLUMN_ID,       /* 12345 */
    COLUMN_COUNT,    /* 12,345 for people */
    COLUMN_DURATION, /* nanoseconds; 12.35 us for people */
    COLUMN_SHARE,    /* parts per million; 1.2% for people */
};

struct column {
    const char *key;   /* for scripts, with its unit: "self_ns". NULL hides the column from them */
    const char *title; /* for people. NULL hides the column from them */
    enum column_kind kind;
};

/* The last column of a table whose figures may be lower bounds. Only scripts see it. */
#define LOWER_BOUND_COLUMN ((struct column){"lower_bound", NULL, COLUMN_ID})

struct table {
    struct output *out;
    enum table_style style;
    const struct column *columns;
    size_t column_count;
    bool bold_titles;    /* for the caller to set */
    size_t screen_width; /* likewise; long texts are shortened to fit it, unless it is 0 */
    bool keeps_texts;    /* likewise; long texts wrap instead, as source code should */
    bool never_wraps;    /* likewise; even a name of ordinary length is shortened */
    size_t screen_lines; /* likewise; rows that do not fit in so many are left out, unless 0 */
    uint64_t more_rows;  /* likewise; those that it left out itself, which people are told of */
    size_t column;       /* of the next cell */
    bool row_begun;
    bool cell_is_bound; /* the next one */
    bool row_has_bound;
    uint64_t rows;
    struct output cells; /* as text, each ended by a NUL */
};

static inline bool table_is_for_people(enum table_style style)
{
    return style == TABLE_TEXT || style == TABLE_MARKDOWN;
}

/* The caller keeps `columns`. */
struct table table_begin(struct output *out, enum table_style style, const struct column *columns,
                         size_t column_count);
void table_text(struct table *table, struct span text);
/* The tool's own words, which Markdown does not set as code. */
void table_words(struct table *table, const char *words);
void table_number(struct table *table, uint64_t value);
/* A difference; people see its sign even when it is positive. */
void table_change(struct table *table, uint64_t from, uint64_t to);
void table_share(struct table *table, uint64_t part, uint64_t whole);
/* If `is_bound`, the number in the next cell is a lower bound: people see ">=" before it. */
void table_mark_bound(struct table *table, bool is_bound);
/* The cell of LOWER_BOUND_COLUMN: 1 if a cell of this row was marked, else 0. */
void table_lower_bound(struct table *table);
/* No value: "-", or null. */
void table_blank(struct table *table);
void table_end(struct table *table);

#endif
