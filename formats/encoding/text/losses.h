/*
 * Gaps in trace text, by line number. The text reports a loss only when it is over, so a first pass
 * notes where each began: after the last record of the same CPU. A zeroed struct has no gaps.
 */
#ifndef UBT_ENCODING_TEXT_LOSSES_H
#define UBT_ENCODING_TEXT_LOSSES_H

#include "common/io/input.h"
#include "common/stream/writer.h"

struct gap_at_line {
    uint64_t line; /* the edge comes before the records from this line on */
    struct gap gap;
};

struct cpu_lines {
    uint32_t number;
    uint64_t last;  /* its last record's line, or 0 */
    uint32_t cause; /* of its open gap, or NONE */
};

struct text_losses {
    ARRAY(struct gap_at_line) edges;
    size_t written;
    /* Of the recording being passed over; a file may hold several. */
    uint64_t first_line;
    bool has_wrapped; /* so each CPU is unobserved until its first record */
    struct map places;
    ARRAY(struct cpu_lines) cpus;
};

/*
 * Whether `is_mark` accepts the rest of a line from some place where one of the characters `firsts`
 * is. It is far quicker than a pass over the lines. The input must be seekable.
 */
bool text_has_mark(struct input *in, const char *firsts, bool (*is_mark)(struct span rest));

/* For the pass ahead, in the order of the lines. The CPU's `number` may be NONE. */
void text_losses_note_record(struct text_losses *losses, uint32_t number, uint64_t line);
void text_losses_note_loss(struct text_losses *losses, uint32_t number, enum gap_cause cause);
/* `line` is the first of the next recording. After the last, call text_losses_sort(). */
void text_losses_end_recording(struct text_losses *losses, uint64_t line);
void text_losses_sort(struct text_losses *losses);

/* For text_losses_advance(). */
void text_losses_write_edges(struct text_losses *losses, uint64_t line, struct writer *writer);

/* Writes the edges that come before the record of this line. */
static inline void text_losses_advance(struct text_losses *losses, uint64_t line,
                                       struct writer *writer)
{
    if (UNLIKELY(losses->written < losses->edges.count))
        text_losses_write_edges(losses, line, writer);
}

void text_losses_free(struct text_losses *losses);

#endif
