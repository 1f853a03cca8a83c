#include "formats/perf/text/line.h"

#include "formats/encoding/text/scan.h"
#include "formats/linux/tracepoint/layouts.h"
#include "formats/linux/tracepoint/printed_frames.h"

enum {
    WORDS_MAX = 20, /* before the event's name */
    COMM_LENGTH_MAX = 128,
};

const struct script_columns SCRIPT_ANY_COLUMNS = {
    .may_have_time = true, .may_have_tid = true, .may_have_cpu = true, .is_guess = true};

static const char RECORD_PREFIX[] = "PERF_RECORD_";

struct padded_word {
    struct span text;
    size_t width; /* with its padding, but not the blank that ends the field before */
};

struct head_words {
    struct padded_word items[WORDS_MAX];
    size_t count;
    const char *line;
    bool is_padded; /* the time or the period shows that the line still has perf's padding */
};

static ALWAYS_INLINE struct padded_word take_word(struct span *text, bool is_first)
{
    const size_t blanks = scan_blanks(text);
    const struct span word = scan_word(text);

    return (struct padded_word){word, blanks + word.length - (!is_first && blanks > 0)};
}

static bool is_address(struct padded_word word, bool is_first)
{
    uint64_t address;

    return word.width >= (size_t)ADDRESS_WIDTH + is_first && word.text.length <= ADDRESS_WIDTH &&
           span_to_hex(word.text, &address);
}

static ALWAYS_INLINE bool ends_with_colon(struct span word)
{
    return word.length > 1 && word.data[word.length - 1] == ':';
}

static ALWAYS_INLINE bool parse_time(struct span word, uint64_t *time)
{
    return scan_time(&word, SECOND_DIGITS, time) && word.length == 1;
}

/* A task that is exiting, or an unknown CPU, has the number -1. */
static ALWAYS_INLINE bool take_id(struct span *text, uint32_t *id)
{
    if (!scan_char(text, '-'))
        return scan_id(text, id);

    const bool is_number = scan_id(text, id);

    *id = NONE;
    return is_number;
}

static ALWAYS_INLINE bool parse_cpu(struct span word, uint32_t *cpu)
{
    return word.length >= strlen("[000]") && scan_char(&word, '[') && take_id(&word, cpu) &&
           span_is(word, "]");
}

/* A lone number is the thread's, as it is unless -F has pid without tid. */
static ALWAYS_INLINE bool parse_task(struct span word, uint32_t *pid, uint32_t *tid)
{
    uint32_t first = 0, second = 0;

    if (!take_id(&word, &first))
        return false;
    if (word.length == 0) {
        *tid = first;
        return true;
    }
    if (!scan_char(&word, '/') || !take_id(&word, &second) || word.length > 0)
        return false;
    *pid = first;
    *tid = second;
    return true;
}

static bool consists_of(struct span word, const char *characters)
{
    for (size_t i = 0; i < word.length; i++)
        if (!word.data[i] || !strchr(characters, word.data[i]))
            return false;
    return true;
}

static bool is_number_or_cpu(struct span word)
{
    return consists_of(word, "0123456789/-[]");
}

/* Drops the fields tod, "2024-01-31 12:00:00.000001", and misc, which has letters such as K. */
static ALWAYS_INLINE void drop_unused(struct head_words *words)
{
    const struct padded_word *items = words->items;

    if (words->count >= 2 && items[words->count - 2].text.length == strlen("2024-01-31") &&
        items[words->count - 2].text.data[4] == '-' &&
        consists_of(items[words->count - 1].text, "0123456789:."))
        words->count -= 2;
    if (words->count >= 2 && is_letter(items[words->count - 1].text.data[0]) &&
        consists_of(items[words->count - 1].text, "KUHGgMESp") &&
        is_number_or_cpu(items[words->count - 2].text))
        words->count--;
}

/* Whether the last word ends the 16 columns of a padded name, as in "       Thread 12". */
static bool ends_name_column(const struct head_words *words)
{
    const struct padded_word last = words->items[words->count - 1];

    return words->line[0] == ' ' && (words->count == 1 || last.width == last.text.length) &&
           last.text.data + last.text.length == words->line + COMM_WIDTH;
}

/* Whether the padding shows that the last word is part of a name, though it may be a number. */
static bool ends_name(const struct head_words *words, const struct script_head *head)
{
    const struct padded_word last = words->items[words->count - 1];

    if (words->count == 1)
        return last.width == COMM_WIDTH;
    return (head->cpu == NONE && ends_name_column(words)) ||
           (words->is_padded && last.width < TID_WIDTH &&
            !memchr(last.text.data, '/', last.text.length));
}

/* "COMM PID/TID [CPU]", taken from the end, since a name may hold anything. */
static ALWAYS_INLINE bool parse_task_words(struct head_words *words,
                                           const struct script_columns *columns,
                                           struct script_head *head)
{
    const struct padded_word *items = words->items;
    uint32_t cpu;

    drop_unused(words);
    if (columns->may_have_cpu && words->count > 0 &&
        parse_cpu(items[words->count - 1].text, &cpu)) {
        head->has_cpu = true;
        head->name_has_cpu = columns->is_guess && ends_name_column(words);
        head->cpu = cpu;
        words->count--;
    }
    if (columns->may_have_tid && words->count > 0 && !(columns->is_guess && ends_name(words, head)))
        head->has_tid = parse_task(items[words->count - 1].text, &head->pid, &head->tid);
    if (head->has_tid && words->count > 0)
        words->count--;
    if (words->count > 0) {
        const struct span last = items[words->count - 1].text;

        head->comm = (struct span){items[0].text.data,
                                   (size_t)(last.data - items[0].text.data) + last.length};
    }
    return head->comm.length <= COMM_LENGTH_MAX &&
           (head->has_tid || !columns->may_have_tid || columns->is_guess);
}

/* With no time before it, a period is told from a thread's id by its width. */
static void take_period_word(struct head_words *words, struct script_head *head)
{
    if (words->count == 0)
        return;

    const struct padded_word last = words->items[words->count - 1];

    head->has_period = last.width >= PERIOD_WIDTH &&
                       (words->count > 1 || last.width != COMM_WIDTH) &&
                       span_to_decimal(last.text, &head->period);
    words->count -= head->has_period;
}

/* "PERIOD EVENT: REST", of which any may be absent. */
static ALWAYS_INLINE void parse_after_time(struct span text, struct script_head *head)
{
    struct span rest = text;
    struct padded_word word = take_word(&rest, false);

    if (word.text.length > 0 && is_digit(word.text.data[0]) && word.width < ADDRESS_WIDTH &&
        span_to_decimal(word.text, &head->period)) {
        head->has_period = true;
        text = rest;
        word = take_word(&rest, false);
    }
    if (span_starts_with(word.text, RECORD_PREFIX)) {
        head->record = (struct span){word.text.data, word.text.length + rest.length};
        return;
    }
    if (ends_with_colon(word.text))
        head->event = (struct span){word.text.data, word.text.length - 1};
    head->rest = head->event.length > 0 ? rest : text;
}

/* Whether blanks bring the seconds of a time, or the period after it, to exactly perf's width. */
static bool shows_padding(struct padded_word time, struct span rest)
{
    const size_t padding = time.width - time.text.length;
    const struct padded_word period = take_word(&rest, false);

    return padding > 0 ? padding + span_find(time.text, ".") == SECONDS_WIDTH
                       : span_find(time.text, ".") >= SECONDS_WIDTH &&
                             period.width == PERIOD_WIDTH && period.text.length < PERIOD_WIDTH;
}

static ALWAYS_INLINE bool parse_with_time(struct span text, const struct script_columns *columns,
                                          struct script_head *head)
{
    struct head_words words;

    words.line = text.data;
    for (words.count = 0; words.count < WORDS_MAX; words.count++) {
        const struct padded_word word = take_word(&text, words.count == 0);

        if (word.text.length == 0)
            return false;
        if (ends_with_colon(word.text) && parse_time(word.text, &head->time)) {
            head->has_time = true;
            head->time_start = word.text.data;
            words.is_padded = columns->is_guess && shows_padding(word, text);
            parse_after_time(text, head);
            return parse_task_words(&words, columns, head);
        }
        words.items[words.count] = word;
    }
    return false;
}

/* "sched:sched_switch", but not "cycles:ppp". */
static bool has_system(struct span event)
{
    const struct span system = span_take_until(&event, ':');

    return event.length > 0 && !consists_of(event, "ukhpPGHSDIWebR") &&
           span_find(event, ":") == event.length && span_find(event, "=") == event.length &&
           span_find(system, "/") == system.length && !span_is(system, "mem");
}

/* A name such as "nginx: worker" has a word that looks like an event's. */
static bool is_event(struct span word, struct span rest, const struct head_words *words)
{
    if (!ends_with_colon(word))
        return false;
    if (words->count > 0)
        return true;
    for (size_t i = 0; i < WORDS_MAX && rest.length > 0; i++) {
        const struct padded_word later = take_word(&rest, false);

        if (is_address(later, false))
            break;
        if (ends_with_colon(later.text))
            return has_system((struct span){word.data, word.length - 1});
    }
    return true;
}

static bool parse_without_time(struct span text, const struct script_columns *columns,
                               struct script_head *head)
{
    struct head_words words;

    words.line = text.data;
    for (words.count = 0;; words.count++) {
        const struct span before = text;
        const struct padded_word word = take_word(&text, words.count == 0);

        if (words.count == WORDS_MAX)
            return false;
        if (span_starts_with(word.text, RECORD_PREFIX)) {
            head->record = (struct span){word.text.data, word.text.length + text.length};
            return true;
        }
        if (word.text.length == 0 || is_address(word, words.count == 0)) {
            head->rest = before;
            break;
        }
        if ((columns->has_event || columns->is_guess) && is_event(word.text, text, &words)) {
            head->event = (struct span){word.text.data, word.text.length - 1};
            head->rest = text;
            break;
        }
        words.items[words.count] = word;
    }
    take_period_word(&words, head);
    words.is_padded = head->has_period;
    return parse_task_words(&words, columns, head) &&
           (head->event.length > 0 || head->comm.length <= COMM_WIDTH);
}

bool script_parse_head(struct span line, const struct script_columns *columns,
                       struct script_head *head)
{
    const struct script_head empty = {.pid = NONE, .tid = NONE, .cpu = NONE};

    *head = empty;
    if (!columns->may_have_time || !parse_with_time(line, columns, head)) {
        *head = empty;
        if (!parse_without_time(line, columns, head) ||
            (columns->may_have_time && !columns->is_guess && head->record.length == 0))
            return false;
    }
    return head->event.length > 0 || head->record.length > 0 || !columns->has_event;
}

/* Fields such as addr come before it, and phys_addr after, but only it has the last symbol. */
struct span script_take_ip(struct span *rest)
{
    const char *found = NULL;
    const char *unnamed = NULL;

    for (struct span text = *rest; text.length > 0;) {
        const struct padded_word word = take_word(&text, false);

        if (word.text.length > 0 && is_address(word, false)) {
            unnamed = word.text.data;
        } else if (word.text.length > 0 && unnamed) {
            found = unnamed;
            unnamed = NULL;
        }
    }
    found = found ? found : unnamed;
    if (!found)
        return (struct span){0};

    const struct span ip = span_after(*rest, (size_t)(found - rest->data));

    rest->length -= ip.length;
    return ip;
}

/* The index of the bracket that opens the module: a path, or else the group that ends the text. */
static size_t find_module(struct span text, bool has_modules)
{
    size_t depth = 0;

    if (span_ends_with(text, " (inlined)"))
        return text.length - strlen("(inlined)");
    for (size_t at = text.length; (at = find_last(text, at, '(')) < text.length;)
        if (at > 0 && at + 1 < text.length && text.data[at - 1] == ' ' &&
            (text.data[at + 1] == '/' || text.data[at + 1] == '['))
            return at;
    for (size_t at = text.length; has_modules && span_ends_with(text, ")") && at >= 2; at--) {
        depth += text.data[at - 1] == ')';
        if (text.data[at - 1] == '(' && --depth == 0)
            return text.data[at - 2] == ' ' ? at - 1 : text.length;
    }
    return text.length;
}

static struct span inside_brackets(struct span text)
{
    size_t depth = 0;

    for (size_t at = 0; (at = find_either(text, at, '(', ')')) < text.length; at++) {
        depth += text.data[at] == '(';
        if (text.data[at] == ')' && --depth == 0)
            return (struct span){text.data + 1, at - 1};
    }
    return (struct span){0};
}

/* All bits of the bytes that come before the first that is no space. */
static ALWAYS_INLINE uint64_t leading_blanks(uint64_t bytes)
{
    const uint64_t others = nonzero_bytes(bytes ^ EACH_BYTE(' ')) >> 7;

    return (others - 1) & ~others;
}

/* After a tab, perf pads an address to 16 columns. Its length then takes no branch. */
static ALWAYS_INLINE bool take_padded_address(struct span *text, uint64_t *address)
{
    uint32_t halves[2];
    uint64_t blanks[2];

    if (text->length < ADDRESS_WIDTH + 2 || text->data[0] != '\t' ||
        text->data[ADDRESS_WIDTH + 1] != ' ')
        return false;

    const uint64_t high = eight_bytes(*text, 1), low = eight_bytes(*text, 9);

    blanks[0] = leading_blanks(high);
    blanks[1] = leading_blanks(low) & (0 - (blanks[0] >> 63));
    if (blanks[1] >> 63 ||
        !hex_of_bytes(swap_u64(high | (blanks[0] & EACH_BYTE('0'))), &halves[0]) ||
        !hex_of_bytes(swap_u64(low | (blanks[1] & EACH_BYTE('0'))), &halves[1]))
        return false;
    *address = (uint64_t)halves[0] << 32 | halves[1];
    scan_skip(text, ADDRESS_WIDTH + 1);
    return true;
}

static void set_symbol(struct script_frame *frame, struct span text)
{
    frame->symbol = span_trim(text);
    frame->was_sought = frame->symbol.length > 0;
    frame->offset = take_symbol_offset(&frame->symbol);
    if (span_is(frame->symbol, "[unknown]"))
        frame->symbol.length = 0;
}

bool script_parse_frame(struct span text, bool has_modules, struct script_frame *frame)
{
    *frame = (struct script_frame){0};
    if (!take_padded_address(&text, &frame->address) &&
        !span_to_hex(take_word(&text, true).text, &frame->address))
        return false;
    text = without_last_blanks(text);

    const size_t module = find_module(text, has_modules);

    frame->module = inside_brackets(span_after(text, module));
    take_symbol_offset(&frame->module);
    set_symbol(frame, (struct span){text.data, module});
    return true;
}

bool script_parse_frame_in(struct span text, struct span module, struct script_frame *frame)
{
    const size_t size = module.length + strlen(" ()");

    if (!take_padded_address(&text, &frame->address) || text.length < size)
        return false;
    text.length -= size;
    if (memcmp(text.data + text.length, " (", 2) != 0 ||
        memcmp(text.data + text.length + 2, module.data, module.length) != 0 ||
        text.data[text.length + size - 1] != ')')
        return false;
    frame->module = module;
    set_symbol(frame, text);
    return true;
}

bool script_is_plain_module(struct span module)
{
    return (span_starts_with(module, "/") || span_starts_with(module, "[")) &&
           find_either(module, 0, '(', ')') == module.length &&
           span_find(module, "+0x") == module.length;
}

bool script_is_tracepoint(const struct script_head *head)
{
    struct span rest = head->rest;
    const struct span first = span_take_word(&rest);
    uint64_t address;

    if (head->event.length == 0 || span_find(head->event, ":") < head->event.length ||
        span_find(head->event, "/") < head->event.length)
        return has_system(head->event);
    /* Unlike most counters, no tracepoint has a hyphen in its name. */
    return (!memchr(head->event.data, '-', head->event.length) && event_system(head->event)) ||
           (!span_to_hex(first, &address) && span_find(head->rest, "=") < head->rest.length);
}
