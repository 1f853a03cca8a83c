/* The lines of ftrace text in a file, which is either that text or a systrace's HTML around it. */
#ifndef UBT_FTRACE_TEXT_SOURCE_H
#define UBT_FTRACE_TEXT_SOURCE_H

#include "common/io/lines.h"

enum source_place {
    SOURCE_PLAIN, /* the file is no HTML */
    SOURCE_MARKUP,
    SOURCE_SCRIPT_START, /* in an element of trace data, before its first line */
    SOURCE_SCRIPT,
    SOURCE_STRING, /* in the JavaScript string of an old systrace */
};

struct text_source {
    struct lines lines;
    enum source_place place;
};

/* Close its `lines`. */
struct text_source text_source_open(struct input *in);

/* For text_source_next(). */
bool text_source_next_in_html(struct text_source *source, struct span *line);

/* As lines_next(). */
static inline bool text_source_next(struct text_source *source, struct span *line)
{
    return LIKELY(source->place == SOURCE_PLAIN) ? lines_next(&source->lines, line)
                                                 : text_source_next_in_html(source, line);
}

#endif
