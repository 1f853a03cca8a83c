/* mkperf's events, and the bodies of the kernel's records, after perf_event_open(2). */
#ifndef MKPERF_RECORDS_H
#define MKPERF_RECORDS_H

#include "tests/generators/mkperf/text.h"

/* In the order of their bits. */
#define SAMPLE_FIELDS                                                                         \
    "ip,tid,time,addr,read,callchain,id,cpu,period,stream_id,raw,branches,regs,stack,weight," \
    "data_src,identifier"
#define READ_FIELDS "enabled,running,id,group,lost"

/* An event is the line that declared it. */
static inline bool has(const char *event, const char *field)
{
    return index_in(value_in(event, "fields"), field) >= 0;
}

static inline bool reads(const char *event, const char *field)
{
    return index_in(value_in(event, "read"), field) >= 0;
}

/* C bit fields start from the other end on a big-endian machine. */
static inline uint64_t attr_flag(bool set, unsigned bit)
{
    return (uint64_t)set << (big_endian ? 63 - bit : bit);
}

static inline void put_attr(struct buffer *out, const char *event, size_t size)
{
    const bool frequency = value_in(event, "freq") != NULL;
    struct buffer attr = {0};

    put_layout(&attr, event, "4type");
    put(&attr, 4, size);
    put_layout(&attr, event, frequency ? "8config,8freq" : "8config,8period");
    put(&attr, 8, bits_of(value_in(event, "fields"), SAMPLE_FIELDS));
    put(&attr, 8, bits_of(value_in(event, "read"), READ_FIELDS));
    put(&attr, 8,
        attr_flag(true, 8) | attr_flag(true, 9) | attr_flag(frequency, 10) |
            attr_flag(number_in(event, "id_all"), 18) |
            attr_flag(number_in(event, "no_user_chain"), 22) |
            attr_flag(number_in(event, "clock") != 0, 25) |
            attr_flag(number_in(event, "switches"), 26) |
            attr_flag(number_in(event, "backward"), 27) | attr_flag(number_in(event, "defer"), 38));
    pad_to(&attr, 72);
    put_layout(&attr, event, "8branch_type,8regs_mask,4stack_size,4clock");
    pad_to(&attr, 160);
    while (attr.size < size)
        put_byte(&attr, 0xee);
    attr.size = size;
    put_buffer(out, &attr);
}

static inline void put_ids(struct buffer *out, const char *event)
{
    for (const char *id = value_in(event, "ids"); id; id = next_item(id))
        put(out, 8, number_of(id));
}

/* Those of `order` that the event has. */
static inline void put_fields(struct buffer *out, const char *line, const char *event,
                              const char *order)
{
    for (const char *field = order; field; field = next_item(field)) {
        if (!has(event, field))
            continue;
        if (is(field, "tid"))
            put_layout(out, line, "4pid,4tid");
        else if (is(field, "cpu"))
            put_layout(out, line, "4cpu,4reserved");
        else
            put(out, 8, number_in(line, is(field, "identifier") ? "id" : field));
    }
}

static inline void put_sample_id(struct buffer *out, const char *line, const char *event)
{
    if (number_in(event, "id_all"))
        put_fields(out, line, event, "tid,time,id,stream_id,cpu,identifier");
}

/* 0 if the item is an address. */
static inline uint64_t context_marker(const char *item)
{
    static const uint64_t BELOW_ZERO[] = {0, 32, 128, 512, 640, 2048, 2176, 2560};

    return 0 -
           BELOW_ZERO[1 + index_in("hv,kernel,user,deferred,guest,guest_kernel,guest_user", item)];
}

static inline void put_chain(struct buffer *out, const char *chain, const char *claimed)
{
    put(out, 8, claimed ? number_of(claimed) : count_items(chain));
    for (; chain; chain = next_item(chain))
        put(out, 8, context_marker(chain) ? context_marker(chain) : number_of(chain));
}

static inline void put_read_times(struct buffer *out, const char *event)
{
    if (reads(event, "enabled"))
        put(out, 8, 7777);
    if (reads(event, "running"))
        put(out, 8, 6666);
}

static inline void put_counts(struct buffer *out, const char *line, const char *event)
{
    const char *counts = value_in(line, "counts");
    const char *id = value_in(line, "members");
    const bool group = reads(event, "group");

    if (group) {
        put(out, 8, count_items(counts));
        put_read_times(out, event);
    }
    for (; counts; counts = next_item(counts), id = id ? next_item(id) : NULL) {
        put(out, 8, number_of(counts));
        if (!group)
            put_read_times(out, event);
        if (reads(event, "id"))
            put(out, 8, group ? number_of(id) : number_in(line, "id"));
        if (reads(event, "lost"))
            put(out, 8, 0);
    }
}

static inline void put_raw(struct buffer *out, const char *line)
{
    struct buffer raw = {0};

    put_items(&raw, value_in(line, "raw"));
    pad_to(&raw, (raw.size + 4 + 7) / 8 * 8 - 4);
    put(out, 4, raw.size);
    put_buffer(out, &raw);
}

static inline void put_branches(struct buffer *out, const char *line, const char *event)
{
    const char *from = value_in(line, "branches");

    put(out, 8, count_items(from));
    if (number_in(event, "branch_type") >> 17 & 1)
        put(out, 8, 31); /* hw_idx */
    for (; from; from = next_item(from)) {
        put(out, 8, number_of(from));
        put(out, 8, number_of(from) + 0x100);
        put(out, 8, 0);
    }
}

static inline void put_user_state(struct buffer *out, const char *line, const char *event)
{
    const uint64_t size = number_in(line, "stack");
    const char *value = value_in(line, "regs");
    const bool has_registers = size > 0 || (value && !has(event, "stack"));

    if (has(event, "regs")) {
        /* The ABI; a kernel thread has none. */
        put(out, 8, !has_registers ? 0 : value_in(line, "abi") ? number_in(line, "abi") : 2);
        for (uint64_t mask = number_in(event, "regs_mask"); has_registers && mask;
             mask &= mask - 1) {
            put(out, 8, value ? number_of(value) : 0x7777);
            value = value ? next_item(value) : NULL;
        }
    }
    if (has(event, "stack")) {
        struct buffer copy = {0};

        put_items(&copy, value_in(line, "copy"));

        const uint64_t valid = copy.size > 0 && copy.size < size ? copy.size : size;

        pad_to(&copy, (size_t)size);
        copy.size = (size_t)size;
        put(out, 8, size);
        put_buffer(out, &copy);
        if (size > 0)
            put(out, 8, value_in(line, "valid") ? number_in(line, "valid") : valid);
    }
}

static inline void put_sample(struct buffer *out, const char *line, const char *event)
{
    put_fields(out, line, event, "identifier,ip,tid,time,addr,id,stream_id,cpu,period");
    if (has(event, "read"))
        put_counts(out, line, event);
    if (has(event, "callchain"))
        put_chain(out, value_in(line, "chain"), value_in(line, "chain_length"));
    if (has(event, "raw"))
        put_raw(out, line);
    if (has(event, "branches"))
        put_branches(out, line, event);
    put_user_state(out, line, event);
    put_fields(out, line, event, "weight,data_src");
}

static inline void put_mmap2(struct buffer *out, const char *line, const char *event)
{
    const char *build_id = value_in(line, "build_id");

    (void)event;
    put_layout(out, line, "4pid,4tid,8start,8length,8offset");
    if (build_id) {
        put_byte(out, length_of(build_id) / 2);
        pad_to(out, 36);
        put_hex(out, build_id);
    } else {
        put_layout(out, line, "4maj,4min,8ino,8gen");
    }
    pad_to(out, 56);
    put_layout(out, line, "4prot,4flags,tpath");
}

static inline void put_deferred(struct buffer *out, const char *line, const char *event)
{
    (void)event;
    put_layout(out, line, "8cookie");
    put_chain(out, value_in(line, "chain"), value_in(line, "chain_length"));
}

#endif
