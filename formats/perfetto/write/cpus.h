/*
 * A stream's scheduler events as Perfetto's scheduling tracks.
 *
 * Perfetto ends a run at the CPU's next switch, whatever is missing between them. So a run that the
 * schedule leaves out is ended where it began, and the CPU goes to a task named [unknown].
 */
#ifndef UBT_PERFETTO_WRITE_CPUS_H
#define UBT_PERFETTO_WRITE_CPUS_H

#include "common/schedule/schedule.h"
#include "formats/perfetto/write/bundle.h"
#include "formats/picture/tracks/tracks.h"

struct perfetto_cpu {
    struct bundle_writer bundles;
    uint32_t unknown_tid; /* 0 until it is needed */
    /* Wake-ups since the last switch, held in case that run must be ended before them. */
    ARRAY(struct bundle_event) wakeups;
};

/* The indexes of a type's fields, or NONE. */
struct priority_fields {
    uint32_t previous, next;
};

struct perfetto_cpus {
    struct packet_writer *packets;
    struct tracks *tracks;
    struct schedule schedule;
    ARRAY(struct perfetto_cpu) list; /* of all parts */
    struct map by_number;
    ARRAY(struct priority_fields) priorities; /* by type */
    uint32_t ended;                           /* the task whose run this event ends, or NONE */
    uint32_t idle_name;                       /* a label */
    bool has_wakings;                         /* in this part, so far */
};

void perfetto_cpus_init(struct perfetto_cpus *cpus, struct packet_writer *packets,
                        struct tracks *tracks);
void perfetto_cpus_begin_part(struct perfetto_cpus *cpus);
void perfetto_cpus_record(struct perfetto_cpus *cpus, const struct record *record);
/* Takes every event. True if it is a switch or a wake-up, and went to its CPU's track. */
bool perfetto_cpus_event(struct perfetto_cpus *cpus, const struct event *event);
/* Says which process each task is of, and may add those to the tracks. */
void perfetto_cpus_end_part(struct perfetto_cpus *cpus);
/* Writes what is left, warns of the runs that were left out, and releases the memory. */
void perfetto_cpus_finish(struct perfetto_cpus *cpus);

#endif
