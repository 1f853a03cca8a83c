/* Makes steps of what Android's init says that it waited for. */
#include "formats/boot/phases/account.h"
#include "formats/encoding/text/scan.h"

/* The name of "exec 3 (/system/bin/vdc --wait)" is the command: the number varies between runs. */
static struct span name_service(struct span service)
{
    if (!span_starts_with(service, "exec ") || !span_ends_with(service, ")") ||
        !scan_past(&service, " ("))
        return service;
    service.length--;
    return service;
}

/*
 * "Command 'mount_all --late' action=fs (/init.rc:9) took 611ms and succeeded", or "Service 'apexd'
 * (pid 600) exited with status 0 waiting took 0.039000 seconds". init does nothing else meanwhile.
 */
static bool parse_wait(struct span text, struct span *name, int64_t *length)
{
    uint64_t number;

    if (!scan_past(&text, ": "))
        return false;
    if (span_take_prefix(&text, "Command '")) {
        *name = (struct span){text.data, span_find(text, "' action=")};
        text = span_after(text, name->length);
        if (!scan_past(&text, " took ") || !scan_digits(&text, &number) ||
            !span_starts_with(text, "ms"))
            return false;
        *length = time_of_units(number, ONE_MILLISECOND);
        return true;
    }
    if (!span_take_prefix(&text, "Service '"))
        return false;
    *name = name_service((struct span){text.data, span_find(text, "' (pid ")});
    if (!scan_past(&text, " waiting took ") || !scan_time(&text, SECOND_DIGITS, &number))
        return false;
    *length = time_of_units(number, 1);
    return true;
}

void account_find_android_steps(struct account *account)
{
    struct boot *boot = account->boot;
    const struct boot_line *line = account->lines.user_space;

    if (!line || line->message.kind != MESSAGE_USER_SPACE)
        return;
    for (int64_t free_from = 0; line <= array_last(&boot->lines) && line != account->lines.ready &&
                                line->prefix.source != SOURCE_SYSTEMD;
         line++) {
        const int64_t end = boot_line_time(boot, line);
        struct span name;
        int64_t length;

        if (line->message.kind != MESSAGE_USER_SPACE || end < 0 ||
            !parse_wait(boot_line_text(boot, line), &name, &length) || length == 0)
            continue;

        /* The line is logged a moment after the step has ended. */
        const int64_t start = later_of(free_from, end - length);

        free_from = bounded_time(start + length);
        boot_add_step(boot, STEP_LINE, name, start, free_from);
    }
}
