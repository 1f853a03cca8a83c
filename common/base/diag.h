/*
 * Messages on standard error, and fatal errors. A message is one line, "TOOL: TEXT", with control
 * characters escaped, so it can include names from a trace. fail() does not exit by itself: it
 * calls a handler (set by common/tool or a test harness), which must not return.
 */
#ifndef UBT_BASE_DIAG_H
#define UBT_BASE_DIAG_H

#include "common/base/basics.h"

enum verbosity {
    VERBOSITY_QUIET,
    VERBOSITY_NORMAL,
    VERBOSITY_VERBOSE,
};

struct diag_settings {
    const char *program;
    enum verbosity verbosity;
    bool strict;                /* damage and empty input are failures */
    void (*on_failure)(void);   /* must not return; NULL aborts */
    void (*on_cut_input)(void); /* may be NULL */
};

void diag_configure(const struct diag_settings *settings);
const char *diag_program(void);

_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1, 2);
/* For a failure whose cause an earlier stage has printed. */
_Noreturn void fail_silently(void);

/*
 * Call this when input stops short. After Ctrl-C it does not return, because that also stopped the
 * stage before, whose output is therefore incomplete.
 */
void diag_cut_input(void);

/* The cause of a status of 2, for a tool that still completes its output. */
void diag_error(const char *format, ...) PRINTF_LIKE(1, 2);
/* Silenced by -q. */
void diag_warn(const char *format, ...) PRINTF_LIKE(1, 2);
/* A warning of two lines. Silenced by -q. */
void diag_advise(const char *cause, const char *remedy);
/* What an option was asked to find out, in a tool whose output is a stream. Silenced by -q. */
void diag_report(const char *format, ...) PRINTF_LIKE(1, 2);
/* Shown only with -v. */
void diag_info(const char *format, ...) PRINTF_LIKE(1, 2);

/* Remembers that the input was damaged or empty; the first `what` is kept. */
void diag_flaw(const char *what);
/* Fails if --strict is in force and diag_flaw() has been called. */
void diag_enforce_strict(void);

/*
 * Shows the progress of a job that has run for over a second, and only on a terminal. `total` is 0
 * when unknown. The line is erased by the next message or by diag_progress_end().
 */
void diag_progress(const char *name, uint64_t done, uint64_t total);
void diag_progress_end(void);

#endif
