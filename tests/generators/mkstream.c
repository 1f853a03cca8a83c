/*
 * mkstream: a stream, with names, from text on standard input. Words are separated by blanks or
 * line ends; %20 in a name is a byte in hex. Calls go through the same repair as a capture's.
 * A function written as f@FILE@LINE is a frame of f with that source line.
 *
 *   10  1.5ms  40ns        sets the time; a bare number is microseconds
 *   +f  +f<g  -f           enters f, enters it from g, leaves it
 *   ++f                    enters f as the part's main call
 *   bound CAUSE  failed  arg KEY=VALUE   the outcome of the next exit; CAUSE is as ubt-dump has it
 *   context task|soft|hard|-     of the events that follow
 *   thread PID TID COMM    goes on in that thread, renaming it if need be (at first: 1 1 main)
 *   cpu N                  goes on on that CPU (at first: 0); a PID or N of - is unknown
 *   sample EVENT WEIGHT STACK    STACK is a;b;c, root first, or -; k:f is in the kernel;
 *                          = is the stack before
 *   event NAME STACK KEY=VALUE,...   or - for no fields; a value is an integer,
 *                          unsigned:N, real:BITS with a double's bits in hex, or else text
 *   counter NAME VALUE
 *   count FUNCTION CALLS   a row of a function list
 *   loss                   events were lost on this CPU
 *   gap begins|ends|whole lost|unrecorded   an edge of a gap on this CPU, and its cause
 *   fact KEY VALUE
 *   record TYPE TEXT       any record
 *   reset                  forgets the stacks
 *   part                   begins another part
 */
#include "common/base/units.h"
#include "common/io/lines.h"
#include "common/source/repair.h"
#include "common/stream/arguments.h"
#include "common/stream/bounds.h"
#include "common/tool/tool.h"

struct made_thread {
    uint32_t id;
    uint32_t comm;
};

struct maker {
    struct writer *writer;
    struct repair *repair;
    struct moment now;
    struct span rest; /* of the line */
    struct pool words;
    struct names functions; /* an id here is also the frame's */
    struct names types;     /* and here the type's */
    struct names comms;
    struct map sites, stacks, thread_indexes;
    ARRAY(struct made_thread) threads;
    uint32_t kernel;
    uint32_t last_stack;
    struct call next_exit;
    struct output arguments;
    uint8_t context;
};

static const struct tool_spec SPEC = {.name = "mkstream",
                                      .summary = "Write a stream from text; see its source.",
                                      .example = "echo '0 +a 5 -a' | mkstream | ubt-dump",
                                      .product = PRODUCT_STREAM};

static struct span decode(struct maker *maker, struct span word)
{
    char *text = pool_allocate(&maker->words, word.length + 1);
    size_t length = 0;

    for (size_t i = 0; i < word.length; i++) {
        uint64_t byte = (uint8_t)word.data[i];

        if (byte == '%' && i + 2 < word.length &&
            span_to_hex((struct span){word.data + i + 1, 2}, &byte))
            i += 2;
        text[length++] = (char)byte;
    }
    return (struct span){text, length};
}

static struct span take_word(struct maker *maker)
{
    const struct span word = span_take_word(&maker->rest);

    if (word.length == 0)
        fail("a line ends too soon");
    return word;
}

static uint64_t take_number(struct maker *maker)
{
    const struct span word = take_word(maker);
    uint64_t number = NONE;

    if (!span_is(word, "-") && !span_to_decimal(word, &number))
        fail("'%.*s' is not a number", SPAN_ARGS(word));
    return number;
}

static uint32_t frame_of(struct maker *maker, struct span word)
{
    const uint32_t frame = names_intern(&maker->functions, word);

    if (frame == maker->writer->part.frames) {
        const uint64_t address = 0x1000 + (uint64_t)frame * 0x40;
        const bool in_kernel = span_take_prefix(&word, "k:");
        struct span rest = word;
        const struct span name = span_take_until(&rest, '@');
        const struct span file = span_take_until(&rest, '@');
        uint64_t line;
        const bool has_line = file.length > 0 && span_to_decimal(rest, &line);

        writer_frame(maker->writer, FRAME_FUNCTION, in_kernel ? maker->kernel : NONE, address);
        writer_name(maker->writer, frame,
                    &(struct frame_name){address, 0, decode(maker, has_line ? name : word)});
        if (has_line)
            writer_line(maker->writer, frame, decode(maker, file), (uint32_t)line);
    }
    return frame;
}

static uint32_t site_of(struct maker *maker, uint32_t function, uint32_t caller)
{
    if (map_get(&maker->sites, pair_key(function, caller)) == NONE)
        map_put(&maker->sites, pair_key(function, caller),
                writer_site(maker->writer, function, caller));
    return map_get(&maker->sites, pair_key(function, caller));
}

static void select_thread(struct maker *maker, uint32_t pid, uint32_t tid, struct span name)
{
    const uint64_t key = pair_key(tid, tid == 0 ? maker->now.cpu : 0);
    const uint32_t comm = names_intern(&maker->comms, name);

    if (map_get(&maker->thread_indexes, key) == NONE) {
        map_put(&maker->thread_indexes, key, (uint32_t)maker->threads.count);
        array_push(&maker->threads,
                   (struct made_thread){writer_thread(maker->writer, pid, tid, name), comm});
    }

    struct made_thread *thread = &maker->threads.items[map_get(&maker->thread_indexes, key)];

    if (thread->comm != comm)
        writer_rename(maker->writer, thread->id, pid, name);
    thread->comm = comm;
    maker->now.thread = thread->id;
}

static struct moment now(struct maker *maker)
{
    if (maker->now.thread == NONE)
        select_thread(maker, 1, 1, span_of("main"));
    return maker->now;
}

static void add_outcome(struct maker *maker)
{
    const struct span arguments = output_contents(&maker->arguments);

    maker->next_exit.arguments = arguments.length > 0 ? &arguments : NULL;
    repair_close(maker->repair, now(maker), maker->next_exit);
    maker->next_exit = (struct call){0};
    output_clear(&maker->arguments);
}

static void add_call(struct maker *maker, struct span word)
{
    struct span caller = span_after(word, 1);
    const bool is_main = word.data[0] == '+' && caller.length > 1 && span_take_prefix(&caller, "+");
    const uint32_t function = frame_of(maker, span_take_until(&caller, '<'));
    const bool has_outcome = call_has_outcome(&maker->next_exit) || maker->arguments.used > 0;

    if (is_main)
        repair_enter(maker->repair, now(maker), function,
                     writer_main_site(maker->writer, function));
    else if (word.data[0] == '+')
        repair_enter(maker->repair, now(maker), function,
                     site_of(maker, function, caller.length ? frame_of(maker, caller) : NONE));
    else if (has_outcome && repair_depth(maker->repair, now(maker).thread) > 0)
        add_outcome(maker);
    else if (!repair_exit(maker->repair, now(maker), function))
        repair_orphan(maker->repair, now(maker), site_of(maker, function, NONE));
}

static void take_bound(struct maker *maker)
{
    const struct span key = take_word(maker);

    maker->next_exit.bound = BOUND_CAUSE_MAX;
    for (unsigned cause = 0; cause < BOUND_CAUSE_COUNT; cause++)
        if (span_is(key, bound_key(cause)))
            maker->next_exit.bound = (uint8_t)cause;
}

static void take_argument(struct maker *maker)
{
    struct span text = take_word(maker);
    const struct span name = decode(maker, span_take_until(&text, '='));
    struct span digits = text;
    const bool negative = span_take_prefix(&digits, "-");
    uint64_t number;

    if (span_to_decimal(digits, &number))
        arguments_add(&maker->arguments, (struct argument){{name, FIELD_SIGNED},
                                                           {negative ? 0 - number : number, NULL}});
    else
        arguments_add(&maker->arguments,
                      (struct argument){{name, FIELD_TEXT}, value_of_span(decode(maker, text))});
}

static void take_context(struct maker *maker)
{
    static const char *const words[] = {"-", "task", "soft", "hard"};
    const struct span word = take_word(maker);

    for (size_t context = 0; context < COUNT_OF(words); context++)
        if (span_is(word, words[context]))
            maker->context = (uint8_t)context;
}

static uint32_t take_stack(struct maker *maker)
{
    struct span text = take_word(maker);
    uint32_t stack = NONE;

    if (span_is(text, "="))
        return maker->last_stack;
    while (text.length > 0 && !span_is(text, "-")) {
        const uint32_t frame = frame_of(maker, span_take_until(&text, ';'));
        const uint64_t key = pair_key(stack, frame);

        if (map_get(&maker->stacks, key) == NONE)
            map_put(&maker->stacks, key, writer_stack(maker->writer, stack, &frame, 1));
        stack = map_get(&maker->stacks, key);
    }
    maker->last_stack = stack;
    return stack;
}

static void add_event(struct maker *maker, struct event_type type, struct event event,
                      struct span assignments)
{
    struct field fields[32];
    struct value values[COUNT_OF(fields)];
    struct output signature = {0};

    output_format(&signature, "%" PRIu32 " %.*s", type.class, SPAN_ARGS(type.name));
    for (size_t i = 0; assignments.length > 0 && i < COUNT_OF(fields); type.field_count = ++i) {
        struct span text = span_take_until(&assignments, ',');
        const struct span key = span_take_until(&text, '=');
        struct span digits = text;
        const bool negative = span_take_prefix(&digits, "-");
        const bool is_number = span_to_decimal(digits, &values[i].number);

        fields[i] = (struct field){decode(maker, key), is_number ? FIELD_SIGNED : FIELD_TEXT};
        if (span_take_prefix(&digits, "real:") && span_to_hex(digits, &values[i].number))
            fields[i].kind = FIELD_REAL;
        else if (span_take_prefix(&digits, "unsigned:") &&
                 span_to_decimal(digits, &values[i].number))
            fields[i].kind = FIELD_UNSIGNED;
        else if (!is_number)
            values[i] = value_of_span(decode(maker, text));
        else if (negative)
            values[i].number = 0 - values[i].number;
        output_format(&signature, " %.*s %" PRIu32, SPAN_ARGS(key), fields[i].kind);
    }
    type.fields = fields;
    event.type = names_intern(&maker->types, output_contents(&signature));
    if (event.type == maker->writer->shapes.count)
        writer_event_type(maker->writer, &type);
    event.time = maker->now.time;
    event.thread = type.class == EVENT_COUNTER ? NONE : now(maker).thread;
    event.cpu = type.class == EVENT_COUNTER ? NONE : maker->now.cpu;
    event.values = values;
    event.context = maker->context;
    writer_event(maker->writer, &event);
    output_free(&signature);
}

static void take_event(struct maker *maker, enum event_class class)
{
    struct event_type type = {.class = class, .name = decode(maker, take_word(maker))};
    struct event event = {.stack = NONE};
    struct output fields = {0};

    if (class == EVENT_SAMPLE) {
        type.unit = span_ends_with(type.name, "-clock") ? span_of("ns") : type.name;
        event.weight = take_number(maker);
    }
    if (class == EVENT_COUNTER)
        output_text(&fields, "value=");
    else
        event.stack = take_stack(maker);
    if (class != EVENT_SAMPLE)
        output_span(&fields, take_word(maker));
    if (span_is(output_contents(&fields), "-"))
        output_clear(&fields);
    add_event(maker, type, event, output_contents(&fields));
    output_free(&fields);
}

static void begin_part(struct maker *maker, struct writer *writer)
{
    writer_next_part(writer);
    *maker = (struct maker){writer, repair_new(writer), .now.thread = NONE, .rest = maker->rest};
    maker->kernel = writer_module(
        writer, &(struct module){.kind = MODULE_KERNEL, .path = span_of("[kernel.kallsyms]")});
}

static void end_part(struct maker *maker)
{
    repair_finish(maker->repair);
    pool_free(&maker->words);
    output_free(&maker->arguments);
    names_free(&maker->functions);
    names_free(&maker->types);
    names_free(&maker->comms);
    map_free(&maker->sites);
    map_free(&maker->stacks);
    map_free(&maker->thread_indexes);
    array_free(&maker->threads);
}

static void take_gap(struct maker *maker)
{
    const struct span edge = take_word(maker);
    struct gap gap = {.cpu = maker->now.cpu, .edge = GAP_WHOLE};

    if (!span_is(edge, "whole"))
        gap.edge = span_is(edge, "begins") ? GAP_BEGINS : GAP_ENDS;
    gap.cause = span_is(take_word(maker), "lost") ? GAP_LOST : GAP_NOT_RECORDED;
    writer_gap(maker->writer, &gap);
}

static void take_command(struct maker *maker, struct span word)
{
    if (span_is(word, "thread")) {
        const uint32_t pid = (uint32_t)take_number(maker);
        const uint32_t tid = (uint32_t)take_number(maker);

        select_thread(maker, pid, tid, decode(maker, take_word(maker)));
    } else if (span_is(word, "cpu")) {
        maker->now.cpu = (uint32_t)take_number(maker);
    } else if (span_is(word, "sample") || span_is(word, "event")) {
        take_event(maker, span_is(word, "sample") ? EVENT_SAMPLE : EVENT_PLAIN);
    } else if (span_is(word, "counter")) {
        take_event(maker, EVENT_COUNTER);
    } else if (span_is(word, "count")) {
        const uint32_t frame = frame_of(maker, take_word(maker));

        writer_count(maker->writer, frame, take_number(maker));
    } else if (span_is(word, "bound")) {
        take_bound(maker);
    } else if (span_is(word, "failed")) {
        maker->next_exit.failed = true;
    } else if (span_is(word, "arg")) {
        take_argument(maker);
    } else if (span_is(word, "context")) {
        take_context(maker);
    } else if (span_is(word, "loss")) {
        writer_loss(maker->writer, maker->now.cpu);
    } else if (span_is(word, "gap")) {
        take_gap(maker);
    } else if (span_is(word, "fact")) {
        const struct span key = decode(maker, take_word(maker));

        writer_fact(maker->writer, key.data, "%s", decode(maker, take_word(maker)).data);
    } else if (span_is(word, "record")) {
        const uint8_t type = (uint8_t)take_number(maker);

        writer_copy(maker->writer, type, decode(maker, take_word(maker)));
    } else if (span_is(word, "reset")) {
        writer_reset_stacks(maker->writer);
        map_free(&maker->stacks);
    } else if (span_is(word, "part")) {
        end_part(maker);
        begin_part(maker, maker->writer);
    } else if (span_to_decimal(word, &maker->now.time)) {
        maker->now.time *= 1000;
    } else if (!parse_duration(word, &maker->now.time)) {
        fail("'%.*s' is no time, call or command", SPAN_ARGS(word));
    }
}

int main(int argc, char *argv[])
{
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct lines lines = lines_open(input_open(tool_input_path(tool, 0)));
    struct maker maker = {0};

    begin_part(&maker, tool->writer);
    while (lines_next(&lines, &maker.rest)) {
        while (span_trim(maker.rest).length > 0) {
            const struct span word = take_word(&maker);

            if (word.data[0] == '+' || word.data[0] == '-')
                add_call(&maker, word);
            else
                take_command(&maker, word);
        }
    }
    end_part(&maker);
    input_close(lines.in);
    lines_close(&lines);
    return tool_finish(tool, STATUS_DONE);
}
