#include "formats/boot/bootstage/bootstage.h"

#include "formats/encoding/text/scan.h"

enum {
    COLUMN_WIDTH = 11,
    WIDE_COLUMN_WIDTH = 13, /* from 1,000 s on */
};

void bootstage_add(struct bootstage *records, struct span name, uint64_t microseconds,
                   bool is_accumulator)
{
    const struct bootstage_record record = {
        pool_copy(&records->names,
                  (struct span){name.data, (size_t)min_u64(name.length, UINT16_MAX)}),
        time_of_units(microseconds, ONE_MICROSECOND)};

    if (is_accumulator)
        array_push(&records->accumulators, record);
    else
        array_push(&records->marks, record);
}

static bool has_last_mark_of(const struct bootstage *records, const struct bootstage *other)
{
    if (other->marks.count == 0)
        return true;
    for (size_t i = 0; i < records->marks.count; i++)
        if (records->marks.items[i].time == array_last(&other->marks)->time &&
            span_equal(records->marks.items[i].name, array_last(&other->marks)->name))
            return true;
    return false;
}

bool bootstage_is_same_boot(const struct bootstage *a, const struct bootstage *b)
{
    return has_last_mark_of(a, b) || has_last_mark_of(b, a);
}

void bootstage_free(struct bootstage *records)
{
    array_free(&records->marks);
    array_free(&records->accumulators);
    pool_free(&records->names);
    records->lost = 0;
}

static bool is_separator(char c)
{
    return c == ',' || c == '.';
}

/* Digits, and commas or a vendor's points. From 100 s on, a column fills its width and touches the
 * one before. */
static bool take_column(struct span *text, uint64_t *value)
{
    size_t length = 0;

    scan_blanks(text);
    while (length < text->length &&
           (is_digit(text->data[length]) || is_separator(text->data[length])))
        length++;
    if (length > WIDE_COLUMN_WIDTH)
        length = is_separator(text->data[COLUMN_WIDTH]) ? WIDE_COLUMN_WIDTH : COLUMN_WIDTH;
    if (length == 0 || !is_digit(text->data[0]))
        return false;
    *value = 0;
    for (size_t i = 0; i < length; i++)
        if (is_digit(text->data[i]))
            *value = *value * 10 + (uint64_t)(text->data[i] - '0');
    *text = span_after(*text, length);
    return true;
}

static bool take_mark(struct bootstage *records, struct span text)
{
    const int64_t previous = records->marks.count > 0 ? array_last(&records->marks)->time : 0;
    uint64_t mark, elapsed;

    if (!take_column(&text, &mark) || !take_column(&text, &elapsed) || text.length == 0 ||
        !is_blank(text.data[0]))
        return false;
    /* Elapsed equals Mark after a restart of the timer. Any other mismatch is a lost row. */
    if (elapsed != mark && (uint32_t)(mark - elapsed) != (uint32_t)(previous / ONE_MICROSECOND))
        records->lost++;
    bootstage_add(records, span_trim(text), mark, false);
    return true;
}

static bool take_accumulator(struct bootstage *records, struct span text)
{
    uint64_t sum;

    if (!take_column(&text, &sum) || !(span_starts_with(text, "  ") || scan_char(&text, '\t')))
        return false;
    bootstage_add(records, span_trim(text), sum, true);
    return true;
}

static uint64_t count_rows(const struct bootstage_report *report)
{
    return report->records.marks.count + report->records.accumulators.count;
}

bool report_take_line(struct bootstage_report *report, struct span text)
{
    if (span_starts_with(text, "Accumulated time:")) {
        report->section = REPORT_ACCUMULATORS;
        return true;
    }
    if (report->section == REPORT_MARKS)
        return take_mark(&report->records, text) ||
               (span_starts_with(text, "Mark ") && span_ends_with(text, " Stage"));
    if (take_accumulator(&report->records, text))
        return true;
    if (text.length > 0 && count_rows(report) + 1 >= report->announced)
        report_close(report);
    return false;
}

void report_close(struct bootstage_report *report)
{
    /* A record with id 0 is counted and not printed, so a whole report may be one row short. */
    const uint64_t rows = count_rows(report);

    if (report->announced > rows + 1)
        report->records.lost = max_u64(report->records.lost, report->announced - rows);
    if (report->section == REPORT_MARKS)
        report->records.lost = max_u64(report->records.lost, report->announced != rows);
    report->section = REPORT_CLOSED;
}
