#include "tools/ubt-replay/backlog.h"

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
static void indent_event(struct backlog *backlog, struct line *line)
{
    if (line->thread == NONE)
        return;
    array_extend(&backlog->ends, (size_t)line->thread + 1);

    struct call_ends *ends = &backlog->ends.items[line->thread];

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

static void free_text(struct backlog *backlog, const struct line *line)
{
    backlog->text_size -= span_of(line->text).length;
    free(line->text);
}

static void print_oldest(struct backlog *backlog, size_t count)
{
    struct line *lines = backlog->lines.items;
    size_t in_order = 1;

    if (count == 0)
        return;
    while (in_order < count && lines[in_order - 1].time <= lines[in_order].time)
        in_order++;
    if (in_order < count)
        qsort(lines, count, sizeof *lines, compare_lines);
    for (size_t i = 0, next = 0; i < count; i++) {
        if (i == next) {
            for (next++; next < count && lines[i].marks & lines[next].marks & MARK_FOLDS; next++)
                lines[i].calls++;
            indent_event(backlog, &lines[i]);
            print_line(&backlog->printer, &lines[i]);
        }
        free_text(backlog, &lines[i]);
    }
    backlog->printed += count;
    backlog->lines.count -= count;
    memmove(lines, lines + count, backlog->lines.count * sizeof *lines);
}

void backlog_print_all(struct backlog *backlog)
{
    print_oldest(backlog, backlog->lines.count);
}

void backlog_free(struct backlog *backlog)
{
    for (size_t i = 0; i < backlog->ends.count; i++)
        array_free(&backlog->ends.items[i].times);
    array_free(&backlog->ends);
    array_free(&backlog->lines);
}

uint64_t backlog_add(struct backlog *backlog, struct line line)
{
    if (backlog->text_size > TEXT_SIZE_MAX)
        backlog_print_all(backlog);
    if (backlog->lines.count == (size_t)2 * LOOK_AHEAD)
        print_oldest(backlog, LOOK_AHEAD);
    line.serial = backlog->printed + backlog->lines.count;
    backlog->text_size += span_of(line.text).length;
    array_push(&backlog->lines, line);
    return line.serial;
}

void backlog_set_text(struct backlog *backlog, struct line *line, struct span text)
{
    line->text = copy_span(text);
    backlog->text_size += text.length;
}

struct line *backlog_find(struct backlog *backlog, uint64_t serial)
{
    return serial < backlog->printed ? NULL : &backlog->lines.items[serial - backlog->printed];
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
void backlog_collapse(struct backlog *backlog, uint64_t serial)
{
    const size_t place = (size_t)(serial - backlog->printed);
    const size_t size = backlog->lines.count - place;

    if (size > place || size > REPEAT_LINES_MAX)
        return;

    const struct line *again = &backlog->lines.items[place];
    struct line *first = &backlog->lines.items[place - size];

    for (size_t i = 0; i < size; i++)
        if (!is_repeat(&first[i], &again[i], again->thread))
            return;
    for (size_t i = 0; i < size; i++) {
        first[i].calls += again[i].calls;
        first[i].duration += again[i].duration;
        if (again[i].text)
            free_text(backlog, &again[i]);
    }
    backlog->lines.count = place;
}
