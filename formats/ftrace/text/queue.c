#include "formats/ftrace/text/queue.h"

enum {
    KEPT_TEXT_MAX = 4096 /* a larger buffer is not reused for the next record */
};

static void copy_line(struct text_record *record, const struct ftrace_line *line)
{
    const char *start = line->comm.length > 0 ? line->comm.data : line->body.data;
    const size_t offset = (size_t)(line->body.data - start);

    array_reserve(&record->text, offset + line->body.length + 1);
    memcpy(record->text.items, start, offset + line->body.length);
    record->line = *line;
    record->line.comm.data = record->text.items;
    record->line.body.data = record->text.items + offset;
}

/* The lines of function_graph stay where they are, since their order is their nesting. */
static bool belongs_before(const struct ftrace_line *line, const struct ftrace_line *other)
{
    return line->time < other->time && line->kind == LINE_EVENT && other->kind == LINE_EVENT;
}

struct text_record *text_queue_push(struct text_queue *queue, const struct ftrace_line *line,
                                    uint64_t number)
{
    size_t place = queue->count++;

    if (UNLIKELY(!queue->records))
        queue->records = allocate(TEXT_QUEUE_SIZE, sizeof *queue->records);
    /* A line that is earlier than everything in a full queue cannot be reordered. */
    if (UNLIKELY(place > 0 && belongs_before(line, &text_queue_at(queue, place - 1)->line)) &&
        (place < TEXT_QUEUE_SIZE - 1 || !belongs_before(line, &text_queue_at(queue, 0)->line))) {
        const struct text_record spare = *text_queue_at(queue, place);

        for (; place > 0 && belongs_before(line, &text_queue_at(queue, place - 1)->line); place--)
            *text_queue_at(queue, place) = *text_queue_at(queue, place - 1);
        *text_queue_at(queue, place) = spare;
    }

    struct text_record *record = text_queue_at(queue, place);

    copy_line(record, line);
    record->number = number;
    record->kernel.frames.count = record->user.frames.count = 0;
    record->kernel.is_given = record->user.is_given = false;
    return record;
}

void text_queue_pop(struct text_queue *queue)
{
    struct text_record *record = text_queue_at(queue, 0);

    if (UNLIKELY(record->text.capacity > KEPT_TEXT_MAX))
        array_free(&record->text);
    queue->first++;
    queue->count--;
}

struct text_record *text_queue_last_on(const struct text_queue *queue, uint32_t cpu)
{
    for (size_t place = queue->count; place > 0; place--)
        if (text_queue_at(queue, place - 1)->line.cpu == cpu)
            return text_queue_at(queue, place - 1);
    return NULL;
}

void text_queue_free(struct text_queue *queue)
{
    for (size_t i = 0; queue->records && i < TEXT_QUEUE_SIZE; i++) {
        array_free(&queue->records[i].text);
        array_free(&queue->records[i].kernel.frames);
        array_free(&queue->records[i].user.frames);
    }
    free(queue->records);
}
