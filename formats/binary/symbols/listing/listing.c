#include "formats/binary/symbols/listing/listing.h"

#include "common/base/names.h"
#include "common/io/lines.h"
#include "formats/binary/symbols/listing/row.h"

struct waiting_symbol {
    struct symbol symbol;
    uint32_t section;
};

struct listing {
    struct symbols *symbols;
    enum row_layout layout; /* of the latest row */
    /* objdump does not say which sections are code; the functions in them do, in any order. */
    struct names sections;
    ARRAY(bool) holds_code;
    ARRAY(struct waiting_symbol) waiting;
    struct pool waiting_names;
};

static bool parse_row(struct span line, enum row_layout likely, struct listing_row *row)
{
    /* Saves most lines a second parse. objdump's rows have a tab, and never parse as nm's code. */
    if (likely == LAYOUT_BSD && row_parse_nm(line, likely, row) &&
        (row->kind == ROW_CODE || !memchr(line.data, '\t', line.length)))
        return true;
    return row_parse_objdump(line, row) || row_parse_nm(line, likely, row);
}

bool listing_recognise(struct span start)
{
    if (!looks_like_text(start))
        return false;

    struct input *in = input_from_memory(start, "");
    struct lines lines = lines_open(in);
    size_t rows = 0;
    size_t others = 0;
    struct span line;
    struct listing_row row;

    while (lines_next(&lines, &line)) {
        if (parse_row(line, LAYOUT_UNKNOWN, &row))
            rows++;
        else if (!lines.unfinished && span_trim(line).length > 0 && !span_ends_with(line, ":"))
            others++;
    }
    lines_close(&lines);
    input_close(in);
    return rows > 0 && rows >= others;
}

/* The headings of GNU ld, gold and lld. */
static bool is_linker_heading(struct span line)
{
    line = span_trim(line);
    return span_starts_with(line, "Archive member included") ||
           span_is(line, "Discarded input sections") || span_is(line, "Memory Configuration") ||
           span_is(line, "Linker script and memory map") || span_is(line, "Memory map") ||
           (span_starts_with(line, "VMA ") && span_ends_with(line, " Symbol"));
}

/* For sections of assembly code, which may mark no symbol as a function. */
static bool is_named_as_code(struct span section)
{
    return span_starts_with(section, ".text") || span_ends_with(section, ".text") ||
           span_is(section, ".init") || span_is(section, ".fini") || span_is(section, ".plt");
}

static uint32_t note_section(struct listing *listing, const struct listing_row *row)
{
    const uint32_t section = names_intern(&listing->sections, row->section);

    if (section == listing->holds_code.count)
        array_push(&listing->holds_code, is_named_as_code(row->section));
    if (row->kind == ROW_CODE)
        listing->holds_code.items[section] = true;
    return section;
}

static void add_row(struct listing *listing, const struct listing_row *row)
{
    if (row->layout != LAYOUT_UNKNOWN)
        listing->layout = row->layout;
    if (row->kind == ROW_NO_ADDRESS)
        return;

    const uint32_t section = row->layout == LAYOUT_OBJDUMP ? note_section(listing, row) : NONE;

    if (row->kind == ROW_CODE) {
        symbols_add(listing->symbols, row->symbol);
    } else if (row->kind == ROW_DATA) {
        symbols_add_other(listing->symbols, row->symbol.address);
    } else {
        struct waiting_symbol waiting = {row->symbol, section};

        waiting.symbol.name = pool_copy(&listing->waiting_names, row->symbol.name);
        array_push(&listing->waiting, waiting);
    }
}

static void finish(struct listing *listing)
{
    for (size_t i = 0; i < listing->waiting.count; i++) {
        const struct waiting_symbol *waiting = &listing->waiting.items[i];

        if (listing->holds_code.items[waiting->section])
            symbols_add(listing->symbols, waiting->symbol);
        else
            symbols_add_other(listing->symbols, waiting->symbol.address);
    }
    names_free(&listing->sections);
    array_free(&listing->holds_code);
    array_free(&listing->waiting);
    pool_free(&listing->waiting_names);
}

/* `row` is NULL if the line lists no symbol. */
static enum listing_end classify_last_line(struct span line, const struct listing_row *row,
                                           enum row_layout usual)
{
    const bool name_first = usual == LAYOUT_POSIX || usual == LAYOUT_SYSV;
    uint64_t address;

    if (span_trim(line).length == 0)
        return LISTING_WHOLE;
    if (!row)
        return name_first || row_take_number(&line, &address) > 0 ? LISTING_CUT : LISTING_WHOLE;
    if (row->kind == ROW_NO_ADDRESS)
        return LISTING_WHOLE;
    if (usual != LAYOUT_UNKNOWN && row->layout != usual)
        return LISTING_CUT;
    if (row->kind == ROW_DATA)
        return LISTING_WHOLE;
    /* An address is known to be complete only if something follows it. */
    if (row->layout == LAYOUT_POSIX && row->symbol.size == 0 && !span_ends_with(line, " "))
        return LISTING_CUT;
    return name_first ? LISTING_WHOLE : LISTING_NAME_IN_DOUBT;
}

struct listing_report listing_read(struct input *in, struct symbols *symbols)
{
    struct listing listing = {.symbols = symbols};
    struct listing_report report = {0};
    struct lines lines = lines_open(in);
    struct span line;
    struct listing_row row;

    while (!report.is_linker_map && lines_next(&lines, &line)) {
        const bool is_row = parse_row(line, listing.layout, &row);

        if (lines.unfinished) {
            report.end = classify_last_line(line, is_row ? &row : NULL, listing.layout);
            report.address_in_doubt = is_row ? row.symbol.address : 0;
        }
        if (!is_row)
            report.is_linker_map = is_linker_heading(line);
        else if (report.end != LISTING_CUT)
            add_row(&listing, &row);
    }
    report.last_line = lines.number;
    lines_close(&lines);
    finish(&listing);
    return report;
}
