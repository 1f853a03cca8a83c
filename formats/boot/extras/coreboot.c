#include "formats/boot/extras/coreboot.h"

#include "common/stream/step_names.h"
#include "formats/encoding/text/scan.h"

static const char FIRST_ROW[] = "0:1st timestamp ";

static const struct finding_kind LOST_TIMESTAMPS = {"lost_timestamps", SEVERITY_DAMAGE,
                                                    "rows of coreboot's table missing or garbled",
                                                    "stages are missing or run together"};

static bool parse_heading(struct span text, uint64_t *count)
{
    return scan_digits(&text, count) && span_is(text, " entries total:");
}

/* Takes "9,095,000" off the end. */
static bool take_last_number(struct span *text, uint64_t *number)
{
    struct span digits;
    uint64_t group;

    if (!span_take_last(text, " ", &digits) || digits.length > SAFE_DIGITS ||
        !scan_digits(&digits, number))
        return false;
    while (scan_char(&digits, ',')) {
        if (scan_digits(&digits, &group) != 3)
            return false;
        *number = *number * 1000 + group;
    }
    return digits.length == 0;
}

/* "3:after RAM initialization     9,095,000 (9,012,000)", in microseconds. */
static bool parse_row(struct span text, struct span *name, uint64_t *time)
{
    struct span step;
    uint64_t id;

    if (!scan_digits(&text, &id) || !scan_char(&text, ':'))
        return false;
    if (span_ends_with(text, ")") && !span_take_last(&text, " (", &step))
        return false;
    if (!take_last_number(&text, time))
        return false;
    *name = span_trim(text);
    return name->length > 0;
}

bool coreboot_is_table(struct span text)
{
    uint64_t count;

    return parse_heading(text, &count) || span_starts_with(text, FIRST_ROW);
}

bool coreboot_begins_next(const struct coreboot_table *table, struct span text)
{
    struct span name;
    uint64_t number;

    if (!table->is_certain || table->rows.marks.count == 0)
        return false;
    return parse_heading(text, &number) ||
           (span_starts_with(text, FIRST_ROW) && parse_row(text, &name, &number) &&
            time_of_units(number, ONE_MICROSECOND) < array_last(&table->rows.marks)->time);
}

void coreboot_take_line(struct coreboot_table *table, struct span text)
{
    struct bootstage *rows = &table->rows;
    struct span name;
    uint64_t number;

    if (parse_heading(text, &number)) {
        bootstage_free(rows);
        table->announced = number;
    } else if (span_starts_with(text, "Total Time: ")) {
        table->has_total = table->is_certain;
    } else if (!table->has_total && parse_row(text, &name, &number)) {
        if (rows->marks.count > 0 &&
            time_of_units(number, ONE_MICROSECOND) < array_last(&rows->marks)->time)
            rows->lost++;
        else
            bootstage_add(rows, name, number, false);
    }
    table->is_certain |= coreboot_is_table(text);
}

static uint32_t add_firmware(struct boot *boot, const struct coreboot_table *table)
{
    const struct bootstage *rows = &table->rows;
    const uint64_t missing = table->announced - min_u64(table->announced, rows->marks.count);
    struct bootstage_record from = {span_of("reset"), 0};
    struct child_list stages = {
        boot_add_step(boot, STEP_PHASE, span_of("firmware"), 0, array_last(&rows->marks)->time),
        NONE};

    for (size_t i = 0; i < rows->marks.count; from = rows->marks.items[i++]) {
        const struct bootstage_record *to = &rows->marks.items[i];

        if (i > 0 || to->time > 0)
            boot_add_child(boot, &stages,
                           boot_add_step(boot, STEP_PHASE,
                                         boot_join_name(boot, from.name, "..", to->name), from.time,
                                         to->time));
    }
    if (!table->has_total && (table->announced == 0 || missing > 0))
        boot_set_bound(boot, stages.parent, BOUND_LOG_CUT);
    findings_add(&boot->findings, &LOST_TIMESTAMPS,
                 min_u64(max_u64(missing, rows->lost), UINT32_MAX), NULL);
    return stages.parent;
}

bool coreboot_write(struct coreboot_table *table, struct writer *writer, bool is_boot)
{
    const bool has_rows = table->is_certain && table->rows.marks.count > 0;
    struct boot boot = {0};

    if (has_rows) {
        const uint32_t firmware = boot.root = add_firmware(&boot, table);

        if (is_boot) {
            boot.root = boot_add_step(&boot, STEP_PHASE, span_of(BOOT_CALL), 0,
                                      step_at(&boot, firmware)->end);
            boot_add_child(&boot, &(struct child_list){boot.root, NONE}, firmware);
            boot_set_bound(&boot, boot.root, BOUND_NO_END);
        }
        boot_write_steps(&boot, writer);
    }
    boot_free(&boot);
    bootstage_free(&table->rows);
    *table = (struct coreboot_table){0};
    return has_rows;
}
