#include "tools/ubt-replay/line_queue.h"

enum {
    LOOK_AHEAD = 1 << 16, /* lines; up to twice as many wait */
    TEXT_SIZE_MAX = 8 << 20,
    REPEAT_LINES_MAX = 256,
};

static int compare_lines(const void *left, const void *right)
{
    const struct line *a = left;
    const struct line *b = right;

    return a->time != b->time ? compare_u64(a->time, b->time) : compare_u64(a->serial, b->serial);
}

/* An event may be read after the calls around it have ended. */
static void indent_event(struct line_queue *queue, struct line *line)
{
    if (line->thread == NONE)
        return;
    array_extend(&queue->ends, (size_t)line->thread + 1);

    struct call_ends *ends = &queue->ends.items[line->thread];

    if (line->kind == LINE_CALL) {
        array_extend(&ends->times, (size_t)line->level + 1);
        ends->times.count = (size_t)line->level + 1;
        *array_last(&ends->times) = line->time + line->duration;
    } else if (line->kind == LINE_EVENT) {
        while (ends->times.count > 0 && *array_last(&ends->times) <= line->time)
            ends->times.count--;
        line->level = (uint32_t)max_u64(line->level, ends->times.count);
    }
}

static void free_text(struct line_queue *queue, const struct line *line)
{
    queue->text_size -= span_of(line->text).length;
    free(line->text);
}

static void print_oldest(struct line_queue *queue, size_t count)
{
    struct line *lines = queue->lines.items;
    size_t in_order = 1;

    if (count == 0)
        return;
    while (in_order < count && lines[in_order - 1].time <= lines[in_order].time)
        in_order++;
    if (in_order < count)
        qsort(lines, count, sizeof *lines, compare_lines);
    for (size_t i = 0; i < count; i++) {
        indent_event(queue, &lines[i]);
        print_line(&queue->printer, &lines[i]);
        free_text(queue, &lines[i]);
    }
    queue->printed += count;
    queue->lines.count -= count;
    memmove(lines, lines + count, queue->lines.count * sizeof *lines);
}

void line_queue_print_all(struct line_queue *queue)
{
    print_oldest(queue, queue->lines.count);
}

void line_queue_free(struct line_queue *queue)
{
    for (size_t i = 0; i < queue->ends.count; i++)
        array_free(&queue->ends.items[i].times);
    array_free(&queue->ends);
    array_free(&queue->lines);
}

uint64_t line_queue_add(struct line_queue *queue, struct line line)
{
    if (queue->text_size > TEXT_SIZE_MAX)
        line_queue_print_all(queue);
    if (queue->lines.count == (size_t)2 * LOOK_AHEAD)
        print_oldest(queue, LOOK_AHEAD);
    line.serial = queue->printed + queue->lines.count;
    queue->text_size += span_of(line.text).length;
    array_push(&queue->lines, line);
    return line.serial;
}

void line_queue_set_text(struct line_queue *queue, struct line *line, struct span text)
{
    line->text = copy_span(text);
    queue->text_size += text.length;
}

struct line *line_queue_find(struct line_queue *queue, uint64_t serial)
{
    return serial < queue->printed ? NULL : &queue->lines.items[serial - queue->printed];
}

static bool is_repeat(const struct line *first, const struct line *again, uint32_t thread)
{
    return first->label == again->label && first->level == again->level &&
           first->kind == LINE_CALL && again->kind == LINE_CALL && first->marks == again->marks &&
           first->thread == thread && again->thread == thread && first->comm == again->comm &&
           (first->text == again->text || span_equal(span_of(first->text), span_of(again->text)));
}

/*
 * The call is a repeat if its lines equal the same number of lines just before it, levels included.
 */
void line_queue_collapse(struct line_queue *queue, uint64_t serial)
{
    const size_t place = (size_t)(serial - queue->printed);
    const size_t size = queue->lines.count - place;

    if (size > place || size > REPEAT_LINES_MAX)
        return;

    const struct line *again = &queue->lines.items[place];
    struct line *first = &queue->lines.items[place - size];

    for (size_t i = 0; i < size; i++)
        if (!is_repeat(&first[i], &again[i], again->thread))
            return;
    for (size_t i = 0; i < size; i++) {
        first[i].calls += again[i].calls;
        first[i].duration += again[i].duration;
        if (again[i].text)
            free_text(queue, &again[i]);
    }
    queue->lines.count = place;
}
