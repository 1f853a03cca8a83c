#include "formats/perf/session/loss.h"

#include "common/base/cursor.h"

static const struct finding_kind LOST_SAMPLES = {
    "lost_samples", SEVERITY_DAMAGE, "samples that the kernel reports as lost",
    "counts are too low; record at a lower rate, or with a larger buffer"};

uint64_t perf_loss_count(struct span record, bool big_endian)
{
    struct cursor cursor = cursor_over(record, big_endian);
    const uint32_t type = cursor_u32(&cursor);
    const uint16_t misc = cursor_u16(&cursor);

    cursor_u16(&cursor);
    if (type == PERF_LOST)
        cursor_u64(&cursor); /* the event's id */
    else if (misc & MISC_LOST_BY_FILTER)
        return 0;
    return cursor_u64(&cursor);
}

void perf_loss_mark(struct writer *writer, struct span record, bool big_endian,
                    const struct perf_sample *trailer)
{
    const bool of_records = load_u32((const uint8_t *)record.data, big_endian) == PERF_LOST;
    const uint64_t count = perf_loss_count(record, big_endian);

    findings_add(&writer->findings, of_records ? &FINDING_LOST_RECORDS : &LOST_SAMPLES, count,
                 trailer->time > 0 ? "first before time %" PRIu64 " ns" : NULL, trailer->time);
    if (count > 0 && trailer->time > 0)
        writer_loss(writer, trailer->cpu);
}

void perf_loss_mark_last(struct writer *writer, uint64_t lost, bool is_exact)
{
    const uint64_t reported =
        is_exact ? findings_count(&writer->findings, FINDING_LOST_RECORDS.key) : 0;

    if (lost <= reported)
        return;
    findings_add(&writer->findings, &FINDING_LOST_RECORDS, lost - reported, "%sat the end",
                 is_exact ? "" : "or more, ");
    writer_loss(writer, NONE);
}
