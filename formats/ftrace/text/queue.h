/*
 * Holds the latest records of ftrace text, in time order. A record's stack is printed after it,
 * perhaps after records of other CPUs, so it cannot be written at once. A zeroed struct is empty.
 */
#ifndef UBT_FTRACE_TEXT_QUEUE_H
#define UBT_FTRACE_TEXT_QUEUE_H

#include "common/base/array.h"
#include "formats/ftrace/text/line.h"

enum {
    TEXT_QUEUE_SIZE = 512
};

struct text_callers {
    ARRAY(uint32_t) frames; /* leaf first */
    bool is_given;
};

struct text_record {
    struct ftrace_line line; /* it points into `text` */
    uint64_t number;
    ARRAY(char) text;
    struct text_callers kernel, user;
};

struct text_queue {
    struct text_record *records; /* a ring */
    size_t first;
    size_t count;
};

/* Counting from the oldest. */
static inline struct text_record *text_queue_at(const struct text_queue *queue, size_t index)
{
    return &queue->records[(queue->first + index) % TEXT_QUEUE_SIZE];
}

/* Inserts a copy of a parsed line, for which there must be room. Valid until the next push. */
struct text_record *text_queue_push(struct text_queue *queue, const struct ftrace_line *line,
                                    uint64_t number);
/* Drops the oldest. */
void text_queue_pop(struct text_queue *queue);
/* The latest record of a CPU, or NULL. */
struct text_record *text_queue_last_on(const struct text_queue *queue, uint32_t cpu);
void text_queue_free(struct text_queue *queue);

#endif
