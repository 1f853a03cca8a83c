#include "common/stream/bounds.h"

enum extent {
    THE_CALL,
    CALLERS_TOO,
    PAST_THE_END, /* and the callers too */
};

struct cause {
    const char *key;
    enum extent extent;
    const char *reason;
};

static const struct cause OTHER = {
    "other", CALLERS_TOO, "the stream says so, for a cause that this release does not know"};

static const struct cause CAUSES[BOUND_CAUSE_COUNT] = {
    [BOUND_NONE] = {"", THE_CALL, ""},
    [BOUND_OPEN] = {"open", PAST_THE_END,
                    "the trace ends before the call does; record until it returns"},
    [BOUND_NO_ENTRY] = {"no_entry", CALLERS_TOO,
                        "the call began before the trace did; start sooner, or enlarge the buffer"},
    [BOUND_LOST] = {"lost", THE_CALL,
                    "the record of the call's start or end is missing; capture it again with a "
                    "larger buffer, such as log_buf_len=4M for a boot"},
    [BOUND_DEPTH_LIMIT] = {"depth_limit", PAST_THE_END,
                           "the log stops inside a call at the depth limit, so its end is unknown; "
                           "raise the limit, or end the trace sooner with ubt-filter --until"},
    [BOUND_LOG_FULL] = {"log_full", PAST_THE_END,
                        "no call of do_trace ends the log, so it may have filled up; add names "
                        "with ubt-symbolize, enlarge the buffer and stop with 'trace pause', or "
                        "end the trace sooner with ubt-filter --until"},
    [BOUND_NO_EXIT] = {"no_exit", THE_CALL,
                       "it has calls at the depth limit, whose exits this U-Boot does not log; "
                       "raise the limit"},
    [BOUND_HIDDEN_CALLS] = {"hidden_calls", THE_CALL,
                            "the function list counts calls of it that the log lacks; raise the "
                            "depth limit, or enlarge the buffer"},
    [BOUND_THROTTLED] = {"throttled", CALLERS_TOO,
                         "the kernel throttled sampling; record at a lower rate"},
    [BOUND_OLDER_STREAM] = {"older_stream", PAST_THE_END,
                            "the log may stop early, and an earlier release stored it without "
                            "saying; read the capture again"},
    [BOUND_HANDOFF] = {"handoff", CALLERS_TOO,
                       "the log does not show how long the hand-off to the kernel took; capture it "
                       "with host stamps, or give ubt-read --handoff"},
    [BOUND_TIMER_RESTART] = {"restart", CALLERS_TOO,
                             "U-Boot's timer started again, and the time before that is unknown; "
                             "set limits on the other stages"},
    [BOUND_LOG_CUT] = {"log_cut", PAST_THE_END, "the log ends first; capture it again, to its end"},
    [BOUND_UNSTAMPED] = {"unstamped", CALLERS_TOO,
                         "the log's stamps are missing or too coarse; see ubt-boot(7) for how to "
                         "capture"},
    [BOUND_NO_DURATION] = {"no_duration", THE_CALL,
                           "the text does not give the call's length; set the option "
                           "funcgraph-duration"},
    [BOUND_NO_FINISH] = {"no_finish", PAST_THE_END,
                         "the file does not say when the boot finished; once it has, save "
                         "(systemctl show; systemctl show --all '*')"},
    [BOUND_NO_END] = {"no_end", PAST_THE_END,
                      "the log does not show the end of the boot; read the journal, capture the "
                      "login prompt with grabserial -t, or give ubt-read --mark"},
    [BOUND_NO_START] = {"no_start", CALLERS_TOO,
                        "the log does not show the time before its first line; enable U-Boot's "
                        "CONFIG_BOOTSTAGE_REPORT, or set limits on the later phases"},
    [BOUND_QUIET] = {"quiet", THE_CALL,
                     "no line with a time shows where it began or ended; boot without 'quiet', "
                     "and capture the whole console with grabserial -t"},
};

static const struct cause *describe(enum bound_cause cause)
{
    return cause < BOUND_CAUSE_COUNT ? &CAUSES[cause] : &OTHER;
}

bool bound_affects_callers(enum bound_cause cause)
{
    return describe(cause)->extent != THE_CALL;
}

bool bound_is_open_ended(enum bound_cause cause)
{
    return describe(cause)->extent == PAST_THE_END;
}

const char *bound_key(enum bound_cause cause)
{
    return describe(cause)->key;
}

enum bound_cause bound_of_key(struct span key)
{
    for (enum bound_cause cause = 0; cause < BOUND_CAUSE_COUNT; cause++)
        if (span_is(key, CAUSES[cause].key))
            return cause;
    return span_is(key, OTHER.key) ? BOUND_CAUSE_MAX : BOUND_NONE;
}

const char *bound_reason(enum bound_cause cause)
{
    return describe(cause)->reason;
}

enum bound_cause bound_combine(enum bound_cause first, enum bound_cause second)
{
    return first == BOUND_NONE || (!bound_affects_callers(first) && bound_affects_callers(second))
               ? second
               : first;
}
