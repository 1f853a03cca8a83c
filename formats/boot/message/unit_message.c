#include "formats/boot/message/unit_message.h"

#include "formats/boot/message/totals.h"
#include "formats/boot/message/unit_name.h"
#include "formats/encoding/text/scan.h"

enum {
    STATUS_WIDTH = sizeof "[  OK  ]" - 1
};

/* The unit stands between `before` and `after`. The first that fits is taken. */
static const struct wording {
    const char *before, *after;
    enum unit_event event;
    const char *result;
} WORDINGS[] = {
    {"Starting of ", " not supported.", UNIT_FAILS, "unsupported"},
    {"Starting ", "...", UNIT_BEGINS, NULL},
    {"Mounting ", "...", UNIT_BEGINS, NULL},
    {"Activating swap ", "...", UNIT_BEGINS, NULL},
    {"Expecting device ", "...", UNIT_BEGINS, NULL},
    {"Started ", ".", UNIT_STARTED, NULL},
    {"Finished ", ".", UNIT_ENDS, NULL},
    {"Mounted ", ".", UNIT_ENDS, NULL},
    {"Activated swap ", ".", UNIT_ENDS, NULL},
    {"Found device ", ".", UNIT_ENDS, NULL},
    {"Listening on ", ".", UNIT_ENDS, NULL},
    {"Skipped ", ".", UNIT_ENDS, NULL},
    {"Condition check resulted in ", " being skipped.", UNIT_ENDS, NULL},
    {"Stopped target ", ".", UNIT_TARGET_STOPPED, NULL},
    {"Stopped ", ".", UNIT_STOPPED, NULL},
    {"Reached target ", ".", UNIT_REACHED, NULL},
    {"Created slice ", ".", UNIT_REACHED, NULL},
    {"Set up automount ", ".", UNIT_REACHED, NULL},
    {"Failed to start ", ".", UNIT_FAILS, NULL},
    {"Failed to mount ", ".", UNIT_FAILS, NULL},
    {"Failed to activate swap ", ".", UNIT_FAILS, NULL},
    {"Failed to listen on ", ".", UNIT_FAILS, NULL},
    {"Failed to set up automount ", ".", UNIT_FAILS, NULL},
    {"Timed out starting ", ".", UNIT_FAILS, "timeout"},
    {"Timed out mounting ", ".", UNIT_FAILS, "timeout"},
    {"Timed out activating swap ", ".", UNIT_FAILS, "timeout"},
    {"Timed out waiting for device ", ".", UNIT_FAILS, "timeout"},
    {"Dependency failed for ", ".", UNIT_FAILS, "dependency"},
    {"Assertion failed for ", ".", UNIT_FAILS, "assert"},
    {"Unit ", " entered failed state.", UNIT_RESULT, NULL},
};

static bool take_suffix(struct span *text, const char *suffix)
{
    if (!span_ends_with(*text, suffix))
        return false;
    text->length -= strlen(suffix);
    return true;
}

static bool parse_wording(struct span text, struct unit_message *message)
{
    for (size_t i = 0; i < COUNT_OF(WORDINGS); i++) {
        const struct wording *wording = &WORDINGS[i];
        struct span unit = text;

        if (text.data[0] == wording->before[0] && span_take_prefix(&unit, wording->before) &&
            take_suffix(&unit, wording->after)) {
            *message = (struct unit_message){
                wording->event, unit, span_of(wording->result),
                .is_device = span_ends_with(span_of(wording->before), " device ")};
            return unit.length > 0;
        }
    }
    return false;
}

bool unit_message_parse(struct span text, struct unit_message *message)
{
    struct span after;

    if (text.length == 0)
        return false;
    if (parse_wording(text, message))
        return true;
    if (span_take_last(&text, ": Failed with result '", &after)) {
        *message =
            (struct unit_message){UNIT_RESULT, text, .result = span_take_until(&after, '\'')};
        return unit_name_of(text).id.length > 0;
    }
    *message = (struct unit_message){.event = UNIT_ENDS};
    if (!span_take_last(&text, " was skipped because", &after) &&
        !span_take_last(&text, " skipped, ", &after))
        return false;
    message->unit = text;
    return text.length > 0;
}

/* Takes " (7s / 1min 30s)", and what follows it, off the end. */
static bool take_elapsed(struct span *text, int64_t *elapsed)
{
    for (struct span after; span_take_last(text, " (", &after);)
        if (systemd_take_duration(&after, elapsed) &&
            (span_starts_with(after, " / ") || span_starts_with(after, ")")))
            return true;
    return false;
}

/*
 * "(1 of 3) A start job is running for UNIT (7s / 1min 30s)", or "Job UNIT/start running (7s ...".
 * The ellipsis may have replaced the last words before the unit.
 */
static bool parse_running_job(struct span text, struct unit_message *message)
{
    static const char opening[] = "A start job is running for ";

    *message = (struct unit_message){.event = UNIT_RUNS};
    if (span_starts_with(text, "("))
        scan_past(&text, ") ");
    if (!take_elapsed(&text, &message->elapsed))
        return false;
    if (span_take_prefix(&text, "Job ")) {
        if (!take_suffix(&text, "/start running"))
            return false;
    } else if (!span_take_prefix(&text, opening)) {
        const struct unit_name name = unit_name_of(text);

        if (!name.is_cut || !span_starts_with(text, "A start job") ||
            name.head.length >= sizeof opening)
            return false;
        text = span_after(text, name.head.length);
    }
    message->unit = text;
    message->is_device = span_ends_with(text, ".device") || span_starts_with(text, "/dev/");
    return text.length > 0;
}

/* "[ ***  ]" */
static bool is_animation(struct span status)
{
    size_t stars = 0, blanks = 0;

    for (size_t i = 1; i < STATUS_WIDTH - 1; i++) {
        stars += status.data[i] == '*';
        blanks += status.data[i] == ' ';
    }
    return stars > 0 && stars + blanks == STATUS_WIDTH - 2;
}

/* The text from its first status on; empty if it has none. */
static struct span find_status(struct span text)
{
    static const char *const statuses[] = {"[  OK  ]", "[FAILED]", "[DEPEND]", "[ TIME ]",
                                           "[ASSERT]", "[UNSUPP]", "[ SKIP ]"};

    for (;; text = span_after(text, 1)) {
        text = span_after(text, find_near(text, 0, '['));
        if (text.length < STATUS_WIDTH)
            return span_after(text, text.length);
        if (text.data[STATUS_WIDTH - 1] != ']')
            continue;
        for (size_t i = 0; i < COUNT_OF(statuses); i++)
            if (span_starts_with(text, statuses[i]))
                return text;
        if (is_animation(text))
            return text;
    }
}

bool unit_message_take_status(struct span *line, struct unit_message *message)
{
    for (*line = find_status(*line); line->length > 0;) {
        const bool is_running = is_animation(*line);
        struct span text = span_after(*line, STATUS_WIDTH);

        *line = find_status(text);
        text.length -= line->length;
        text = span_trim(text);
        if (is_running ? parse_running_job(text, message) : unit_message_parse(text, message))
            return true;
    }
    return false;
}
