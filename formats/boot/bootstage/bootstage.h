/* U-Boot's bootstage records, from its report, its stash or a device tree. */
#ifndef UBT_BOOT_BOOTSTAGE_BOOTSTAGE_H
#define UBT_BOOT_BOOTSTAGE_BOOTSTAGE_H

#include "common/base/pool.h"
#include "common/stream/findings.h"
#include "formats/boot/line/prefix.h"

struct bootstage_record {
    struct span name;
    int64_t time; /* of a mark; or the sum of an accumulator */
};

/* A zeroed struct has no records. */
struct bootstage {
    ARRAY(struct bootstage_record) marks; /* the oldest first */
    ARRAY(struct bootstage_record) accumulators;
    struct pool names;
    uint64_t lost; /* records that are known to be missing or garbled */
};

enum report_section {
    REPORT_CLOSED,
    REPORT_MARKS,
    REPORT_ACCUMULATORS,
};

struct bootstage_report {
    struct bootstage records;
    enum report_section section;
    uint64_t announced; /* the count in the heading; 0 before v2017.07 */
};

/* Copies the name. */
void bootstage_add(struct bootstage *records, struct span name, uint64_t microseconds,
                   bool is_accumulator);
/* Whether the last mark of either is in the other, as when one boot prints two reports. */
bool bootstage_is_same_boot(const struct bootstage *a, const struct bootstage *b);
void bootstage_free(struct bootstage *records);

/*
 * Called for each line after the heading, until the section is REPORT_CLOSED. Returns false if the
 * line is not a row.
 */
bool report_take_line(struct bootstage_report *report, struct span text);
void report_close(struct bootstage_report *report);

/* These fail if `bytes` hold no records. `name` is the file's. */
void stash_read(struct bootstage *records, struct span bytes, const char *name);
void device_tree_read(struct bootstage *records, struct span bytes, const char *name);

#endif
