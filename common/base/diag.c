#include "common/base/diag.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/escape.h"
#include "common/base/units.h"

enum {
    MESSAGE_SIZE = 4096,
    PROGRESS_DELAY_MS = 1000,
    PROGRESS_INTERVAL_MS = 200,
};

static struct diag_settings current = {.program = "ubt", .verbosity = VERBOSITY_NORMAL};
static char first_flaw[1024];
static uint64_t progress_due_ms;
static bool progress_shown;

void diag_configure(const struct diag_settings *settings)
{
    current = *settings;
    first_flaw[0] = '\0';
}

const char *diag_program(void)
{
    return current.program;
}

/* `line` has MESSAGE_SIZE bytes. Returns the length. */
static size_t format_line(char *line, const char *label, const char *text, char terminator)
{
    size_t used = (size_t)snprintf(line, MESSAGE_SIZE, "%s: %s", current.program, label);
    struct span rest = span_of(text);

    while (rest.length > 0 && used < MESSAGE_SIZE - ESCAPE_SIZE - 1)
        used += escape_character(&rest, ESCAPE_TERMINAL, line + used);
    line[used++] = terminator;
    return used;
}

/*
 * Allocates nothing, since it also reports running out of memory. It writes once, so that lines
 * from several processes never mix.
 */
static void print_line(const char *label, const char *text, char terminator)
{
    char line[MESSAGE_SIZE];

    diag_progress_end();
    fwrite(line, 1, format_line(line, label, text, terminator), stderr);
}

PRINTF_LIKE(2, 0) static void print_message(const char *label, const char *format, va_list values)
{
    char text[MESSAGE_SIZE];

    vsnprintf(text, sizeof text, format, values);
    print_line(label, text, '\n');
}

void fail_silently(void)
{
    diag_progress_end();
    if (current.on_failure)
        current.on_failure();
    abort();
}

void fail(const char *format, ...)
{
    va_list values;

    va_start(values, format);
    print_message("", format, values);
    va_end(values);
    fail_silently();
}

void diag_cut_input(void)
{
    if (current.on_cut_input)
        current.on_cut_input();
}

void diag_error(const char *format, ...)
{
    va_list values;

    va_start(values, format);
    print_message("", format, values);
    va_end(values);
}

void diag_warn(const char *format, ...)
{
    va_list values;

    va_start(values, format);
    if (current.verbosity >= VERBOSITY_NORMAL)
        print_message("warning: ", format, values);
    va_end(values);
}

void diag_advise(const char *cause, const char *remedy)
{
    char lines[2 * MESSAGE_SIZE];
    size_t used = format_line(lines, "warning: ", cause, '\n');

    used += format_line(lines + used, "  ", remedy, '\n');
    if (current.verbosity >= VERBOSITY_NORMAL) {
        diag_progress_end();
        fwrite(lines, 1, used, stderr);
    }
}

void diag_report(const char *format, ...)
{
    va_list values;

    va_start(values, format);
    if (current.verbosity >= VERBOSITY_NORMAL)
        print_message("", format, values);
    va_end(values);
}

void diag_info(const char *format, ...)
{
    va_list values;

    va_start(values, format);
    if (current.verbosity >= VERBOSITY_VERBOSE)
        print_message("", format, values);
    va_end(values);
}

void diag_flaw(const char *what)
{
    if (first_flaw[0] == '\0')
        snprintf(first_flaw, sizeof first_flaw, "%s", what);
}

void diag_enforce_strict(void)
{
    if (current.strict && first_flaw[0] != '\0')
        fail("--strict refuses this input: %s", first_flaw);
}

void diag_progress(const char *name, uint64_t done, uint64_t total)
{
    const uint64_t now = clock_now() / MILLISECOND;
    char text[80];

    if (progress_due_ms == 0) {
        const bool wanted = current.verbosity >= VERBOSITY_NORMAL && isatty(STDERR_FILENO);

        progress_due_ms = wanted ? now + PROGRESS_DELAY_MS : UINT64_MAX;
    }
    if (now < progress_due_ms)
        return;
    progress_due_ms = now + PROGRESS_INTERVAL_MS;
    if (total >= 100 && done <= total)
        snprintf(text, sizeof text, "%.40s: %" PRIu64 "%%", name, done / (total / 100));
    else
        snprintf(text, sizeof text, "%.40s: %" PRIu64 " MiB", name, done >> 20);
    print_line("", text, '\r');
    progress_shown = true;
}

void diag_progress_end(void)
{
    if (progress_shown)
        fputs("\033[K", stderr);
    progress_shown = false;
}
