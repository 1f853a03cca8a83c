/* clang-format off */
/*
 * mkperf [SETTING...]: a perf.data from lines on standard input. It shares no code with the tools.
 *
 * Settings:
 *   pipe  big  long=4      pipe mode; big-endian; from a 32-bit machine
 *   attr=SIZE  magic=TEXT
 *   killed                 as if perf had not finished: no size for the data, and no features
 *   zip=81|83  piece=SIZE  the kernel's records go in COMPRESSED or COMPRESSED2 records
 *   unnamed                there is no EVENT_DESC
 *
 * A line is a word and then KEY=VALUE pairs, of which all are optional; a KEY alone is 1. In text,
 * %20 is a byte in hex. BYTES is a list such as n4:-1,t16:sh,x:00ff: a number of that size, text
 * padded to that size, bytes in hex. A CHAIN is addresses, leaf first, and the markers kernel,
 * user, hv, guest, guest_kernel, guest_user and deferred.
 *
 *   event         name= type= config= period= freq= ids=LIST fields=LIST read=LIST id_all=0
 *                 switches defer backward no_user_chain branch_type= regs_mask= stack_size=
 *                 clock= (1 is CLOCK_MONOTONIC)
 *                 (the words for fields and read are in mkperf/records.h)
 *   format        system= file=          a tracepoint's format file
 *   build_id      path= id=HEX mode=     a feature, or in pipe mode a record
 *   feature       number=, and text= or bytes=BYTES
 *
 *   sample        ip= chain=CHAIN chain_length= period= counts=LIST members=IDS raw=BYTES
 *                 branches=LIST stack=SIZE copy=BYTES valid=SIZE abi= regs=LIST
 *   deferred      cookie= chain=CHAIN
 *   mmap          start= length= offset= path= data
 *   mmap2         as mmap, with prot=, and build_id=HEX or maj= min= ino= gen=
 *   comm          name= exec
 *   fork, exit    ppid= ptid= synthesized
 *   switch        out preempt
 *   switch_wide   as switch, with other_pid= other_tid=
 *   lost          count=
 *   lost_samples  count=
 *   throttle, unthrottle
 *
 *   round                                FINISHED_ROUND
 *   auxtrace      bytes=BYTES            with that payload
 *   record        type= misc= bytes=BYTES
 *   tracing       type= split=SIZE       the formats so far as simpleperf's record, not a feature
 *   raw           bytes=BYTES            those bytes, in no record
 *
 * The kernel's records also take time= (else one more than the last), pid= (1), tid= (the pid),
 * cpu=, event= (its place, from 0), id= (the event's first) and mode= (1 kernel, 2 user). Any
 * record takes size=, to claim a false one. Without an event line there is one event, named cycles.
 */
/* clang-format on */
#include <inttypes.h>

#include "tests/generators/mkperf/records.h"

enum {
    LINE_SIZE = 1 << 16,
    EVENT_MAX = 16,
    EVENT_LINE_SIZE = 1024,
    FEATURE_COUNT = 256,
};

enum feature {
    FEATURE_TRACING_DATA = 1,
    FEATURE_BUILD_ID = 2,
    FEATURE_HOSTNAME = 3,
    FEATURE_EVENT_DESC = 12,
    FEATURE_COMPRESSED = 27,
};

enum record_type {
    TYPE_SAMPLE = 9,
    TYPE_ATTR = 64,
    TYPE_TRACING_DATA = 66,
    TYPE_BUILD_ID = 67,
    TYPE_FINISHED_ROUND = 68,
    TYPE_AUXTRACE = 71,
    TYPE_FEATURE = 80,
    TYPE_COMPRESSED2 = 83,
    TYPE_SPLIT = 32772,
    TYPE_SPLIT_END = 32773,
};

static const struct kernel_record {
    const char *name;
    uint32_t type;
    const char *layout;
    void (*put_body)(struct buffer *out, const char *line, const char *event);
} KERNEL_RECORDS[] = {
    {"mmap", 1, "4pid,4tid,8start,8length,8offset,tpath", NULL},
    {"lost", 2, "8id,8count", NULL},
    {"comm", 3, "4pid,4tid,tname", NULL},
    {"exit", 4, "4pid,4ppid,4tid,4ptid,8time", NULL},
    {"throttle", 5, "8time,8id,8id", NULL},
    {"unthrottle", 6, "8time,8id,8id", NULL},
    {"fork", 7, "4pid,4ppid,4tid,4ptid,8time", NULL},
    {"sample", TYPE_SAMPLE, NULL, put_sample},
    {"mmap2", 10, NULL, put_mmap2},
    {"lost_samples", 13, "8count", NULL},
    {"switch", 14, NULL, NULL},
    {"switch_wide", 15, "4other_pid,4other_tid", NULL},
    {"deferred", 22, NULL, put_deferred},
};

static struct {
    char settings[EVENT_LINE_SIZE];
    char events[EVENT_MAX][EVENT_LINE_SIZE];
    size_t event_count;
    struct buffer features[FEATURE_COUNT];
    struct buffer systems;
    size_t system_count;
    struct buffer data;
    struct buffer to_compress;
    bool frame_begun;
    uint64_t time;
} file;

static size_t setting(const char *key)
{
    return (size_t)number_in(file.settings, key);
}

/* Empties `body`. */
static void put_record(struct buffer *out, const char *line, uint64_t type, uint64_t misc,
                       struct buffer *body)
{
    if (body->size + 8 > UINT16_MAX)
        die("a record is too long", line);
    put(out, 4, type);
    put(out, 2, misc);
    put(out, 2, value_in(line, "size") ? number_in(line, "size") : body->size + 8);
    put_buffer(out, body);
}

/* One zstd frame that never ends, of stored blocks. Records straddle blocks, and blocks pieces. */
static void flush_compressed(void)
{
    const size_t piece = setting("piece");
    struct buffer stream = {0};

    if (file.to_compress.size > 0 && !file.frame_begun) {
        put_hex(&stream, "28b52ffd0048");
        file.frame_begun = true;
    }
    for (size_t at = 0; at < file.to_compress.size; at += piece) {
        const size_t size = file.to_compress.size - at < piece ? file.to_compress.size - at : piece;

        for (int shift = 0; shift < 24; shift += 8)
            put_byte(&stream, size << 3 >> shift);
        put_bytes(&stream, file.to_compress.bytes + at, size);
    }
    for (size_t at = 0; at < stream.size; at += piece) {
        const size_t size = stream.size - at < piece ? stream.size - at : piece;
        struct buffer body = {0};

        if (setting("zip") == TYPE_COMPRESSED2)
            put(&body, 8, size);
        put_bytes(&body, stream.bytes + at, size);
        if (setting("zip") == TYPE_COMPRESSED2)
            align(&body);
        put_record(&file.data, "", setting("zip"), 0, &body);
    }
    file.to_compress.size = 0;
    free(stream.bytes);
}

static void add_event(const char *line)
{
    if (file.event_count == EVENT_MAX ||
        snprintf(file.events[file.event_count], EVENT_LINE_SIZE,
                 "%s name=cycles period=1 id_all ids=%zu fields=ip,tid,time,cpu,period,callchain",
                 line, 100 + file.event_count) >= EVENT_LINE_SIZE)
        die("no room for an event", line);
    file.event_count++;
}

/* The first of a key counts, so these go at the end of the line. */
static void add_default(char *line, const char *key, uint64_t value)
{
    const size_t length = strlen(line);

    snprintf(line + length, LINE_SIZE - length, " %s=%" PRIu64, key, value);
}

static void add_defaults(char *line, const char *event)
{
    const char *chain = value_in(line, "chain");
    const char *leaf = chain;

    while (leaf && context_marker(leaf))
        leaf = next_item(leaf);
    add_default(line, "ip", leaf ? number_of(leaf) : 0x1000);
    add_default(line, "mode", chain && is(chain, "kernel") ? 1 : 2);
    add_default(line, "time", file.time + 1);
    add_default(line, "pid", 1);
    add_default(line, "tid", number_in(line, "pid"));
    add_default(line, "ppid", 1);
    add_default(line, "ptid", number_in(line, "ppid"));
    add_default(line, "id", number_in(event, "ids"));
    add_default(line, "period", 1);
    add_default(line, "length", 0x1000);
    add_default(line, "prot", 5);
    file.time = number_in(line, "time");
}

static void add_kernel_record(const struct kernel_record *record, char *line)
{
    const uint64_t index = number_in(line, "event");
    struct buffer body = {0};

    if (file.event_count == 0)
        add_event("event");
    if (index >= file.event_count)
        die("no such event", line);
    add_defaults(line, file.events[index]);
    put_layout(&body, line, record->layout);
    if (record->put_body)
        record->put_body(&body, line, file.events[index]);
    if (record->type != TYPE_SAMPLE)
        put_sample_id(&body, line, file.events[index]);

    uint64_t misc = number_in(line, "mode");

    for (const char *key = "data,exec,synthesized,out"; key; key = next_item(key))
        misc |= value_in(line, key) ? 1U << 13 : 0;
    misc |= value_in(line, "preempt") || value_in(line, "build_id") ? 1U << 14 : 0;
    put_record(setting("zip") ? &file.to_compress : &file.data, line, record->type, misc, &body);
}

static void add_user_record(const char *line)
{
    struct buffer body = {0};
    struct buffer payload = {0};

    flush_compressed();
    put_items(&payload, value_in(line, "bytes"));
    if (is(line, "round")) {
        put_record(&file.data, line, TYPE_FINISHED_ROUND, 0, &body);
    } else if (is(line, "record")) {
        put_record(&file.data, line, number_in(line, "type"), number_in(line, "misc"), &payload);
    } else if (is(line, "auxtrace")) {
        put(&body, 8, value_in(line, "length") ? number_in(line, "length") : payload.size);
        pad_to(&body, 40);
        put_record(&file.data, line, TYPE_AUXTRACE, 0, &body);
    } else if (!is(line, "raw")) {
        die("unknown line", line);
    }
    put_buffer(&file.data, &payload);
}

static void put_string(struct buffer *out, const char *line, const char *layout)
{
    struct buffer text = {0};

    put_layout(&text, line, layout);
    put(out, 4, text.size);
    put_buffer(out, &text);
}

static void add_feature(const char *line)
{
    struct buffer *feature = &file.features[number_in(line, "number") % FEATURE_COUNT];

    if (value_in(line, "text"))
        put_string(feature, line, "ttext");
    put_items(feature, value_in(line, "bytes"));
}

static void add_build_id(char *line)
{
    const char *id = value_in(line, "id");
    struct buffer body = {0};
    struct buffer path = {0};

    add_default(line, "mode", 2);
    put(&body, 4, UINT32_MAX);
    put_hex(&body, id ? id : "");

    const size_t size = body.size - 4;

    pad_to(&body, 24);
    put_byte(&body, size);
    pad_to(&body, 28);
    put_layout(&path, line, "tpath");
    put_buffer(&body, &path);
    flush_compressed();
    put_record(setting("pipe") ? &file.data : &file.features[FEATURE_BUILD_ID], line,
               setting("pipe") ? TYPE_BUILD_ID : 0, number_in(line, "mode") | 1U << 15, &body);
}

static void add_format(const char *line)
{
    const char *system = value_in(line, "system");
    struct buffer path = {0};
    struct buffer text = {0};

    put_layout(&path, line, "tfile");

    FILE *in = fopen((const char *)path.bytes, "r");

    if (!in || !system)
        die("no file or no system", line);
    for (int c = getc(in); c != EOF; c = getc(in))
        put_byte(&text, (uint64_t)c);
    fclose(in);
    free(path.bytes);
    put_text(&file.systems, system);
    put_byte(&file.systems, 0);
    put(&file.systems, 4, 1);
    put(&file.systems, 8, text.size);
    put_buffer(&file.systems, &text);
    file.system_count++;
}

static void put_tracing_data(struct buffer *out)
{
    static const char PAGE[] = "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                               "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
                               "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n";

    put_items(out, "x:170844,t11:tracing0.6");
    put_byte(out, big_endian);
    put_items(out, "n1:8,n4:4096,t12:header_page");
    put(out, 8, strlen(PAGE));
    put_bytes(out, PAGE, strlen(PAGE));
    put_items(out, "t13:header_event,n8:0,n4:0");
    put(out, 4, file.system_count);
    put_buffer(out, &file.systems);
    put_items(out, "n4:0,n4:0,n8:0"); /* no kallsyms, printk formats or command lines */
    align(out);
}

static void add_simpleperf_tracing(const char *line)
{
    const size_t split = (size_t)number_in(line, "split");
    struct buffer data = {0};
    struct buffer record = {0};
    struct buffer piece = {0};

    put_tracing_data(&data);
    file.system_count = 0;
    put(&record, 4, number_in(line, "type"));
    put(&record, 2, (12 + data.size) >> 16);
    put(&record, 2, 12 + data.size);
    put(&record, 4, data.size);
    put_buffer(&record, &data);
    if (split == 0) {
        put_buffer(&file.data, &record);
        return;
    }
    for (size_t at = 0; at < record.size; at += split) {
        put_bytes(&piece, record.bytes + at, record.size - at < split ? record.size - at : split);
        put_record(&file.data, "", TYPE_SPLIT, 0, &piece);
    }
    put_record(&file.data, "", TYPE_SPLIT_END, 0, &piece);
    free(record.bytes);
}

static void add_line(char *line)
{
    for (size_t i = 0; i < sizeof KERNEL_RECORDS / sizeof *KERNEL_RECORDS; i++) {
        if (is(line, KERNEL_RECORDS[i].name)) {
            add_kernel_record(&KERNEL_RECORDS[i], line);
            return;
        }
    }
    if (is(line, "event"))
        add_event(line);
    else if (is(line, "format"))
        add_format(line);
    else if (is(line, "tracing"))
        add_simpleperf_tracing(line);
    else if (is(line, "feature"))
        add_feature(line);
    else if (is(line, "build_id"))
        add_build_id(line);
    else if (line[0] != '\0')
        add_user_record(line);
}

static void put_event_desc(struct buffer *out)
{
    put(out, 4, file.event_count);
    put(out, 4, setting("attr"));
    for (size_t i = 0; i < file.event_count; i++) {
        put_attr(out, file.events[i], setting("attr"));
        put(out, 4, count_items(value_in(file.events[i], "ids")));
        put_string(out, file.events[i], "tname");
        put_ids(out, file.events[i]);
    }
}

static void put_pipe(struct buffer *out)
{
    struct buffer body = {0};

    put(out, 8, 16);
    for (size_t i = 0; i < file.event_count; i++) {
        put_attr(&body, file.events[i], setting("attr"));
        put_ids(&body, file.events[i]);
        put_record(out, "", TYPE_ATTR, 0, &body);
    }
    for (size_t i = FEATURE_TRACING_DATA + 1; i < FEATURE_COUNT; i++) {
        if (file.features[i].size > 0) {
            put(&body, 8, i);
            put_buffer(&body, &file.features[i]);
            put_record(out, "", TYPE_FEATURE, 0, &body);
        }
    }
    if (file.features[FEATURE_TRACING_DATA].size > 0) {
        put(&body, 4, file.features[FEATURE_TRACING_DATA].size);
        align(&body);
        put_record(out, "", TYPE_TRACING_DATA, 0, &body);
        put_buffer(out, &file.features[FEATURE_TRACING_DATA]);
    }
    put_buffer(out, &file.data);
}

static void put_section(struct buffer *out, size_t offset, size_t size)
{
    put(out, 8, offset);
    put(out, 8, size);
}

static void put_features(struct buffer *out)
{
    struct buffer contents = {0};
    size_t start = out->size;

    for (size_t i = 0; i < FEATURE_COUNT; i++)
        start += file.features[i].size > 0 ? 16 : 0;
    for (size_t i = 0; i < FEATURE_COUNT; i++) {
        if (file.features[i].size > 0)
            put_section(out, start + contents.size, file.features[i].size);
        put_buffer(&contents, &file.features[i]);
    }
    put_buffer(out, &contents);
}

static void put_feature_bits(struct buffer *out)
{
    const size_t width = 8 * setting("long");

    for (size_t first = 0; first < FEATURE_COUNT; first += width) {
        uint64_t bits = 0;

        for (size_t i = 0; i < width; i++)
            bits |= (uint64_t)(file.features[first + i].size > 0) << i;
        put(out, setting("long"), bits);
    }
}

static void put_file(struct buffer *out)
{
    const size_t header_size = 104;
    struct buffer ids = {0};
    struct buffer attrs = {0};

    for (size_t i = 0; i < file.event_count; i++) {
        put_attr(&attrs, file.events[i], setting("attr"));
        put_section(&attrs, header_size + ids.size,
                    8 * count_items(value_in(file.events[i], "ids")));
        put_ids(&ids, file.events[i]);
    }
    put(out, 8, header_size);
    put(out, 8, setting("attr") + 16);
    put_section(out, header_size + ids.size, attrs.size);
    put_section(out, header_size + ids.size + attrs.size, setting("killed") ? 0 : file.data.size);
    put_section(out, 0, 0);
    put_feature_bits(out);
    put_buffer(out, &ids);
    put_buffer(out, &attrs);
    put_buffer(out, &file.data);
    if (!setting("killed"))
        put_features(out);
}

int main(int argc, char **argv)
{
    static char line[LINE_SIZE];
    struct buffer out = {0};

    for (int i = 1; i <= argc; i++) {
        const size_t length = strlen(file.settings);

        snprintf(file.settings + length, sizeof file.settings - length, " %s",
                 i < argc ? argv[i] : "attr=128 long=8 piece=50");
    }
    big_endian = setting("big") != 0;
    while (fgets(line, LINE_SIZE / 2, stdin)) {
        line[strcspn(line, "\n")] = '\0';
        add_line(line);
    }
    flush_compressed();
    if (file.event_count == 0)
        add_event("event");
    if (file.system_count > 0)
        put_tracing_data(&file.features[FEATURE_TRACING_DATA]);
    /* By this feature, which every recording has, perf tells the size of the recorder's long. */
    if (file.features[FEATURE_HOSTNAME].size == 0)
        put_string(&file.features[FEATURE_HOSTNAME], " name=host", "tname");
    if (!setting("unnamed"))
        put_event_desc(&file.features[FEATURE_EVENT_DESC]);
    if (setting("zip"))
        put_items(&file.features[FEATURE_COMPRESSED], "n4:0,n4:1,n4:1,n4:1,n4:528384");

    const char *magic = value_in(file.settings, "magic");

    put_text(&out, magic ? magic : big_endian ? "2ELIFREP" : "PERFILE2");
    (setting("pipe") ? put_pipe : put_file)(&out);

    const bool written = fwrite(out.bytes, 1, out.size, stdout) == out.size && fflush(stdout) == 0;

    free(out.bytes);
    return written ? 0 : 2;
}
