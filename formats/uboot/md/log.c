#include "formats/uboot/md/log.h"

#include <unistd.h>

#include "common/base/diag.h"
#include "common/io/lines.h"
#include "common/io/scratch.h"
#include "formats/encoding/text/terminal.h"

enum {
    /* A run goes on across this many missing bytes. */
    SKIP_MAX = 16 * ROW_SIZE,
    ANNOUNCEMENTS = 4,
    NEAR_HEADER = 4 * ROW_SIZE,
};

/* "Call list dumped to 44000000", and what has been dumped there since. */
struct announcement {
    uint64_t address;
    bool open;
    bool header_seen;
    bool records_seen;
};

/* A row is held back until the next is known, since its address is checked against both. */
struct row_collector {
    struct console_log *log;
    struct md_row previous; /* a size of 0 means none */
    struct md_row held;
    bool text_before_held;
    bool text_after_held;
    struct announcement announcements[ANNOUNCEMENTS];
    size_t announced;
};

static void close_announcement(struct console_log *log, struct announcement *announcement)
{
    if (announcement->records_seen && !announcement->header_seen && !log->has_lost_header) {
        log->has_lost_header = true;
        log->lost_header = announcement->address;
    }
    *announcement = (struct announcement){0};
}

static void take_text(struct row_collector *collector, struct span line)
{
    struct span rest = span_after(line, span_find(line, " dumped to "));
    uint64_t address;

    collector->text_after_held |= span_trim(line).length > 0;
    if (!collector->log->mentions_uboot)
        collector->log->mentions_uboot = rest.length > 0 || span_starts_with(line, "=> ") ||
                                         span_find(line, "U-Boot 20") < line.length;
    if (!span_take_prefix(&rest, " dumped to ") ||
        !span_to_hex(span_take_until(&rest, ','), &address))
        return;
    for (size_t i = 0; i < ANNOUNCEMENTS; i++)
        if (collector->announcements[i].address == address)
            close_announcement(collector->log, &collector->announcements[i]);

    struct announcement *next = &collector->announcements[collector->announced++ % ANNOUNCEMENTS];

    close_announcement(collector->log, next);
    *next = (struct announcement){.address = address, .open = true};
}

static void check_announcements(struct row_collector *collector, const struct md_row *row)
{
    for (size_t i = 0; i < ANNOUNCEMENTS; i++) {
        struct announcement *announcement = &collector->announcements[i];

        if (!announcement->open || row->column == COLUMN_DISAGREES)
            continue;
        announcement->header_seen |= announcement->address - row->address < row->size;
        announcement->records_seen |= row->address - announcement->address <= NEAR_HEADER;
    }
}

static void keep(struct row_collector *collector, const struct md_row *row)
{
    struct console_log *log = collector->log;
    const uint64_t skip = log->rows > 0 ? row->address - array_last(&log->runs)->end : UINT64_MAX;

    if (log->rows == 0)
        log->spool = scratch_open();
    if (skip > SKIP_MAX || skip % ROW_SIZE != 0)
        array_push(&log->runs, (struct md_run){.start = row->address, .first_row = log->rows});
    array_last(&log->runs)->end = row_end(row);
    array_last(&log->runs)->rows++;
    log->rows++;
    log->has_ascii_columns |= row->column >= COLUMN_AGREES;
    output_span(&log->spool, span_of_bytes(row, sizeof *row));
    collector->previous = *row;
}

/* Text that is glued to an address and ends in hex digits makes it look longer than it is. */
static void trim_address(struct md_row *row, const struct md_row *neighbour, uint64_t expected)
{
    if (neighbour->size > 0 && row->digits > neighbour->digits &&
        (row->address & ((UINT64_C(1) << 4 * neighbour->digits) - 1)) == expected) {
        row->address = expected;
        row->digits = neighbour->digits;
    }
}

static bool is_garbled(const struct row_collector *collector, const struct md_row *next)
{
    const struct md_row *previous = &collector->previous;
    const struct md_row *row = &collector->held;

    /* Only a command's last row is short; any other has lost words, and it is unknown which. */
    if (row->size < ROW_SIZE && row->column < COLUMN_AGREES) {
        if (next->size > 0 && next->address == row->address + ROW_SIZE)
            return true;
        if (previous->size > 0 && row->width != previous->width && !collector->text_before_held)
            return true;
    }
    return previous->size > 0 && next->size > 0 && row->address != row_end(previous) &&
           row_end(row) != next->address && next->address == row_end(previous) + row->size;
}

/* `next` has a size of 0 at the end of the log. */
static void take_row(struct row_collector *collector, struct md_row next)
{
    const struct md_row *previous = &collector->previous;
    struct md_row *row = &collector->held;

    if (row->size > 0) {
        const bool own_command =
            collector->text_before_held && (collector->text_after_held || next.size == 0);

        trim_address(row, &next, next.address - row->size);
        trim_address(&next, row, row_end(row));
        row->isolated = !own_command &&
                        !(previous->size > 0 && row_end(previous) == row->address) &&
                        !(next.size > 0 && row_end(row) == next.address);
        if (!is_garbled(collector, &next))
            keep(collector, row);
    }
    if (next.size > 0)
        check_announcements(collector, &next);
    *row = next;
    collector->text_before_held = collector->text_after_held;
    collector->text_after_held = false;
}

void log_read(struct console_log *log, struct input *in, uint64_t text_limit)
{
    struct row_collector collector = {.log = log};
    struct lines lines = lines_open(in);
    struct output buffer = {0};
    struct span line;
    struct md_row row;

    *log = (struct console_log){0};
    while ((input_offset(in) < text_limit || log->mentions_uboot || log->rows > 0) &&
           lines_next(&lines, &line)) {
        const struct span clean = terminal_clean_line(line, &buffer);
        bool has_row = false;

        for (struct span rest = clean; row_take(&rest, &row); has_row = true)
            take_row(&collector, row);
        if (!has_row)
            take_text(&collector, clean);
    }
    take_row(&collector, (struct md_row){0});
    for (size_t i = 0; i < ANNOUNCEMENTS; i++)
        close_announcement(log, &collector.announcements[i]);
    output_flush(&log->spool);
    output_free(&buffer);
    lines_close(&lines);
}

void log_free(struct console_log *log)
{
    if (log->rows > 0)
        close(log->spool.fd);
    output_free(&log->spool);
    array_free(&log->runs);
}

bool log_row(struct console_log *log, uint64_t index, struct md_row *row)
{
    if (index - log->first_cached >= log->cached) {
        log->first_cached = index - index % ROWS_CACHED;
        log->cached = (size_t)min_u64(log->rows - log->first_cached, ROWS_CACHED);
        scratch_read_at(log->spool.fd, log->cache, log->cached * sizeof *row,
                        log->first_cached * sizeof *row);
    }
    *row = log->cache[index - log->first_cached];
    return row->column != COLUMN_DISAGREES || !log->has_ascii_columns;
}
