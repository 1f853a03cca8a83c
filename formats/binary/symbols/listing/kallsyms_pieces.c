#include "formats/binary/symbols/listing/kallsyms_pieces.h"

enum {
    PIECE_SIZE = 2048,
    MARGIN_SIZE = 1024,          /* more than a line */
    FIRST_LINES_SIZE = 48 << 10, /* the variables of each CPU may come before the code */
};

/* The whole lines among some bytes of the file, in `buffer`. */
static struct span read_lines(const struct input *in, uint64_t offset, char *buffer, size_t size)
{
    struct span text = {buffer, input_read_at(in, offset, buffer, size)};

    if (offset > 0)
        span_take_until(&text, '\n');
    while (text.length > 0 && text.data[text.length - 1] != '\n')
        text.length--;
    return text;
}

static void read_table(struct kallsyms *table, const struct input *in, uint64_t offset, size_t size)
{
    char *buffer = reallocate(NULL, size, 1);
    struct input *lines = input_from_memory(read_lines(in, offset, buffer, size), in->name);

    kallsyms_read(table, lines);
    kallsyms_finish(table);
    input_close(lines);
    free(buffer);
}

struct kallsyms_pieces *kallsyms_pieces_open(struct input *in)
{
    struct kallsyms_pieces *pieces = allocate(1, sizeof *pieces);

    pieces->in = in;
    read_table(&pieces->first_lines, in, 0, FIRST_LINES_SIZE);
    array_extend(&pieces->list, (size_t)min_u64(in->size / PIECE_SIZE + 1, 1 << 20));
    return pieces;
}

static uint64_t start_of(const struct kallsyms_pieces *pieces, size_t index)
{
    struct kallsyms_piece *piece = &pieces->list.items[index];
    char buffer[MARGIN_SIZE];

    if (!piece->has_start) {
        struct span text =
            read_lines(pieces->in, (uint64_t)index * PIECE_SIZE, buffer, sizeof buffer);
        struct span line = span_take_until(&text, '\n');

        if (span_ends_with(line, "]") || row_take_number(&line, &piece->start) == 0)
            piece->start = UINT64_MAX;
        piece->has_start = true;
    }
    return piece->start;
}

const struct symbol *kallsyms_pieces_find(struct kallsyms_pieces *pieces, uint64_t address)
{
    size_t index = 0;

    for (size_t count = pieces->list.count; count > 1; count -= count / 2)
        if (start_of(pieces, index + count / 2) <= address)
            index += count / 2;

    struct kallsyms_piece *piece = &pieces->list.items[index];
    const uint64_t offset = (uint64_t)index * PIECE_SIZE;

    if (!piece->table) {
        piece->table = allocate(1, sizeof *piece->table);
        read_table(piece->table, pieces->in, offset - min_u64(offset, MARGIN_SIZE),
                   PIECE_SIZE + 2 * MARGIN_SIZE);
    }

    const struct symbols *symbols = &piece->table->symbols;
    const struct symbol *symbol = kallsyms_find(piece->table, address);

    /* The first may have aliases before these lines, and the last may end anywhere. */
    return symbol && symbol->owner == 0 && (symbol != symbols->list.items || index == 0) &&
                   symbol != array_last(&symbols->list)
               ? symbol
               : NULL;
}

void kallsyms_pieces_free(struct kallsyms_pieces *pieces)
{
    if (!pieces)
        return;
    for (size_t i = 0; i < pieces->list.count; i++) {
        if (pieces->list.items[i].table)
            kallsyms_free(pieces->list.items[i].table);
        free(pieces->list.items[i].table);
    }
    array_free(&pieces->list);
    kallsyms_free(&pieces->first_lines);
    input_close(pieces->in);
    free(pieces);
}
