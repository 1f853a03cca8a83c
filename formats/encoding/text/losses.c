#include "formats/encoding/text/losses.h"

enum {
    CHUNK_SIZE = 32 << 10,
    MARK_LENGTH_MAX = 96,
};

static bool chunk_has_mark(struct span chunk, size_t length, char first,
                           bool (*is_mark)(struct span rest))
{
    const char *end = chunk.data + length;

    for (const char *at = chunk.data; (at = memchr(at, first, (size_t)(end - at))); at++) {
        struct span rest = span_after(chunk, (size_t)(at - chunk.data));

        rest.length = (size_t)min_u64(rest.length, MARK_LENGTH_MAX);
        if (is_mark(span_take_until(&rest, '\n')))
            return true;
    }
    return false;
}

bool text_has_mark(struct input *in, const char *firsts, bool (*is_mark)(struct span rest))
{
    const uint64_t start = input_offset(in);
    bool found = false;

    while (!found && input_fill(in, 1) > 0) {
        const struct span chunk = input_peek(in, CHUNK_SIZE + MARK_LENGTH_MAX);
        const size_t length = (size_t)min_u64(chunk.length, CHUNK_SIZE);

        for (const char *first = firsts; *first && !found; first++)
            found = chunk_has_mark(chunk, length, *first, is_mark);
        input_skip(in, length);
    }
    input_seek(in, start);
    return found;
}

static struct cpu_lines *cpu_of(struct text_losses *losses, uint32_t number)
{
    const uint32_t place = map_find_or_add(&losses->places, number, losses->cpus.count);

    if (place == losses->cpus.count)
        array_push(&losses->cpus, (struct cpu_lines){number, 0, NONE});
    return &losses->cpus.items[place];
}

static void add_edge(struct text_losses *losses, const struct cpu_lines *cpu, enum gap_edge edge,
                     uint64_t line)
{
    array_push(&losses->edges, (struct gap_at_line){line, {cpu->number, cpu->cause, .edge = edge}});
}

void text_losses_note_loss(struct text_losses *losses, uint32_t number, enum gap_cause cause)
{
    struct cpu_lines *cpu = cpu_of(losses, number);

    if (cpu->cause != NONE)
        return;
    cpu->cause = cpu->last > 0 ? cause : GAP_NOT_RECORDED;
    add_edge(losses, cpu, GAP_BEGINS, cpu->last > 0 ? cpu->last + 1 : losses->first_line);
}

void text_losses_note_record(struct text_losses *losses, uint32_t number, uint64_t line)
{
    struct cpu_lines *cpu = cpu_of(losses, number);

    if (losses->has_wrapped && cpu->last == 0)
        text_losses_note_loss(losses, number, GAP_NOT_RECORDED);
    if (cpu->cause != NONE)
        add_edge(losses, cpu, GAP_ENDS, line);
    cpu->cause = NONE;
    cpu->last = line;
}

void text_losses_end_recording(struct text_losses *losses, uint64_t line)
{
    map_free(&losses->places);
    array_free(&losses->cpus);
    losses->has_wrapped = false;
    losses->first_line = line;
}

static int compare_edges(const void *left, const void *right)
{
    const struct gap_at_line *a = left;
    const struct gap_at_line *b = right;

    if (a->line != b->line)
        return compare_u64(a->line, b->line);
    return compare_u64(pair_key(a->gap.edge, a->gap.cpu), pair_key(b->gap.edge, b->gap.cpu));
}

void text_losses_sort(struct text_losses *losses)
{
    array_sort(&losses->edges, compare_edges);
}

/* Lost events also get a loss record, for the tools that show where a loss happened. */
void text_losses_write_edges(struct text_losses *losses, uint64_t line, struct writer *writer)
{
    for (; losses->written < losses->edges.count; losses->written++) {
        const struct gap_at_line *edge = &losses->edges.items[losses->written];

        if (edge->line > line)
            return;
        writer_gap(writer, &edge->gap);
        if (edge->gap.edge == GAP_ENDS && edge->gap.cause == GAP_LOST)
            writer_loss(writer, edge->gap.cpu);
    }
}

void text_losses_free(struct text_losses *losses)
{
    text_losses_end_recording(losses, 0);
    array_free(&losses->edges);
}
