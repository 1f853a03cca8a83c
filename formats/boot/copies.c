#include "formats/boot/copies.h"

enum {
    LINES_SEARCHED = 2048 /* the journal has long runs of lines that dmesg lacks */
};

void second_copy_begin(struct second_copy *copy, const struct boot *boot,
                       const struct boot_line *line, struct span text)
{
    for (size_t i = 0; i < boot->lines.count; i++) {
        const struct boot_line *first = &boot->lines.items[i];

        if (!is_kernel_start(first))
            continue;
        if (first->prefix.is_in_journal != line->prefix.is_in_journal &&
            span_equal(boot_line_text(boot, first), text))
            *copy = (struct second_copy){.next = i, .end = boot->lines.count};
        return;
    }
}

static struct boot_line *find_first_copy(struct second_copy *copy, struct boot *boot,
                                         struct span text)
{
    for (size_t i = copy->next; i < min_u64(copy->end, copy->next + LINES_SEARCHED); i++) {
        if (span_equal(boot_line_text(boot, &boot->lines.items[i]), text)) {
            copy->next = i + 1;
            return &boot->lines.items[i];
        }
    }
    return NULL;
}

enum copy_verdict second_copy_take(struct second_copy *copy, struct boot *boot,
                                   const struct boot_line *line, struct span text)
{
    if (line->prefix.source != SOURCE_KERNEL && line->prefix.source != SOURCE_SYSTEMD)
        return COPY_NEW_LINE;

    struct boot_line *first = find_first_copy(copy, boot, text);

    if (!first)
        return COPY_NEW_LINE;
    if (line->message.kind == MESSAGE_VERSION) {
        copy->version = copy->next - 1;
        copy->has_version = true;
    }
    if (first->prefix.stamp == NO_TIME && !line->prefix.is_relative) {
        first->prefix.stamp = line->prefix.stamp;
    } else if (!copy->is_confirmed && line->prefix.stamp > 0 && !line->prefix.is_relative &&
               !first->prefix.is_relative) {
        if (line->prefix.stamp != first->prefix.stamp)
            return COPY_IS_OTHER_BOOT;
        copy->is_confirmed = true;
    }
    return COPY_REPEATS;
}
