#include "formats/boot/recognise.h"

#include "common/io/lines.h"
#include "formats/boot/extras.h"
#include "formats/encoding/text/terminal.h"

enum {
    STASH_MAGIC_OFFSET = 12,
    FIRST_SNIFF_SIZE = 4 << 10,
    LAST_SNIFF_SIZE = 4 << 20,
    SNIFF_GROWTH = 32,
    STAMPED_LINES_MIN = 3,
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

static bool has_boot_lines(struct span text, const char *name)
{
    struct input *start = input_from_memory(text, name);
    struct lines lines = lines_open(start);
    struct prefix_state state = {0};
    struct output buffer = {0};
    unsigned stamped = 0;
    bool found = false;

    for (struct span line; !found && lines_next(&lines, &line);) {
        struct prefix prefix;

        for (line = terminal_clean_line(line, &buffer); !found && line.length > 0;) {
            const struct span message = prefix_take_message(&state, &line, &prefix);

            stamped += prefix.stamp != NO_TIME;
            found = stamped == STAMPED_LINES_MIN ||
                    shows_boot(message_parse(message, prefix.source).kind) ||
                    blame_is_row(message) || coreboot_is_table(message);
        }
    }
    output_free(&buffer);
    lines_close(&lines);
    input_close(start);
    return found;
}

/* The second half is also tested alone, since a serial line is often noisy at power-up. */
static bool is_text(struct span start)
{
    return looks_like_text(start) || looks_like_text(span_after(start, start.length / 2));
}

bool boot_log_recognise(struct input *in)
{
    for (size_t size = FIRST_SNIFF_SIZE; size <= LAST_SNIFF_SIZE; size *= SNIFF_GROWTH) {
        const struct span start = input_peek(in, size);
        const bool is_readable = is_text(start);

        if (is_readable && has_boot_lines(start, in->name))
            return true;
        if (start.length < size || (!is_readable && size > FIRST_SNIFF_SIZE))
            break;
    }
    return false;
}
