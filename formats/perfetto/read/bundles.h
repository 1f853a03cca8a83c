/*
 * The index of a trace's ftrace bundles, each of which holds events of one CPU: where they are,
 * when they start, and where events were lost between them.
 */
#ifndef UBT_PERFETTO_READ_BUNDLES_H
#define UBT_PERFETTO_READ_BUNDLES_H

#include "common/base/map.h"
#include "formats/perfetto/read/recording.h"
#include "formats/perfetto/read/store.h"

enum {
    PERFETTO_CPU_LIMIT = 65536
};

struct bundle_reader;

struct bundle {
    struct store_range fields;  /* those that are well formed */
    struct store_range compact; /* its CompactSched */
    uint64_t start;             /* the time of its first event */
    uint64_t next_start;        /* the start of the next in its series, or TIME_MAX */
    uint64_t stated_end;        /* this bundle's end as the next one states it, or 0 */
    uint32_t cpu;
    uint32_t series;
    uint32_t symbol_scope; /* see kernel_symbols.h */
    bool lost_before;
    bool lost_after;
    bool lacks_compact; /* it is cut before its CompactSched, so events are missing throughout */
    struct bundle_reader *reader; /* while it is being merged */
};

enum sequence_start {
    SEQUENCE_START_UNKNOWN,
    SEQUENCE_START_PRESENT,
    SEQUENCE_START_MISSING,
};

/* What a sequence's first packet in the file says of it. */
struct sequence_origin {
    uint32_t id;
    enum sequence_start start;
    uint32_t symbol_scope; /* as of its latest packet */
    bool by_service;       /* Perfetto's service wrote it, and not a program such as scxtop */
};

/*
 * The bundles of one data source; a trace may have several, with different events. Perfetto reads
 * the CPUs in rounds, from the lowest up.
 */
struct bundle_sequence {
    struct sequence_origin origin;
    bool has_schedule; /* switches or wake-ups */
    bool has_wakeups;
    bool interleaves; /* a CPU's bundles have another's between them */
    uint32_t first_cpu, last_cpu;
    uint64_t rounds;
    uint64_t earliest;                   /* the time of its first event */
    uint64_t third_round;                /* the start of the first bundle of the third round */
    uint64_t previous_round, last_round; /* the earliest start in each of these rounds */
};

/* The bundles of one CPU in one sequence. */
struct bundle_series {
    uint32_t cpu;
    uint32_t sequence;
    uint64_t start;        /* of its first bundle */
    uint64_t previous_end; /* the last event before the series, or 0 if there was none */
    size_t last_plus_one;  /* its latest bundle, until the list is sorted */
    uint64_t losses;       /* the recording's count of losses at that bundle */
    bool losing;           /* events were lost since that bundle */
    bool has_previous_end;
    bool starts_with_loss;
};

struct bundle_cpu {
    uint64_t overruns[2]; /* the kernel's count at the start of the trace, and at its end */
    bool has_placed_losses;
};

/* A zeroed struct is an empty index. */
struct bundles {
    ARRAY(struct bundle) list; /* in the file's order */
    ARRAY(struct bundle_cpu) cpus;
    ARRAY(struct bundle_sequence) sequences;
    ARRAY(struct bundle_series) series;
    struct map sequence_places; /* by id */
    struct map series_places;   /* by the sequence's place and the CPU */
    uint32_t cpus_in_stats;     /* how many the kernel's statistics cover */
    bool has_compact;
    bool has_own_clock;
    uint64_t clock_offset; /* added to boot time, modulo 2^64, gives the time of ftrace's clock */
};

/* The fields that every FtraceEvent has, and the one that says what it is. */
struct event_envelope {
    uint64_t time;
    uint64_t pid;
    uint32_t kind;
    uint8_t context;
    struct span body;
};

/* False if it is malformed, or lacks a time or a kind. */
bool perfetto_open_envelope(struct read_cache *cache, struct store_range event,
                            struct event_envelope *envelope);

/* `cut` says that the file ends in the bundle; its whole events are kept. */
void bundles_add(struct bundles *bundles, struct perfetto_recording *recording,
                 struct sequence_origin origin, struct read_cache *cache,
                 struct store_range message, bool cut);
/* Takes an FtraceStats. False if it is malformed. */
bool bundles_add_stats(struct bundles *bundles, struct span message);
/* How many events the kernel says that it lost on a CPU. */
uint64_t bundles_overruns(const struct bundles *bundles, uint32_t cpu);
void bundles_free(struct bundles *bundles);

#endif
