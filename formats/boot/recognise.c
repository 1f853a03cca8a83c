#include "formats/boot/recognise.h"

#include "formats/boot/extras/extras.h"
#include "formats/boot/line/log_lines.h"

enum {
    STASH_MAGIC_OFFSET = 12,
    FIRST_SNIFF_SIZE = 4 << 10,
    LAST_SNIFF_SIZE = 4 << 20,
    SNIFF_GROWTH = 32,
    STAMPED_LINES_MIN = 3,
    TEXT_BLOCK_SIZE = 512,
};

bool stash_recognise(struct input *in)
{
    if (input_fill(in, STASH_MAGIC_OFFSET + 4) < STASH_MAGIC_OFFSET + 4)
        return false;

    const uint8_t *magic = input_data(in) + STASH_MAGIC_OFFSET;

    return load_u32(magic, false) == STASH_MAGIC || load_u32(magic, true) == STASH_MAGIC;
}

bool device_tree_recognise(struct input *in)
{
    return span_is(input_peek(in, 4), "\xd0\x0d\xfe\xed");
}

static bool shows_boot(enum message_kind kind)
{
    return kind == MESSAGE_REPORT || kind == MESSAGE_CALLING || kind == MESSAGE_RETURNED ||
           kind == MESSAGE_RUN_INIT || kind == MESSAGE_UNIT_BEGINS || kind == MESSAGE_SUSPEND ||
           kind == MESSAGE_UNIT_STATUS || kind == MESSAGE_STARTUP_FINISHED;
}

/* A console log with an md dump has these too. */
static bool shows_console(enum message_kind kind)
{
    return kind == MESSAGE_BANNER || kind == MESSAGE_FIRMWARE || kind == MESSAGE_LOADER ||
           kind == MESSAGE_STARTING_KERNEL || kind == MESSAGE_VERSION || kind == MESSAGE_FIRST_CPU;
}

static enum boot_evidence weigh_lines(struct span text, const char *name)
{
    struct input *start = input_from_memory(text, name);
    struct findings findings = {0};
    struct log_lines lines = log_lines_open(start, &findings);
    enum boot_evidence evidence = lines.entries ? EVIDENCE_OF_BOOT : EVIDENCE_NONE;
    struct prefix prefix;
    unsigned stamped = 0;

    for (struct span message;
         evidence != EVIDENCE_OF_BOOT && log_lines_next(&lines, &prefix, &message);) {
        const enum message_kind kind = message_parse(message, prefix.source).kind;

        stamped += prefix.stamp != NO_TIME || prefix.is_wall_time;
        if (stamped == STAMPED_LINES_MIN || shows_boot(kind) || blame_is_row(message) ||
            coreboot_is_table(message))
            evidence = EVIDENCE_OF_BOOT;
        else if (shows_console(kind))
            evidence = EVIDENCE_OF_CONSOLE;
    }
    log_lines_close(&lines);
    findings_clear(&findings);
    input_close(start);
    return evidence;
}

/* A serial line is often noisy as a board powers up or down, so one block of text is enough. */
static bool has_text(struct span start)
{
    for (size_t at = 0; at < start.length; at += TEXT_BLOCK_SIZE)
        if (looks_like_text((struct span){start.data + at,
                                          (size_t)min_u64(start.length - at, TEXT_BLOCK_SIZE)}))
            return true;
    return false;
}

bool boot_log_has_banner(struct input *in)
{
    struct input *start = input_look_ahead(in, FIRST_SNIFF_SIZE);
    struct lines lines = lines_open(start);
    struct prefix_state state = {0};
    struct prefix prefix;
    bool found = false;

    for (struct span line; !found && lines_next(&lines, &line);) {
        const struct span message = prefix_take_message(&state, &line, &prefix);

        found = shows_console(message_parse(message, prefix.source).kind);
    }
    lines_close(&lines);
    input_close(start);
    return found;
}

enum boot_evidence boot_log_evidence(struct input *in)
{
    enum boot_evidence evidence = EVIDENCE_NONE;

    /* A program may hold the very messages that it prints. */
    if (span_is(input_peek(in, 4), "\177ELF"))
        return evidence;
    for (size_t size = FIRST_SNIFF_SIZE; size <= LAST_SNIFF_SIZE; size *= SNIFF_GROWTH) {
        const struct span start = input_peek(in, size);
        const bool is_readable = has_text(start);

        if (is_readable)
            evidence = weigh_lines(start, in->name);
        if (evidence == EVIDENCE_OF_BOOT || start.length < size ||
            (size > FIRST_SNIFF_SIZE && !looks_like_text(span_after(start, start.length / 2))))
            break;
    }
    return evidence;
}
