/* An event's "args" as a list of arguments. Nested values get names such as data.frames[0].url. */
#ifndef UBT_CHROME_READ_ARGUMENTS_H
#define UBT_CHROME_READ_ARGUMENTS_H

#include "formats/chrome/read/cpu_profile.h"

struct chrome_arguments {
    struct output list; /* see common/stream/arguments.h */
    bool truncated;
    struct output path; /* of the value being read */
};

/* Adds an object that has been entered to the list. The parts of a V8 profile go to `chunk`. */
void chrome_read_arguments(struct chrome_arguments *arguments, struct json *json,
                           struct v8_chunk *chunk);
/* The first argument of that name. Its value is empty text if there is none. */
struct argument chrome_find_argument(const struct chrome_arguments *arguments, const char *name);
/* Parses text that is a number and nothing else; some writers put numbers in quotes. */
bool chrome_number_in_text(struct span text, struct json_number *number);
/* A number as an integer if it is one, and else as a double. `text` is as written. */
struct argument chrome_number_argument(struct json_number number, struct span text);

#endif
