#include "formats/binary/symbols/symbol_file.h"

#include "common/base/diag.h"
#include "common/io/lines.h"
#include "common/io/unpack.h"
#include "formats/binary/elf/code_symbols.h"
#include "formats/identify.h"

enum {
    SNIFF_SIZE = 1024
};

bool symbol_file_recognise(struct input *in)
{
    const struct span start = input_peek(in, SNIFF_SIZE);

    return elf_recognise(start) || listing_recognise(start);
}

static struct symbol_file_report load_elf(struct input *in, struct symbols *symbols)
{
    struct elf elf;

    input_make_seekable(in);
    if (!elf_open(&elf, in) || !elf_add_code_symbols(&elf, symbols))
        fail("%s: %s; the ELF file is cut or damaged, so copy it again or use System.map", in->name,
             elf.problem);

    const struct symbol_file_report report = {.is_stripped = elf_is_stripped(&elf)};

    if (symbols->list.count == 0)
        fail("%s: found %s ELF file with no code symbols; use the file as it was linked, or "
             "its System.map",
             in->name, report.is_stripped ? "a stripped" : "an");
    elf_close(&elf);
    return report;
}

static struct symbol_file_report load_listing(struct input *in, struct symbols *symbols)
{
    const bool is_text = looks_like_text(input_peek(in, SNIFF_SIZE));
    const char *content = "a symbol map";
    struct symbol_file_report report = {0};

    if (!symbol_file_recognise(in)) {
        content = input_fill(in, 1) > 0 ? describe_content(in) : "an empty file";
        if (content_is_trace(identify_content(in)))
            fail("%s: found %s, not a symbol map; are the arguments swapped? "
                 "Use: ubt-read %s | ubt-symbolize -m System.map",
                 in->name, content, in->name);
    }
    if (is_text)
        report.listing = listing_read(in, symbols);
    if (report.listing.is_linker_map)
        fail("%s:%" PRIu64 ": found a linker map, which leaves out static functions; use "
             "System.map, u-boot.sym or the ELF file u-boot from the same build",
             in->name, report.listing.last_line);
    if (symbols->list.count == 0)
        fail("%s: found %s with no code symbols; expected System.map (lines such as "
             "'00001040 T main'), u-boot.sym or the ELF file u-boot",
             in->name, content);
    return report;
}

struct symbol_file_report symbol_file_load(const char *path, struct symbols *symbols)
{
    struct input *in = input_open(path);

    input_unpack(in);

    const struct symbol_file_report report = elf_recognise(input_peek(in, SNIFF_SIZE))
                                                 ? load_elf(in, symbols)
                                                 : load_listing(in, symbols);

    symbols_finish(symbols);
    input_close(in);
    return report;
}
