#include "formats/listing/listing.h"

#include "common/io/lines.h"

struct row {
    struct symbol symbol;
    char type;
};

/* ADDRESS [SIZE] TYPE NAME */
static bool parse_row(struct span line, struct row *row)
{
    *row = (struct row){0};
    if (!span_to_hex(span_take_word(&line), &row->symbol.address))
        return false;

    struct span type = span_take_word(&line);

    if (type.length > 1 && span_to_hex(type, &row->symbol.size))
        type = span_take_word(&line);
    row->symbol.name = span_trim(line);
    if (type.length != 1 || row->symbol.name.length == 0)
        return false;
    row->type = type.data[0];
    return true;
}

bool listing_recognise(struct span start)
{
    struct row row;

    return looks_like_text(start) && parse_row(span_take_until(&start, '\n'), &row);
}

void listing_read(struct input *in, struct symbols *symbols)
{
    static const char code_types[] = "TWtw"; /* in the order of enum symbol_binding */
    struct lines lines = lines_open(in);
    struct span line;
    struct row row;

    while (lines_next(&lines, &line)) {
        if (!parse_row(line, &row))
            continue;

        const char *code = memchr(code_types, row.type, sizeof code_types - 1);

        if (code) {
            row.symbol.binding = (enum symbol_binding)(code - code_types);
            symbols_add(symbols, row.symbol);
        } else if (row.type != 'A' && row.type != 'a') {
            symbols_add_other(symbols, row.symbol.address);
        }
    }
    lines_close(&lines);
}
