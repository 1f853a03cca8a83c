/*
 * mkdat [6|7|zstd|zlib] [big] [32] [latency] [page=SIZE [sub]] [clock=NAME] <lines >trace.dat
 *
 * Writes a trace.dat that trace-cmd reads. Times are readings of the clock.
 *
 *     switch TIME CPU PREV_TID PREV_COMM R|R+|S|D NEXT_TID NEXT_COMM
 *     wakeup TIME CPU WAKER_TID TID COMM
 *     send TIME CPU WAKER_TID TID TARGET_CPU   a wake-up for another CPU
 *     bprint TIME CPU TID ADDRESS ARGUMENT...  each SIZE:NUMBER or s:TEXT, in the kernel's packing
 *     bputs TIME CPU TID ADDRESS
 *     softirq ENTRY_TIME EXIT_TIME CPU TID VEC
 *     enter TIME CPU TID FUNCTION DEPTH
 *     exit TIME CPU TID FUNCTION DEPTH [CALLTIME RETTIME]
 *     function TIME CPU TID FUNCTION PARENT
 *     repeats TIME CPU TID FUNCTION PARENT COUNT DELTA   the last was DELTA before TIME
 *     work TIME CPU TID FUNCTION TEXT          an event with a %ps field and a __data_loc
 *     stack|ustack TIME CPU TID FUNCTION...    leaf first; a FUNCTION may be an 0x address
 *     raw TIME CPU TID ID                      an event with only its common fields
 *     discard|stamp TIME CPU                   a discarded event; an absolute timestamp
 *     pad CPU                                  padding to the end of the page
 *     lost CPU COUNT                           before its next event; 0 if not counted
 *     comm TID NAME                            a saved name, if it is the first for that task
 *     option ID TEXT                           with | for a newline
 *     symbol LINE, printk LINE                 of kallsyms, and of printk_formats
 *     cpus COUNT                               the machine has at least so many
 *     flags NUMBER                             common_flags of the events that follow
 *     tsc MULTIPLIER SHIFT OFFSET
 *     instance NAME                            for the lines that follow
 */
#include <unistd.h>

#include "common/io/lines.h"
#include "tests/generators/mkdat/pages.h"

#define TEXT_START UINT64_C(0xffffffff81000000)

enum {
    FUNCTION_SIZE = 0x100,
    COMM_SIZE = 16,
    LONG = -1, /* as a field's size */
};

enum id {
    FUNCTION = 1,
    KERNEL_STACK,
    ENTRY,
    EXIT,
    BPUTS,
    BPRINT,
    REPEATS,
    USER_STACK,
    /* trace-cmd takes the id after user_stack's for blktrace, so that one stays free. */
    SWITCH = USER_STACK + 2,
    WAKEUP,
    SOFTIRQ_ENTRY,
    SOFTIRQ_EXIT,
    WORK
};

/* clang-format off */
static const struct {
    const char *name;
    const char *print;
    struct { const char *declaration; int size; } fields[FIELDS_MAX];
} FORMATS[] = {
    [FUNCTION] = {"function", "\" %ps <-- %ps\", (void *)REC->ip, (void *)REC->parent_ip",
        {{"unsigned long ip", LONG}, {"unsigned long parent_ip", LONG}}},
    [KERNEL_STACK] = {"kernel_stack", "\"%ps\", (void *)REC->caller[0]",
        {{"int size", 4}, {"unsigned long caller[]", 0}}},
    [USER_STACK] = {"user_stack", "\"%ps\", (void *)REC->caller[0]",
        {{"unsigned int tgid", 4}, {"unsigned long caller[]", 0}}},
    [ENTRY] = {"funcgraph_entry", "\"--> %ps (%d)\", (void *)REC->func, REC->depth",
        {{"unsigned long func", LONG}, {"int depth", 4}}},
    [EXIT] = {"funcgraph_exit", "\"<-- %ps (%d)\", (void *)REC->func, REC->depth",
        {{"unsigned long func", LONG}, {"int depth", 4}, {"unsigned int overrun", 4},
         {"unsigned long long calltime", 8}, {"unsigned long long rettime", 8}}},
    [REPEATS] = {"func_repeats", "\" %ps <-%ps\t(repeats:%u  delta: -%u)\", (void *)REC->ip, "
        "(void *)REC->parent_ip, REC->count, REC->bottom_delta_ts",
        {{"unsigned long ip", LONG}, {"unsigned long parent_ip", LONG}, {"unsigned short count", 2},
         {"unsigned short top_delta_ts", 2}, {"unsigned int bottom_delta_ts", 4}}},
    [BPRINT] = {"bprint", "\"%ps: %s\", (void *)REC->ip, REC->fmt",
        {{"unsigned long ip", LONG}, {"const char * fmt", LONG}, {"u32 buf[]", 0}}},
    [BPUTS] = {"bputs", "\"%ps: %s\", (void *)REC->ip, REC->str",
        {{"unsigned long ip", LONG}, {"const char * str", LONG}}},
    [SWITCH] = {"sched_switch", "\"%s:%d %s ==> %s:%d\", REC->prev_comm, REC->prev_pid, "
        "(REC->prev_state & 0xff) ? \"S\" : \"R\", REC->next_comm, REC->next_pid",
        {{"char prev_comm[16]", COMM_SIZE}, {"pid_t prev_pid", 4}, {"int prev_prio", 4},
         {"long prev_state", LONG}, {"char next_comm[16]", COMM_SIZE}, {"pid_t next_pid", 4},
         {"int next_prio", 4}}},
    [WAKEUP] = {"sched_wakeup", "\"comm=%s pid=%d\", REC->comm, REC->pid",
        {{"char comm[16]", COMM_SIZE}, {"pid_t pid", 4}, {"int prio", 4}, {"int target_cpu", 4}}},
    [SOFTIRQ_ENTRY] = {"softirq_entry", "\"vec=%u\", REC->vec", {{"unsigned int vec", 4}}},
    [SOFTIRQ_EXIT] = {"softirq_exit", "\"vec=%u\", REC->vec", {{"unsigned int vec", 4}}},
    [WORK] = {"work", "\"%ps %s\", REC->function, __get_str(text)",
        {{"void * function", LONG}, {"__data_loc char[] text", 4}}},
};
/* clang-format on */

struct softirq {
    uint64_t time, cpu, tid, vector;
};

static struct output event;
static struct names functions;
static struct map named_tasks;
static ARRAY(struct softirq) open_softirqs;

static void describe_field(struct output *text, const char *declaration, unsigned offset,
                           unsigned size)
{
    output_format(text, "\tfield:%s;\toffset:%u;\tsize:%u;\tsigned:%d;\n", declaration, offset,
                  size, !strstr(declaration, "unsigned") && !strchr(declaration, '*'));
}

static void describe_system(struct output *out, const char *system, unsigned first, unsigned last)
{
    if (system)
        put_string(out, span_of(system));
    put(out, last - first + 1, 4);
    for (unsigned id = first; id <= last; id++) {
        unsigned offset = 8;

        output_clear(&event);
        output_format(&event, "name: %s\nID: %u\nformat:\n", FORMATS[id].name, id);
        describe_field(&event, "unsigned short common_type", 0, 2);
        describe_field(&event, "unsigned char common_flags", 2, 1);
        describe_field(&event, "unsigned char common_preempt_count", 3, 1);
        describe_field(&event, "int common_pid", 4, 4);
        output_char(&event, '\n');
        for (size_t i = 0; FORMATS[id].fields[i].declaration; i++) {
            const int size = FORMATS[id].fields[i].size;

            if (size <= 0)
                offset += (0 - offset) % dat.long_size;
            describe_field(&event, FORMATS[id].fields[i].declaration, offset,
                           size == LONG ? dat.long_size : (unsigned)size);
            offset += size == LONG ? dat.long_size : (unsigned)size;
        }
        output_format(&event, "\nprint fmt: %s\n", FORMATS[id].print);
        put_sized(out, output_contents(&event), 8);
    }
}

static void describe(void)
{
    describe_field(&event, " u64 timestamp", 0, 8);
    describe_field(&event, " local_t commit", 8, dat.long_size);
    describe_field(&event, " int overwrite", 8, 1);
    describe_field(&event, " char data", 8 + dat.long_size, dat.page_size - 8 - dat.long_size);
    put_string(&dat.headers, span_of("header_page"));
    put_sized(&dat.headers, output_contents(&event), 8);
    put_string(&dat.headers, span_of("header_event"));
    put_sized(&dat.headers, span_of("\ttype_len : 5 bits\n\ttime_delta : 27 bits\n"), 8);
    describe_system(&dat.ftrace_formats, NULL, FUNCTION, USER_STACK);
    put(&dat.formats, 3, 4);
    describe_system(&dat.formats, "sched", SWITCH, WAKEUP);
    describe_system(&dat.formats, "irq", SOFTIRQ_ENTRY, SOFTIRQ_EXIT);
    describe_system(&dat.formats, "test", WORK, WORK);
}

static uint64_t take_number(struct span *line)
{
    const struct span word = span_take_word(line);
    uint64_t value = 0;

    if (!span_to_decimal(word, &value))
        fail("'%.*s' is not a number", SPAN_ARGS(word));
    return value;
}

static void put_long(uint64_t value)
{
    output_repeat(&event, 0, (0 - event.used) % dat.long_size);
    put(&event, value, dat.long_size);
}

static void put_function(struct span name, uint64_t offset)
{
    const size_t known = names_count(&functions);
    uint64_t address = 0;

    if (!span_starts_with(name, "0x") || !span_to_hex(name, &address)) {
        address = TEXT_START + (uint64_t)names_intern(&functions, name) * FUNCTION_SIZE;
        address &= UINT64_MAX >> (64 - 8 * dat.long_size);
        if (names_count(&functions) > known)
            output_format(&dat.kallsyms, "%" PRIx64 " T %.*s\n", address, SPAN_ARGS(name));
        address += offset;
    }
    put_long(address);
}

static void save_name(uint64_t tid, struct span comm)
{
    if (tid != 0 && map_get(&named_tasks, tid) == NONE)
        output_format(&dat.cmdlines, "%" PRIu64 " %.*s\n", tid, SPAN_ARGS(comm));
    map_put(&named_tasks, tid, 0);
}

static void put_task(uint64_t tid, struct span comm)
{
    comm.length = (size_t)min_u64(comm.length, COMM_SIZE);
    save_name(tid, comm);
    output_span(&event, comm);
    output_repeat(&event, 0, COMM_SIZE - comm.length);
    put(&event, tid, 4);
    put(&event, 120, 4);
}

static uint64_t common_flags;

static void begin_event(uint64_t id, uint64_t tid)
{
    output_clear(&event);
    put(&event, id, 2);
    put(&event, common_flags, 1);
    put(&event, 0, 1);
    put(&event, tid, 4);
}

static void put_softirq(enum id id, struct softirq softirq)
{
    begin_event(id, softirq.tid);
    put(&event, softirq.vector, 4);
    put_event(ring_of(softirq.cpu), softirq.time, &event);
}

static void end_softirqs(uint64_t time)
{
    size_t kept = 0;

    for (size_t i = 0; i < open_softirqs.count; i++) {
        if (open_softirqs.items[i].time <= time)
            put_softirq(SOFTIRQ_EXIT, open_softirqs.items[i]);
        else
            open_softirqs.items[kept++] = open_softirqs.items[i];
    }
    open_softirqs.count = kept;
}

static void take_softirq(uint64_t time, struct span line)
{
    const uint64_t end = take_number(&line);
    struct softirq softirq = {.time = time, .cpu = take_number(&line)};

    softirq.tid = take_number(&line);
    softirq.vector = take_number(&line);
    put_softirq(SOFTIRQ_ENTRY, softirq);
    softirq.time = end;
    array_push(&open_softirqs, softirq);
}

static void build_switch(uint64_t tid, struct span line)
{
    begin_event(SWITCH, tid);
    put_task(tid, span_take_word(&line));

    const struct span state = span_take_word(&line);
    const uint64_t next = take_number(&line);

    put_long(span_is(state, "S") ? 1 : span_is(state, "D") ? 2 : span_is(state, "R+") ? 256 : 0);
    put_task(next, span_trim(line));
}

static void build_stack(enum id id, uint64_t tid, struct span line)
{
    uint64_t count = 0;

    begin_event(id, tid);
    put(&event, tid, 4);
    for (struct span name; (name = span_take_word(&line)).length > 0; count++)
        put_function(name, 8);
    if (id == KERNEL_STACK)
        patch(&event, 8, count, 4);
    put_long(id == KERNEL_STACK ? 0xbad : 0); /* what the count, or a 0, must keep out */
}

static void build_printk(enum id id, uint64_t tid, struct span line)
{
    begin_event(id, tid);
    put_function(span_of("printer"), 0);
    put_function(span_take_word(&line), 0);
    for (struct span word; (word = span_take_word(&line)).length > 0;) {
        struct span kind = span_take_until(&word, ':');

        if (span_is(kind, "s")) {
            put_string(&event, word);
            continue;
        }

        const size_t size = (size_t)take_number(&kind);
        const bool negative = span_take_prefix(&word, "-");
        uint64_t value = 0;

        if (!span_starts_with(word, "0x") || !span_to_hex(word, &value))
            value = take_number(&word);
        output_repeat(&event, 0, (0 - event.used) % (size < 4 ? size : 4));
        put(&event, negative ? 0 - value : value, size);
    }
}

static void build_call(enum id id, uint64_t tid, struct span line)
{
    begin_event(id, tid);
    put_function(span_take_word(&line), 0);
    put(&event, take_number(&line), 4);
    if (id == ENTRY)
        return;
    put(&event, 0, 4);
    for (int i = 0; i < 2; i++)
        put(&event, span_trim(line).length > 0 ? take_number(&line) : 0, 8);
}

static void build_function(enum id id, uint64_t tid, struct span line)
{
    begin_event(id, tid);
    put_function(span_take_word(&line), 0);
    put_function(span_take_word(&line), 8);
    if (id == FUNCTION)
        return;
    put(&event, take_number(&line), 2);
    put(&event, 0, 2);
    put(&event, take_number(&line), 4);
}

static void build_event(struct span word, uint64_t cpu, uint64_t tid, struct span line)
{
    if (span_is(word, "switch")) {
        build_switch(tid, line);
    } else if (span_is(word, "wakeup")) {
        const uint64_t woken = take_number(&line);

        begin_event(WAKEUP, tid);
        put_task(woken, span_trim(line));
        put(&event, cpu, 4);
    } else if (span_is(word, "send")) {
        begin_event(WAKEUP, tid);
        put_task(take_number(&line), span_of("sent"));
        put(&event, take_number(&line), 4);
    } else if (span_is(word, "bprint") || span_is(word, "bputs")) {
        build_printk(span_is(word, "bprint") ? BPRINT : BPUTS, tid, line);
    } else if (span_is(word, "enter") || span_is(word, "exit")) {
        build_call(span_is(word, "enter") ? ENTRY : EXIT, tid, line);
    } else if (span_is(word, "function") || span_is(word, "repeats")) {
        build_function(span_is(word, "function") ? FUNCTION : REPEATS, tid, line);
    } else if (span_is(word, "work")) {
        begin_event(WORK, tid);
        put_function(span_take_word(&line), 0);
        put(&event, (span_trim(line).length + 1) << 16 | (event.used + 4), 4);
        put_string(&event, span_trim(line));
    } else if (span_is(word, "stack") || span_is(word, "ustack")) {
        build_stack(span_is(word, "stack") ? KERNEL_STACK : USER_STACK, tid, line);
    } else if (span_is(word, "raw")) {
        begin_event(take_number(&line), tid);
    } else {
        fail("unknown word '%.*s'", SPAN_ARGS(word));
    }
}

static void take_timed(struct span word, uint64_t time, struct span line)
{
    end_softirqs(time);
    if (span_is(word, "softirq")) {
        take_softirq(time, line);
        return;
    }

    struct ring *ring = ring_of(take_number(&line));

    if (span_is(word, "discard")) {
        put_discarded(ring, time);
    } else if (span_is(word, "stamp")) {
        put_stamp(ring, time);
    } else {
        const uint64_t tid = take_number(&line);

        build_event(word, ring->cpu, tid, line);
        put_event(ring, time, &event);
    }
}

static void take_line(struct span word, struct span line)
{
    const uint64_t first = take_number(&line);

    output_clear(&event);
    if (span_is(word, "pad")) {
        put_padding(ring_of(first));
    } else if (span_is(word, "lost")) {
        mark_lost(ring_of(first), take_number(&line));
    } else if (span_is(word, "comm")) {
        save_name(first, span_trim(line));
    } else if (span_is(word, "option")) {
        put_string(&event, span_trim(line));
        for (size_t i = 0; i < event.used; i++)
            event.buffer[i] = event.buffer[i] == '|' ? '\n' : event.buffer[i];
        put_option(&dat.options, first, output_contents(&event));
    } else if (span_is(word, "cpus")) {
        dat.cpu_count = (uint32_t)max_u64(dat.cpu_count, first);
    } else if (span_is(word, "flags")) {
        common_flags = first;
    } else if (span_is(word, "tsc")) {
        put(&event, first, 4);
        put(&event, take_number(&line), 4);
        put(&event, take_number(&line), 8);
        put_option(&dat.options, 14, output_contents(&event));
    } else {
        take_timed(word, first, line);
    }
}

static void take_argument(const char *argument)
{
    struct span word = span_of(argument);

    if (span_is(word, "zstd") || span_is(word, "zlib"))
        dat.compression = argument;
    else if (span_is(word, "big"))
        dat.big_endian = true;
    else if (span_is(word, "32"))
        dat.long_size = 4;
    else if (span_is(word, "sub"))
        dat.has_sub_buffers = true;
    else if (span_is(word, "latency"))
        dat.latency = true;
    else if (span_take_prefix(&word, "page="))
        dat.page_size = (unsigned)take_number(&word);
    else if (span_take_prefix(&word, "clock="))
        dat.clock = word.data;
    else if (!span_is(word, "6") && !span_is(word, "7"))
        fail("unknown argument '%s'", argument);
    dat.version_7 |= compresses() || strcmp(argument, "7") == 0;
}

int main(int argc, char *argv[])
{
    static struct pool instance_names;
    struct output out = output_to_descriptor(STDOUT_FILENO, "standard output");
    struct input *in = input_open("-");
    struct lines lines = lines_open(in);

    diag_configure(&(struct diag_settings){.program = "mkdat"});
    for (int i = 1; i < argc; i++)
        take_argument(argv[i]);
    describe();
    array_extend(&dat.instances, 1);
    for (struct span line; lines_next(&lines, &line);) {
        const struct span word = span_take_word(&line);

        if (span_is(word, "instance"))
            array_push(&dat.instances,
                       (struct instance){.name = pool_copy(&instance_names, span_trim(line))});
        else if (span_is(word, "symbol"))
            output_format(&dat.kallsyms, "%.*s\n", SPAN_ARGS(span_trim(line)));
        else if (span_is(word, "printk"))
            output_format(&dat.printk, "%.*s\n", SPAN_ARGS(span_trim(line)));
        else if (word.length > 0)
            take_line(word, line);
    }
    end_softirqs(UINT64_MAX);
    for (size_t i = 0; i < dat.instances.count; i++)
        for (size_t k = 0; k < dat.instances.items[i].rings.count; k++)
            end_page(&dat.instances.items[i].rings.items[k]);
    put_function(span_of("_etext"), 0); /* trace-cmd names no address in the last symbol */
    put_file();
    output_span(&out, output_contents(&dat.file));
    output_flush(&out);
    output_free(&out);
    lines_close(&lines);
    input_close(in);
    return 0;
}
