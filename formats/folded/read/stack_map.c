#include "formats/folded/read/stack_map.h"

#include "common/base/diag.h"

static const struct finding_kind BROKEN_ENTRIES = {
    "broken_stack_lines", SEVERITY_DAMAGE, "lines of broken entries skipped",
    "each entry should be a stack's frames and then one whole number"};
static const struct finding_kind OTHER_TEXT = {
    "text_outside_stacks", SEVERITY_NOTICE, "lines of other text skipped",
    "they are between the entries; see that none tells of lost stacks"};

static size_t indent_of(struct span line)
{
    return (size_t)(span_trim(line).data - line.data);
}

/* "main+12", "main+0xc", and in bpftrace's perf mode "4005d6 main+12 (/bin/app)". */
static struct span function_of(struct span line)
{
    struct span name = span_trim(line);
    struct span rest = name;
    struct span tail;
    uint64_t number;

    if (span_to_hex(span_take_word(&rest), &number) && rest.length > 0) {
        name = rest = span_trim(rest);
        if (span_ends_with(rest, ")") && span_take_last(&rest, " (", &tail) &&
            (tail.data[0] == '/' || tail.data[0] == '['))
            name = rest;
    }
    /* Some releases of bcc print Python's form of bytes. */
    if (name.length > strlen("b''") && span_ends_with(name, "'") && span_take_prefix(&name, "b'"))
        name.length--;
    rest = name;
    if (span_take_last(&rest, "+", &tail) && rest.length > 0 && span_to_number(tail, &number))
        return rest;
    return name;
}

static void check_depth(const struct stack_map_parser *parser)
{
    if (parser->printed.count + parser->entry.frames.count >= DEPTH_MAX)
        fail("%s:%" PRIu64 ": the stack is deeper than the limit of 65,536 frames",
             parser->lines.in->name, parser->lines.number);
}

static void add_frame(struct stack_map_parser *parser, struct span name)
{
    check_depth(parser);
    if (!parser->in_stack)
        parser->last_stack = parser->printed.count;
    parser->in_stack = true;
    array_push(&parser->printed, names_intern(&parser->names, name));
}

static void begin_entry(struct stack_map_parser *parser, uint32_t map)
{
    parser->first_line = parser->lines.number;
    parser->entry.frames.count = parser->printed.count = parser->last_stack = 0;
    parser->entry.map = map;
    parser->entry.comm = parser->entry.tid = NONE;
    parser->in_stack = parser->entry.has_waker = false;
}

/* Leaves out the entry being read, up to the line before `end`. */
static void drop_entry(struct stack_map_parser *parser, uint64_t end)
{
    findings_add(parser->findings, &BROKEN_ENTRIES, end - parser->first_line,
                 "the first is line %" PRIu64, parser->first_line);
    parser->first_line = 0;
}

/* The functions by which Linux is entered, on x86 and arm64. */
static bool is_kernel_root(struct span name)
{
    static const char *const prefixes[] = {
        "entry_SYS", "asm_exc_", "asm_sysvec_", "asm_common_", "ret_from_fork", "el0t_", "el0_"};

    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (span_starts_with(name, prefixes[i]))
            return true;
    return false;
}

static void add_reversed(struct stack_map_parser *parser, size_t start, size_t end)
{
    while (end > start)
        array_push(&parser->entry.frames, parser->printed.items[--end]);
}

/* Of two stacks the first is the inner, unless the keys are plainly [ustack, kstack]. */
static bool end_entry(struct stack_map_parser *parser)
{
    const size_t count = parser->printed.count;
    const size_t inner =
        count > 0 && is_kernel_root(names_text(&parser->names, *array_last(&parser->printed)))
            ? parser->last_stack
            : 0;

    add_reversed(parser, 0, inner);
    add_reversed(parser, inner, count);
    parser->entry.has_stack = count > 0;
    parser->first_line = 0;
    return true;
}

/* A line of keys, which may end the entry. An empty key is an empty stack. */
static bool take_keys(struct stack_map_parser *parser, struct span keys)
{
    struct span value;
    const bool ends = !span_ends_with(keys, ",") && span_take_last(&keys, "]:", &value);

    parser->in_stack = false;
    while (keys.length > 0) {
        const struct span key = span_trim(span_take_until(&keys, ','));

        if (key.length > 0) {
            check_depth(parser);
            array_push(&parser->entry.frames, names_intern(&parser->names, key));
        }
    }
    if (ends && span_to_decimal(span_trim(value), &parser->entry.count))
        return end_entry(parser);
    if (ends)
        drop_entry(parser, parser->lines.number + 1);
    return false;
}

/* Takes "@name[" off the line. */
static bool take_map_name(struct span *line, struct span *name)
{
    size_t end = 1;

    if (!span_starts_with(*line, "@"))
        return false;
    while (end < line->length &&
           (is_letter(line->data[end]) || is_digit(line->data[end]) || line->data[end] == '_'))
        end++;
    if (end == line->length || line->data[end] != '[')
        return false;
    *name = (struct span){line->data, end};
    *line = span_after(*line, end + 1);
    return true;
}

/* "comm (12)" after a dash, or stackcount's "comm [12]". */
static bool take_thread(struct stack_map_parser *parser, struct span line)
{
    struct span text = span_trim(line);
    const bool dashed = span_take_prefix(&text, "- ");
    struct span digits;
    uint64_t tid;

    if ((!dashed && indent_of(line) <= parser->indent) ||
        !span_ends_with(text, dashed ? ")" : "]") ||
        !span_take_last(&text, dashed ? " (" : " [", &digits) ||
        !span_to_decimal((struct span){digits.data, digits.length - 1}, &tid) || tid >= NONE)
        return false;
    parser->entry.comm = names_intern(&parser->names, span_trim(text));
    parser->entry.tid = (uint32_t)tid;
    return true;
}

/* offwaketime and wakeuptime name two tasks, and the first puts two dashes between their stacks. */
static bool take_wakeup_line(struct stack_map_parser *parser, struct span line)
{
    const struct span word = span_take_word(&line);

    line = span_trim(line);
    if (span_is(word, "waker:") || span_is(word, "target:")) {
        add_frame(parser, line.length > 0 ? line : span_of("[unknown]"));
        parser->entry.has_waker = true;
        return true;
    }
    if (!span_equal(word, line) || !(span_is(word, "-") || span_is(word, "--")))
        return false;
    add_frame(parser, span_of("--"));
    return true;
}

static bool take_bcc_line(struct stack_map_parser *parser, struct span line)
{
    if (parser->first_line == 0) {
        begin_entry(parser, NONE);
        parser->indent = indent_of(line);
    }
    if (indent_of(line) > parser->indent && span_to_decimal(span_trim(line), &parser->entry.count))
        return end_entry(parser);
    if (parser->entry.tid != NONE)
        drop_entry(parser, parser->lines.number + 1);
    else if (!span_is(span_trim(line), "--") && !take_wakeup_line(parser, line) &&
             !take_thread(parser, line))
        add_frame(parser, function_of(line));
    return false;
}

static void take_other_text(struct stack_map_parser *parser, struct span text)
{
    if (span_starts_with(text, "Tracing ") || span_starts_with(text, "Sampling ")) {
        parser->has_heading = true;
        parser->counts_us = span_find(text, " time (us) ") < text.length;
    } else if (text.length > 0 && !span_starts_with(text, "Attach") &&
               !span_starts_with(text, "Detaching")) {
        findings_add(parser->findings, &OTHER_TEXT, 1, "the first is line %" PRIu64 ": '%.*s'",
                     parser->lines.number, SPAN_ARGS(text));
    }
}

/* True if the line completes an entry. */
static bool take_line(struct stack_map_parser *parser, struct span line)
{
    const bool in_map = parser->first_line != 0 && parser->entry.map != NONE;
    struct span text = span_trim(line);
    struct span name;

    if (text.length > 0 && indent_of(line) > 0) {
        if (!in_map)
            return take_bcc_line(parser, line);
        add_frame(parser, function_of(line));
        return false;
    }
    if (span_starts_with(text, ",") || span_starts_with(text, "]:")) {
        if (in_map)
            return take_keys(parser, text);
        if (parser->first_line == 0)
            parser->first_line = parser->lines.number;
        drop_entry(parser, parser->lines.number + 1);
        return false;
    }
    if (text.length == 0 && (in_map || parser->first_line == 0))
        return false;
    if (parser->first_line != 0)
        drop_entry(parser, parser->lines.number);
    span_take_prefix(&text, "^C");
    if (!take_map_name(&text, &name)) {
        take_other_text(parser, text);
        return false;
    }
    begin_entry(parser, names_intern(&parser->names, name));
    return take_keys(parser, text);
}

bool stack_map_next(struct stack_map_parser *parser)
{
    for (struct span line; lines_next(&parser->lines, &line);)
        if (take_line(parser, line))
            return true;
    return false;
}

void stack_map_free(struct stack_map_parser *parser)
{
    array_free(&parser->entry.frames);
    array_free(&parser->printed);
    names_free(&parser->names);
    lines_close(&parser->lines);
}
