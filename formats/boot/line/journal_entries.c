/* Reads the journal's entries from `journalctl -o json`, `-o json-pretty` and `-o export`. */
#include "common/base/memory.h"
#include "common/io/lines.h"
#include "formats/boot/line/journal.h"
#include "formats/encoding/json/read.h"
#include "formats/encoding/text/scan.h"
#include "formats/encoding/text/terminal.h"

enum {
    HEADING_MAX = 1 << 10,
    SNIFF_SIZE = 16 << 10,
    VALUE_MAX = UINT16_MAX,
};

/* A longer delay between sending and receipt means that the wall clock was set in between. */
static const int64_t RECEIPT_DELAY_MAX = 60 * ONE_SECOND;

enum entry_field {
    ENTRY_MESSAGE,
    ENTRY_IDENTIFIER,
    ENTRY_COMMAND,
    ENTRY_PID,
    ENTRY_SYSLOG_PID,
    ENTRY_BOOT_ID,
    ENTRY_MONOTONIC,
    ENTRY_SOURCE_MONOTONIC,
    ENTRY_REALTIME,
    ENTRY_SOURCE_REALTIME,
    ENTRY_FIELDS,
};

#define NAME(text)             \
    {                          \
        text, sizeof(text) - 1 \
    }

static const struct span FIELD_NAMES[ENTRY_FIELDS] = {
    [ENTRY_MESSAGE] = NAME("MESSAGE"),
    [ENTRY_IDENTIFIER] = NAME("SYSLOG_IDENTIFIER"),
    [ENTRY_COMMAND] = NAME("_COMM"),
    [ENTRY_PID] = NAME("_PID"),
    [ENTRY_SYSLOG_PID] = NAME("SYSLOG_PID"),
    [ENTRY_BOOT_ID] = NAME("_BOOT_ID"),
    [ENTRY_MONOTONIC] = NAME("__MONOTONIC_TIMESTAMP"),
    [ENTRY_SOURCE_MONOTONIC] = NAME("_SOURCE_MONOTONIC_TIMESTAMP"),
    [ENTRY_REALTIME] = NAME("__REALTIME_TIMESTAMP"),
    [ENTRY_SOURCE_REALTIME] = NAME("_SOURCE_REALTIME_TIMESTAMP"),
};

struct journal_entries {
    struct json *json; /* or NULL for the export */
    struct lines lines;
    struct findings *findings;
    struct output fields[ENTRY_FIELDS];
    struct output boot_id, text, clean_text;
    bool has_waiting_entry; /* the first of a boot, which follows the separator */
};

/* From the first entry on, or empty. The command, or a hint of journalctl's, may precede it. */
static struct span find_first_entry(struct span text)
{
    span_take_prefix(&text, "\xef\xbb\xbf");
    while (text.length > 0) {
        struct span rest = text;

        /* `jq -s` makes an array of the entries. */
        scan_char(&rest, '[');
        rest = span_after(rest, span_count_between(rest, '\t', ' '));
        if (span_starts_with(rest, "{") || span_starts_with(text, "__CURSOR="))
            break;
        span_take_until(&text, '\n');
    }
    return text;
}

struct journal_entries *journal_entries_open(struct input *in, struct findings *findings)
{
    const struct span heading = input_peek(in, HEADING_MAX);
    const struct span first = find_first_entry(heading);
    const bool is_json = !span_starts_with(first, "__CURSOR=");

    if (first.length == 0)
        return NULL;

    struct span start = input_peek(in, SNIFF_SIZE);

    if (!scan_past(&start, is_json ? "\"__MONOTONIC_TIMESTAMP\"" : "__MONOTONIC_TIMESTAMP="))
        return NULL;
    input_skip(in, heading.length - first.length);

    struct journal_entries *entries = allocate(1, sizeof *entries);

    *entries = (struct journal_entries){.lines = lines_open(in), .findings = findings};
    entries->json = is_json ? json_open(in) : NULL;
    return entries;
}

void journal_entries_close(struct journal_entries *entries)
{
    if (!entries)
        return;
    json_close(entries->json);
    lines_close(&entries->lines);
    for (size_t i = 0; i < ENTRY_FIELDS; i++)
        output_free(&entries->fields[i]);
    output_free(&entries->boot_id);
    output_free(&entries->text);
    output_free(&entries->clean_text);
    free(entries);
}

/* Where the value of a field belongs. NULL if it is of no use, or if the entry has one already. */
static struct output *find_field(struct journal_entries *entries, struct span name)
{
    for (size_t i = 0; i < ENTRY_FIELDS; i++)
        if (span_equal(name, FIELD_NAMES[i]))
            return entries->fields[i].used == 0 ? &entries->fields[i] : NULL;
    return NULL;
}

static void clear_fields(struct journal_entries *entries)
{
    for (size_t i = 0; i < ENTRY_FIELDS; i++)
        output_clear(&entries->fields[i]);
}

/* An array holds the bytes of a value with control characters, or the values of a repeated field.
 */
static void read_json_value(struct json *json, struct output *field)
{
    struct json_value value;
    uint64_t byte;

    if (json_read(json, &value) == JSON_OBJECT) {
        json_leave(json);
    } else if (value.kind == JSON_STRING || value.kind == JSON_NUMBER) {
        output_span(field, value.text);
    } else if (value.kind == JSON_ARRAY) {
        while (json_read_scalar(json, &value) != JSON_END) {
            if (value.kind == JSON_STRING && field->used == 0)
                output_span(field, value.text);
            else if (value.kind == JSON_NUMBER && field->used < VALUE_MAX &&
                     json_number_magnitude(value.number, &byte))
                output_char(field, (char)byte);
        }
    }
}

static bool read_json_entry(struct journal_entries *entries)
{
    struct json *json = entries->json;
    const struct json_error *error = json_error(json);

    for (;;) {
        const bool is_in_array = json_depth(json) > 0;
        struct json_value value;
        const enum json_kind kind = json_read(json, &value);

        clear_fields(entries);
        for (struct span key; kind == JSON_OBJECT && json_read_key(json, &key);) {
            struct output *field = find_field(entries, key);

            if (field)
                read_json_value(json, field);
            else
                json_skip(json);
        }
        if (error->fault != JSON_INTACT) {
            findings_add(entries->findings,
                         error->fault == JSON_CUT ? &FINDING_CUT_FILE : &FINDING_GARBLED_RECORDS, 1,
                         "at offset %" PRIu64, error->offset);
            if (!json_resume_at_next_line(json))
                return false;
        } else if (kind == JSON_OBJECT || (kind == JSON_END && !is_in_array)) {
            return kind == JSON_OBJECT;
        }
    }
}

/* A value with control characters follows its name as a length, the bytes and a line end. */
static bool read_binary_value(struct input *in, struct output *field)
{
    if (input_fill(in, sizeof(uint64_t)) < sizeof(uint64_t))
        return false;

    const uint64_t length = load_u64(input_data(in), false);

    input_skip(in, sizeof(uint64_t));
    if (field)
        output_span(field, input_peek(in, (size_t)min_u64(length, VALUE_MAX)));
    return input_discard(in, length) == length && input_discard(in, 1) == 1;
}

static bool read_exported_entry(struct journal_entries *entries)
{
    bool has_fields = false;

    clear_fields(entries);
    for (struct span line; lines_next(&entries->lines, &line);) {
        if (line.length == 0 && has_fields)
            return true;
        if (line.length == 0)
            continue;
        has_fields = true;

        const size_t length = find_near(line, 0, '=');
        struct output *field = find_field(entries, (struct span){line.data, length});

        if (length < line.length && field)
            output_span(field, span_after(line, length + 1));
        else if (length == line.length && !read_binary_value(entries->lines.in, field))
            break;
    }
    findings_add(entries->findings, &FINDING_CUT_FILE, has_fields, NULL);
    return false;
}

static struct span text_of(const struct journal_entries *entries, enum entry_field field)
{
    return output_contents(&entries->fields[field]);
}

static bool read_microseconds(const struct journal_entries *entries, enum entry_field field,
                              uint64_t *time)
{
    return span_to_decimal(text_of(entries, field), time);
}

/* When the message was sent, if the entry says so, or else when journald received it. */
static int64_t time_of_entry(const struct journal_entries *entries)
{
    uint64_t time, received, sent;

    if (read_microseconds(entries, ENTRY_SOURCE_MONOTONIC, &time))
        return time_of_units(time, ONE_MICROSECOND);
    if (!read_microseconds(entries, ENTRY_MONOTONIC, &time))
        return NO_TIME;
    if (read_microseconds(entries, ENTRY_REALTIME, &received) &&
        read_microseconds(entries, ENTRY_SOURCE_REALTIME, &sent) &&
        received - sent <= min_u64(time, (uint64_t)(RECEIPT_DELAY_MAX / ONE_MICROSECOND)))
        time -= received - sent;
    return time_of_units(time, ONE_MICROSECOND);
}

static struct span either(const struct journal_entries *entries, enum entry_field first,
                          enum entry_field second)
{
    return text_of(entries, entries->fields[first].used > 0 ? first : second);
}

static struct span format_entry(struct journal_entries *entries, struct prefix *prefix)
{
    const struct span name = either(entries, ENTRY_IDENTIFIER, ENTRY_COMMAND);
    const struct span pid = either(entries, ENTRY_PID, ENTRY_SYSLOG_PID);
    struct output *text = &entries->text;

    prefix->stamp = time_of_entry(entries);
    prefix->is_in_journal = true;
    prefix->source = span_is(name, "kernel") && pid.length == 0      ? SOURCE_KERNEL
                     : span_is(name, "systemd") && span_is(pid, "1") ? SOURCE_SYSTEMD
                                                                     : SOURCE_PROGRAM;
    output_clear(text);
    if (prefix->source != SOURCE_KERNEL) {
        output_span(text, name);
        if (pid.length > 0) {
            output_char(text, '[');
            output_span(text, pid);
            output_char(text, ']');
        }
        output_text(text, ": ");
    }
    output_span(text, text_of(entries, ENTRY_MESSAGE));
    for (size_t i = 0; i < text->used; i++)
        text->buffer[i] = text->buffer[i] == '\n' ? ' ' : text->buffer[i];
    return span_trim(terminal_clean_line(output_contents(text), &entries->clean_text));
}

/* Whether the entry that was just read is the first of a later boot. */
static bool changes_boot(struct journal_entries *entries)
{
    const struct span id = text_of(entries, ENTRY_BOOT_ID);
    const bool had_id = entries->boot_id.used > 0;

    if (id.length == 0 || span_equal(id, output_contents(&entries->boot_id)))
        return false;
    output_clear(&entries->boot_id);
    output_span(&entries->boot_id, id);
    return had_id;
}

bool journal_entries_next(struct journal_entries *entries, struct prefix *prefix, struct span *text)
{
    *prefix = NO_PREFIX;
    if (!entries->has_waiting_entry &&
        !(entries->json ? read_json_entry(entries) : read_exported_entry(entries)))
        return false;
    entries->has_waiting_entry = changes_boot(entries);
    *text = entries->has_waiting_entry ? span_of("-- Reboot --") : format_entry(entries, prefix);
    return true;
}
