/* One of Chrome's trace events, as it is written. */
#ifndef UBT_CHROME_READ_EVENT_H
#define UBT_CHROME_READ_EVENT_H

#include "formats/chrome/read/arguments.h"

/* Microseconds as the nearest nanosecond, and the picoseconds from there. */
struct chrome_stamp {
    int64_t nanoseconds;
    int32_t picoseconds;
    bool is_known;
    bool is_given; /* perhaps as something that is no time */
};

/* A pid or a tid, which some writers give as text. */
struct chrome_task {
    uint32_t number; /* NONE if it is absent or no such number */
    uint32_t text;   /* then: its text in the log's names, or NONE */
};

struct chrome_event {
    char phase;    /* NUL if it has none */
    uint32_t name; /* in the log's names, or NONE */
    struct chrome_task process, thread;
    struct chrome_stamp time, duration;
    bool has_global_id; /* its id is not of one process */
    struct output category;
    struct output id; /* with its scope */
    struct chrome_arguments arguments;
    struct v8_chunk chunk; /* set its log in a zeroed struct */
};

/* Reads the members of an object that has been entered. */
void chrome_read_event(struct chrome_event *event, struct json *json);
/* Not known if the value is no number, or out of range. */
struct chrome_stamp chrome_stamp_of(const struct json_value *value);
void chrome_event_free(struct chrome_event *event);

#endif
