/*
 * One recording, from a `trace wipe` or the boot to the last dump of it, as one part of a stream.
 */
#ifndef UBT_UBOOT_RECORDING_H
#define UBT_UBOOT_RECORDING_H

#include "common/source/frame_table.h"
#include "common/source/repair.h"
#include "formats/uboot/depth_limit.h"
#include "formats/uboot/log_end.h"
#include "formats/uboot/uboot.h"

struct uboot_source {
    struct input *in;
    struct writer *writer;
    const struct uboot_layout *layout;
    const struct read_options *options;
    struct uboot_gaps gaps;
};

/* A cache entry: the site of a function and its caller. */
struct recent_site {
    uint64_t key;     /* the record's first eight bytes; see recording_begin() for a free place */
    uint32_t entries; /* that are not yet in `logged` */
    uint16_t site;
};

/* What the log has of a function, to compare with a function list. */
struct logged_site {
    uint32_t function; /* a frame */
    uint64_t entries;
};

struct recording {
    const struct uboot_source *source;
    struct repair *repair;
    struct counter_clock clock;
    uint32_t thread;
    struct frame_table frames;
    struct map sites;                 /* by function and caller */
    ARRAY(struct logged_site) logged; /* by site */
    ARRAY(uint64_t) listed;           /* by frame: the calls that the function list counts */
    struct recent_site *recent;       /* in front of `sites` */
    uint64_t records;                 /* how many have been read */
    uint64_t relocation_sought;       /* up to this record */
    uint64_t relocation_record;       /* the entry that shows it; 0 until one is found */
    struct depth_limit limit;
    struct log_end end;
};

void recording_begin(struct recording *recording, const struct uboot_source *source,
                     uint64_t text_base);
/* Reads `count` more records from the source, or as many as there are. Returns how many. */
uint64_t recording_read_calls(struct recording *recording, uint64_t count);
void recording_add_count(struct recording *recording, uint32_t function, uint32_t calls);
void recording_end(struct recording *recording);

bool uboot_gaps_touch(struct uboot_gaps gaps, uint64_t offset, size_t size);

#endif
