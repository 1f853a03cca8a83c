/* Makes a step of each long stretch between two lines that no other step accounts for. */
#include "common/stream/step_names.h"
#include "formats/boot/phases/account.h"

enum {
    NAME_MAX_LENGTH = 72,
    INIT_DETAILS_MAX = 66, /* two headings, and the kernel's limit of 32 words under each */
    HEX_WORD_MIN = 8,      /* a word of so many hexadecimal digits is an address or an id */
};

static const int64_t SILENCE_MIN = 100 * ONE_MILLISECOND;
/* Stamps of whole seconds may be a second apart for no time at all. */
static const int64_t COARSE_SILENCE_MIN = 2 * ONE_SECOND;

struct timed_line {
    int64_t time;
    const struct boot_line *line;
};

struct pause {
    int64_t start, end;
    int64_t covered_until; /* by a step that began before the gap did */
    const struct boot_line *before, *after;
};

struct silences {
    struct boot *boot;
    ARRAY(struct pause) gaps; /* in order, and apart */
    size_t next;
    int64_t least;
    struct output name;
};

static int earliest_first(const void *left, const void *right)
{
    const struct timed_line *a = left, *b = right;

    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return a->line < b->line ? -1 : a->line > b->line;
}

static bool may_be_silence(const struct account *account, const struct boot_line *before,
                           const struct boot_line *after)
{
    /* The time between an initcall's lines is its own. Between two results, lines are missing. */
    if (after->message.kind == MESSAGE_RETURNED &&
        (before->message.kind == MESSAGE_CALLING || before->message.kind == MESSAGE_RETURNED))
        return false;
    if (after->prefix.lost_delta || after->follows_late_lines ||
        after->message.kind == MESSAGE_DROPPED ||
        (after > before && after[-1].message.kind == MESSAGE_DROPPED))
        return false;
    if ((before->prefix.loader != NO_TIME) != (after->prefix.loader != NO_TIME))
        return false;
    if (line_has_host_time(before) != line_has_host_time(after) && !account->shares_clock)
        return false;
    if (!account->boot->clocks.host_is_coarse ||
        (!line_has_host_time(before) && !line_has_host_time(after)))
        return true;
    return boot_line_time(account->boot, after) - boot_line_time(account->boot, before) >=
           COARSE_SILENCE_MIN;
}

static void find_gaps(const struct account *account, struct silences *silences)
{
    const struct boot *boot = account->boot;
    ARRAY(struct timed_line) lines = {0};
    int64_t previous = NO_TIME;
    bool is_in_order = true;

    for (size_t i = 0; i < boot->lines.count; i++) {
        const struct boot_line *line = &boot->lines.items[i];
        const int64_t time = boot_line_time(boot, line);

        if (line->message.kind == MESSAGE_SUSPEND)
            break;
        if (time == NO_TIME)
            continue;

        const int64_t start =
            line->prefix.host == NO_TIME ? time : line_start_time(boot, line, previous);

        is_in_order &= previous == NO_TIME || time > previous - silences->least;
        /* A quiet kernel's time is not that of the first line after it. */
        previous = line == account->lines.handover ? NO_TIME : time;
        if (line->text_length > 0)
            array_push(&lines, (struct timed_line){start, line});
    }
    if (!is_in_order)
        array_sort(&lines, earliest_first);
    for (size_t i = 1, last = 0; i < lines.count; i++) {
        const struct timed_line *from = &lines.items[last], *to = &lines.items[i];

        if (to->time - from->time >= silences->least &&
            may_be_silence(account, from->line, to->line))
            array_push(&silences->gaps,
                       (struct pause){from->time, to->time, from->time, from->line, to->line});
        last = to->time >= from->time ? i : last;
    }
    array_free(&lines);
}

/* The first gap that ends after `time`. */
static size_t find_gap(const struct silences *silences, int64_t time)
{
    size_t low = 0;

    for (size_t high = silences->gaps.count; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (silences->gaps.items[middle].end > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Takes out of the gaps what the steps beside the tree account for. */
static void subtract_side_steps(struct silences *silences)
{
    const struct boot *boot = silences->boot;
    struct pause *gaps = silences->gaps.items;
    int64_t covered = NO_TIME;

    for (uint32_t i = 0; i < boot->steps.count; i++) {
        const struct boot_step *step = step_at(boot, i);

        if (step->parent != NONE || i == boot->root || step->kind == STEP_MILESTONES ||
            step->name.length == 0 || step->end - step->start < ONE_MILLISECOND)
            continue;

        size_t at = find_gap(silences, step->start);

        if (at < silences->gaps.count && step->start > gaps[at].start)
            gaps[at++].end = step->start;
        if (at < silences->gaps.count)
            gaps[at].covered_until = later_of(gaps[at].covered_until, step->end);
    }
    for (size_t i = 0; i < silences->gaps.count; i++)
        gaps[i].start = covered = later_of(covered, gaps[i].covered_until);
}

/* How long the word at the start of the text is, if it is a number that may vary; else 0. */
static size_t varying_length(struct span text)
{
    size_t length = span_starts_with(text, "0x") ? 2 : 0;
    bool has_digit = length > 0;

    for (; length < text.length && hex_digit(text.data[length]) >= 0; length++)
        has_digit |= is_digit(text.data[length]);
    if (has_digit && (length >= HEX_WORD_MIN || span_starts_with(text, "0x")))
        /* "30be0000.ethernet" is the name of a device. */
        return length + 1 < text.length && text.data[length] == '.' &&
                       is_letter(text.data[length + 1])
                   ? 0
                   : length;
    length = 0;
    while (length < text.length &&
           (is_digit(text.data[length]) ||
            (length > 0 && length + 1 < text.length && is_digit(text.data[length + 1]) &&
             (text.data[length] == '.' || text.data[length] == ':'))))
        length++;
    return length;
}

/* The kernel lists init's arguments and environment, a word to a line, after it has named init. */
static const struct boot_line *skip_init_details(const struct boot *boot,
                                                 const struct boot_line *last)
{
    const struct boot_line *line = last;

    while (line > boot->lines.items && last - line < INIT_DETAILS_MAX &&
           line->prefix.source == SOURCE_KERNEL &&
           (!contains(boot_line_text(boot, line), " ") ||
            span_starts_with(boot_line_text(boot, line), "with ")))
        line--;
    return line->message.kind == MESSAGE_RUN_INIT ? line : last;
}

/*
 * Numbers, such as sizes, times, addresses and process ids, become "#", so that the name is the
 * same in every run. Digits within a word, as in "mmcblk0p2", stay.
 */
static struct span name_silence(struct silences *silences, const struct boot_line *line)
{
    struct span text = boot_line_text(silences->boot, line);
    struct output *name = &silences->name;

    if (line->message.kind == MESSAGE_RETURNED || line->message.kind == MESSAGE_CALLING ||
        line->message.kind == MESSAGE_PROBE)
        text.length = (size_t)line->message.name.start + line->message.name.length;
    else if (line_has_host_time(line) && !is_kernel_line(line))
        text.length = length_before_result(text);
    output_clear(name);
    for (bool is_in_word = false; text.length > 0;) {
        const char c = text.data[0];
        const size_t length = is_in_word ? 0 : varying_length(text);

        /* Only between the characters of UTF-8. */
        if (name->used >= NAME_MAX_LENGTH && ((uint8_t)c & 0xc0) != 0x80)
            break;
        if (length > 0)
            output_char(name, '#');
        else if (!is_blank(c) || text.length == 1 || !is_blank(text.data[1]))
            output_char(name, c);
        is_in_word = length == 0 && (is_letter(c) || is_digit(c) || c == '_');
        text = span_after(text, length > 0 ? length : 1);
    }
    return boot_join_name(silences->boot, span_of(SILENCE_STEP), ": ",
                          span_trim(output_contents(name)));
}

/* Adds the silences from `from` to `until` after the child `previous`. */
static void fill_space(struct silences *silences, uint32_t parent, uint32_t previous, int64_t from,
                       int64_t until)
{
    struct boot *boot = silences->boot;

    for (; silences->next < silences->gaps.count; silences->next++) {
        const struct pause *gap = &silences->gaps.items[silences->next];
        const int64_t start = later_of(gap->start, from), end = earlier_of(gap->end, until);

        if (end - start >= silences->least) {
            const uint32_t step = boot_add_step(
                boot, STEP_SILENCE, name_silence(silences, skip_init_details(boot, gap->before)),
                start, end);

            boot_add_text(boot, step, "next", boot_line_text(boot, gap->after));
            boot_insert_child(boot, parent, previous, step);
            previous = step;
        }
        if (gap->end > until)
            break;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): phases are three deep */
static void fill_phase(struct silences *silences, uint32_t parent)
{
    struct boot *boot = silences->boot;
    int64_t from = step_at(boot, parent)->start;
    uint32_t previous = NONE;

    for (uint32_t child = step_at(boot, parent)->first_child; child != NONE;
         child = step_at(boot, child)->next_sibling) {
        if (step_at(boot, child)->start - from >= silences->least)
            fill_space(silences, parent, previous, from, step_at(boot, child)->start);
        if (step_at(boot, child)->is_divisible)
            fill_phase(silences, child);
        from = later_of(from, step_at(boot, child)->end);
        previous = child;
    }
    fill_space(silences, parent, previous, from, step_at(boot, parent)->end);
}

void account_add_silences(struct account *account)
{
    struct boot *boot = account->boot;
    struct silences silences = {
        .boot = boot, .least = boot->clocks.stamp_precision > 0 ? COARSE_SILENCE_MIN : SILENCE_MIN};

    find_gaps(account, &silences);
    if (silences.gaps.count > 0) {
        subtract_side_steps(&silences);
        fill_phase(&silences, boot->root);
    }
    array_free(&silences.gaps);
    output_free(&silences.name);
}
