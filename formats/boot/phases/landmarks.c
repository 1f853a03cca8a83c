/* Finds the lines that divide a boot, and says when a line was printed. */
#include "formats/boot/phases/account.h"

static bool is_of_user_space(const struct boot_line *line)
{
    const enum message_kind kind = line->message.kind;

    return kind == MESSAGE_USER_SPACE || kind == MESSAGE_PROMPT || kind == MESSAGE_BOOT_COMPLETED ||
           is_systemd_line(line);
}

/* A loader has prompts too, and lines like those of init's scripts, so its end is found first. */
static void find_loader_end(const struct boot *boot, struct landmarks *found)
{
    const struct boot_line *user_space = NULL;
    bool has_banner = false;

    for (size_t i = 0; i < boot->lines.count && !found->loader_end; i++) {
        const struct boot_line *line = &boot->lines.items[i];
        const enum message_kind kind = line->message.kind;

        if (is_kernel_line(line))
            found->loader_end = is_kernel_start(line) && !line->is_replayed ? line
                                : user_space                                ? user_space
                                                                            : line;
        else if (kind == MESSAGE_STARTING_KERNEL && line->message.number)
            found->handover = found->loader_end = line;
        else if (!user_space && is_of_user_space(line))
            user_space = line;
        has_banner |= kind == MESSAGE_BANNER;
    }
    if (!found->loader_end && user_space && (!has_banner || !is_shell_prompt(user_space)))
        found->loader_end = user_space;
}

struct landmarks landmarks_find(const struct boot *boot)
{
    struct landmarks found = {0};
    bool has_systemd = false; /* and any Android is in a container */

    find_loader_end(boot, &found);
    for (size_t i = 0; i < boot->lines.count; i++) {
        const struct boot_line *line = &boot->lines.items[i];
        const enum message_kind kind = line->message.kind;

        if (kind == MESSAGE_SUSPEND)
            break;
        if (kind >= MESSAGE_FIRST_CPU)
            continue;
        found.lost_marks |= kind == MESSAGE_BOOTSTAGE_FULL;
        if (kind == MESSAGE_FATAL && !found.fatal)
            found.fatal = line;
        if (!found.loader_end || line < found.loader_end)
            continue;
        if (!found.user_space && is_of_user_space(line))
            found.user_space = line;
        has_systemd |= is_systemd_line(line);
        if (kind == MESSAGE_PROMPT ? !found.ready
                                   : kind == MESSAGE_BOOT_COMPLETED && !has_systemd &&
                                         (!found.ready || is_shell_prompt(found.ready)))
            found.ready = line;
    }
    return found;
}

bool line_has_host_time(const struct boot_line *line)
{
    return line->prefix.host != NO_TIME && (line->prefix.stamp == NO_TIME || line->has_estimate);
}

size_t length_before_result(struct span text)
{
    static const char *const results[] = {" OK", " ok", " FAIL", "done", "done.", "Done", "failed"};
    const size_t dots = span_find(text, "...");
    const size_t colon = span_find(text, ":");

    if (span_starts_with(text, "Hit any key") && colon < text.length)
        return colon + 1;
    for (size_t i = 0; i < COUNT_OF(results); i++)
        if (span_ends_with(text, results[i]))
            return dots < text.length ? dots + 3 : (size_t)min_u64(colon + 1, text.length);
    return text.length;
}

/* A prompt has no line end until someone answers it. */
static bool may_be_stamped_late(const struct boot_line *line)
{
    return line_has_host_time(line) && !line->prefix.host_at_line_start &&
           (line->prefix.is_unfinished || line->message.kind == MESSAGE_PROMPT);
}

int64_t line_start_time(const struct boot *boot, const struct boot_line *line, int64_t previous)
{
    const int64_t time = boot_line_time(boot, line);

    if (!line_has_host_time(line) || line->prefix.host_at_line_start || previous == NO_TIME)
        return time;

    const struct span text = boot_line_text(boot, line);

    return may_be_stamped_late(line) || length_before_result(text) < text.length
               ? earlier_of(previous, time)
               : time;
}

int64_t line_earliest_time(const struct boot *boot, const struct boot_line *line, bool *is_exact)
{
    *is_exact = !may_be_stamped_late(line);
    if (*is_exact)
        return boot_line_time(boot, line);
    while (line > boot->lines.items)
        if (boot_line_time(boot, --line) != NO_TIME && !may_be_stamped_late(line))
            return boot_line_time(boot, line);
    return NO_TIME;
}
