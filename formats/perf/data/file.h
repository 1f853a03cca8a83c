/* What the files of the perf.data reader share. */
#ifndef UBT_PERF_DATA_FILE_H
#define UBT_PERF_DATA_FILE_H

#include "formats/perf/data/packed.h"
#include "formats/perf/session/session.h"

enum {
    DESCRIPTION_MAX = 64 << 20 /* bytes of a section or a record that describes the recording */
};

struct perf_file {
    const char *name;
    struct writer *writer;
    struct perf_session *session;
    bool big_endian;
    struct packed packed;
    struct output split; /* the pieces so far of a large record of simpleperf's */
    bool unfinished;     /* perf was stopped before it had written everything */
    bool cut;            /* the records have stopped short, and that is a finding */
};

extern const struct finding_kind DAMAGED_DESCRIPTIONS;

/* Reads the records from where the input is up to `end`, compressed ones included. */
void perf_read_records(struct perf_file *file, struct input *in, uint64_t end);

/* What describes the recording: a section of a file, or in pipe mode a record's body. */
void perf_read_feature(struct perf_file *file, uint64_t feature, struct span bytes,
                       uint64_t offset);
void perf_read_tracing_data(struct perf_file *file, struct span bytes, uint64_t offset);
void perf_read_build_ids(struct perf_file *file, struct span records, uint64_t offset);
void perf_read_old_names(struct perf_file *file, struct span bytes);
void perf_read_ids(struct perf_file *file, uint32_t event, struct span ids);
bool perf_feature_is_used(uint64_t feature);
/* The next `size` bytes of a description, of which `before` came earlier. Fails past the limit. */
struct span perf_peek_description(const struct perf_file *file, struct input *in, uint64_t size,
                                  uint64_t before);

/* The input is at the record's body, of `size` bytes, and stays there. */
void simpleperf_read_record(struct perf_file *file, uint32_t type, struct input *in, uint64_t size);
void simpleperf_read_meta_info(struct perf_file *file, struct cursor *pairs);

#endif
