#include "formats/uboot/md/recognise.h"

#include "common/io/lines.h"
#include "formats/encoding/text/terminal.h"
#include "formats/uboot/md/row.h"

enum {
    SNIFF_SIZE = 64 << 10
};

bool md_recognise(struct input *in)
{
    struct input *start = input_look_ahead(in, SNIFF_SIZE);
    struct lines lines = lines_open(start);
    struct output buffer = {0};
    struct md_row previous = {0};
    struct md_row row;
    bool found = false;

    for (struct span line; !found && lines_next(&lines, &line);) {
        line = terminal_clean_line(line, &buffer);
        if (row_take(&line, &row)) {
            found = previous.size == ROW_SIZE && row.address == row_end(&previous);
            previous = row;
        }
    }
    output_free(&buffer);
    lines_close(&lines);
    input_close(start);
    return found;
}
