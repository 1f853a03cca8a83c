/* The header of a trace.dat of either version: everything but the pages. */
#ifndef UBT_FTRACE_READ_FILE_H
#define UBT_FTRACE_READ_FILE_H

#include "common/base/names.h"
#include "common/io/input.h"
#include "common/io/output.h"
#include "common/stream/findings.h"
#include "formats/ftrace/dat.h"
#include "formats/linux/tracepoint/metadata.h"

enum {
    DAT_INSTANCES_MAX = 1024,
    /* proftool lets a record run past the end of its page, and leaves the next page empty. */
    DAT_OVERHANG_MAX = 16,
};

struct dat_extent {
    uint64_t offset;
    uint64_t size;
};

struct dat_cpu {
    uint32_t number;
    struct dat_extent data;
    bool cut;             /* more was recorded than `data` holds */
    uint64_t overwritten; /* how many events, by its statistics */
    bool has_dropped;     /* its buffer was full, and took no more */
};

/* One of the kernel's sets of ring buffers. */
struct dat_instance {
    struct span name;  /* empty for the top one */
    struct span clock; /* empty if unknown */
    uint32_t page_size;
    bool compressed;
    bool renumbered; /* the numbers of its CPUs are guesses */
    ARRAY(struct dat_cpu) cpus;
};

/* What the options say about one instance. They refer to it by name. */
struct dat_instance_options {
    ARRAY(struct dat_cpu) full_cpus; /* those that lost events; they have no data */
    struct span last_boot;           /* the text of last_boot_info; empty if it is of this boot */
};

/* nanoseconds = (reading * multiplier >> shift) + offset */
struct dat_timing {
    uint32_t multiplier; /* 0 if readings are taken as they are */
    uint32_t shift;
    uint64_t offset; /* two's complement */
};

enum dat_compression {
    DAT_UNCOMPRESSED,
    DAT_ZSTD,
    DAT_ZLIB,
};

struct dat_file {
    struct input *in; /* seekable, once the header has been validated */
    struct findings *findings;
    unsigned version;
    bool big_endian;
    enum dat_compression compression;
    uint32_t cpu_count; /* the machine's; 0 if unknown */
    uint32_t page_size;
    struct dat_page_layout layout;
    struct dat_timing timing;
    struct event_formats *formats;
    struct dat_extent kallsyms; /* in version 7, only the offset of its section */
    struct dat_extent printk;   /* likewise */
    struct span cmdlines;
    struct span clock;
    struct span uname;
    ARRAY(struct dat_instance) instances;
    struct names instance_names;
    ARRAY(struct dat_instance_options) instance_options; /* by the id of the name */
    struct span statistics_of; /* the instance that the next statistics belong to */
    struct pool texts;
};

extern const struct finding_kind DAT_LOST_EVENTS;
extern const struct finding_kind DAT_UNCOUNTED_LOSSES;
extern const struct finding_kind DAT_FOREIGN_CLOCK;
/* These fill in the file from what follows its page size, at `offset`. They fail if they cannot. */
void dat_read_version_6(struct dat_file *file, uint64_t offset);
void dat_read_version_7(struct dat_file *file, uint64_t offset);
/* For dat_load_text(). */
struct span dat_load_text_7(const struct dat_file *file, uint64_t offset, uint32_t id,
                            struct output *bytes);
/* Loads the text of DAT_OPTION_KALLSYMS or DAT_OPTION_PRINTK into `bytes`; it may be empty. */
struct span dat_load_text(const struct dat_file *file, uint32_t id, struct output *bytes);

/* How many of the first `end` bytes the file has. From a pipe, they are read into memory. */
uint64_t dat_size_up_to(const struct dat_file *file, uint64_t end);
/* Fails if the part of the header with this id is larger than its limit. */
void dat_check_size(const struct dat_file *file, uint32_t id, uint64_t size);
/* These two fail if there are too many. */
void dat_check_cpu_count(const struct dat_file *file, uint64_t count);
void dat_add_instance(struct dat_file *file, const struct dat_instance *instance);

/* Replaces `bytes` with as much of the extent as the file has. */
struct cursor dat_load(const struct dat_file *file, struct dat_extent extent, struct output *bytes);
/* The name in brackets, from the text of tracefs's trace_clock. */
struct span dat_chosen_clock(struct dat_file *file, struct span text);
/* Fails unless pages of this size can have the file's layout. */
void dat_check_page_size(struct dat_file *file, uint32_t page_size);

_Noreturn void dat_refuse_header(const struct dat_file *file, const char *part, uint64_t offset);
_Noreturn void dat_refuse_instances(const struct dat_file *file);
_Noreturn void dat_refuse_latency(const struct dat_file *file);
void dat_file_free(struct dat_file *file);

#endif
