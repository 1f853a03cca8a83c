#include "formats/perf/text/heads.h"

#include "common/base/hash.h"
#include "formats/encoding/text/scan.h"

/* A sample with a call chain has nothing after its event. */
static bool is_worth_keeping(const struct script_head *head)
{
    return head->has_time && head->event.length > 0 && without_last_blanks(head->rest).length == 0;
}

/* " PERIOD ", between the time and the event. */
static bool parse_period(struct span text, struct script_head *head)
{
    return head->has_period && text.length <= ADDRESS_WIDTH && scan_blanks(&text) > 0 &&
           scan_decimal(&text, &head->period) && scan_blanks(&text) > 0 && text.length == 0;
}

/* Whether the lines differ only in their times and periods. */
static bool repeats(const struct recent_head *recent, struct span line, struct script_head *head)
{
    if (recent->length != line.length)
        return false;

    const size_t start = (size_t)(recent->head.time_start - recent->text);
    const size_t event = (size_t)(recent->head.event.data - recent->text);
    struct span numbers = {line.data + start, event - start};

    *head = recent->head;
    if (memcmp(line.data, recent->text, start) != 0 ||
        !scan_time(&numbers, SECOND_DIGITS, &head->time) || !scan_char(&numbers, ':'))
        return false;

    const size_t colon = event - numbers.length - 1;

    return memcmp(line.data + colon, recent->text + colon, line.length - colon) == 0 ||
           (memcmp(line.data + event, recent->text + event, line.length - event) == 0 &&
            parse_period(numbers, head));
}

bool script_heads_parse(struct script_heads *heads, struct span line,
                        const struct script_columns *columns, struct script_head *head)
{
    const struct recent_head *last = heads->last;

    heads->last = NULL;
    if (line.length < COMM_WIDTH || line.length > RECENT_HEAD_SIZE || columns->is_guess ||
        !columns->has_chains)
        return script_parse_head(line, columns, head);

    const uint64_t task = hash_mix(eight_bytes(line, 0)) + eight_bytes(line, 8);
    struct recent_head *recent = &heads->recent[hash_mix(task) >> (64 - RECENT_HEAD_BITS)];

    heads->last = recent;
    if (repeats(recent, line, head)) {
        head->repeats_last = recent == last;
        return true;
    }
    line.data = memcpy(recent->text, line.data, line.length);

    const bool is_head = script_parse_head(line, columns, head);

    recent->length = is_head && is_worth_keeping(head) ? line.length : 0;
    recent->head = *head;
    recent->head.rest.length = 0; /* of blanks */
    return is_head;
}
