#include "formats/foreign/foreign.h"

#include <unistd.h>

#include "common/base/diag.h"
#include "common/base/memory.h"

enum {
    LOOK_SIZE = 512
};

#define BYTES(literal)               \
    {                                \
        literal, sizeof(literal) - 1 \
    }
#define PPROF_CONVERTS "convert it: go tool pprof -proto PROGRAM FILE >profile.pb.gz"
#define ONLY_CALLERS "which has callers but no whole stacks; "
#define CALLGRIND_TEXT                                 \
    "a callgrind or cachegrind profile, " ONLY_CALLERS \
    "read it with callgrind_annotate, or record with 'perf record -g'"
#define CPROFILE_TEXT \
    "a profile of Python's cProfile; convert it: flameprof --format=log FILE | ubt-read"
#define PPROF_REPORT_TEXT \
    "text that pprof printed; give ubt-read the profile itself, such as cpu.pb.gz"

struct foreign_format {
    struct span start;
    const char *later; /* text that must follow soon, or NULL */
    const char *message;
};

static const struct foreign_format FORMATS[] = {
    {BYTES("PeriodType: "), NULL, PPROF_REPORT_TEXT},
    {BYTES("Comment: "), "\nPeriodType: ", PPROF_REPORT_TEXT},
    {BYTES("File: "), "\nType: ", PPROF_REPORT_TEXT},
    {BYTES("Type: "), "\nShowing nodes ", PPROF_REPORT_TEXT},
    {BYTES("heap profile: "), NULL, "a heap profile in pprof's old text; " PPROF_CONVERTS},
    {BYTES("goroutine profile: "), NULL, "a profile in pprof's old text; " PPROF_CONVERTS},
    {BYTES("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"), NULL,
     "a CPU profile of gperftools; " PPROF_CONVERTS},
    {BYTES("go 1."), " trace",
     "a Go execution trace; convert it: go tool trace -pprof=sched FILE >sched.pb.gz"},
    {BYTES("# callgrind format"), NULL, CALLGRIND_TEXT},
    {BYTES("version: 1"), "\ncreator: ", CALLGRIND_TEXT},
    {BYTES("desc: "), "\nevents: ", CALLGRIND_TEXT},
    {BYTES("desc: "), "\ntime_unit: ", "a heap profile of massif; read it with ms_print"},
    /* A marshalled dictionary whose first key is a file, a line and a function. */
    {BYTES("\xfb\xa9\x03"), NULL, CPROFILE_TEXT},
    {BYTES("\xfb)\x03"), NULL, CPROFILE_TEXT},
    {BYTES("{\xa9\x03"), NULL, CPROFILE_TEXT},
    {BYTES("{)\x03"), NULL, CPROFILE_TEXT},
    {BYTES("gmon\1\0\0\0"), NULL,
     "gprof's gmon.out, " ONLY_CALLERS
     "run the same program under 'uftrace record', and read 'uftrace dump --chrome'"},
    {BYTES("Ftrace!\0"), NULL,
     "a part of uftrace's data; convert it: uftrace dump --chrome | ubt-read"},
    {BYTES("FLR\0"), NULL,
     "a Java Flight Recording; convert it: jfrconv -o collapsed FILE stacks.txt"},
    {BYTES("Nettrace"), NULL,
     "a .NET trace; convert it: dotnet-trace convert --format Chromium FILE"},
    {BYTES("# ninja log v"), NULL, "ninja's log; convert it: ninjatracing FILE | ubt-read"},
    {BYTES("The time "), "is printed after the \"@\" character",
     "systemd-analyze's critical chain; for that, give ubt-path what ubt-read makes of "
     "(systemctl show; systemctl show --all '*')"},
    {BYTES("v8-version,"), NULL, "the log of node --prof; record with node --cpu-prof"},
    {BYTES("{"), "www.speedscope.app/file-format",
     "a speedscope file; have the profiler write folded stacks or Chrome's trace events, as "
     "'py-spy record -f raw' does"},
    {BYTES("{\"meta\":{"), "\"categories\"",
     "a profile of Firefox or samply; record with 'perf record -g' or ubt-record"},
    {BYTES("{\"snapshot\":{"), "node_fields",
     "a V8 heap snapshot, which has no samples; open it in Chrome's DevTools"},
};

static const struct foreign_format *find_format(struct input *in)
{
    for (const struct foreign_format *format = FORMATS; format < FORMATS + COUNT_OF(FORMATS);
         format++) {
        if (!span_equal(input_peek(in, format->start.length), format->start))
            continue;

        const struct span start = input_peek(in, LOOK_SIZE);

        if (!format->later || span_find(start, format->later) < start.length)
            return format;
    }
    return NULL;
}

bool foreign_recognise(struct input *in)
{
    return find_format(in) != NULL;
}

void foreign_refuse(struct input *in)
{
    fail("%s: found %s", in->name, find_format(in)->message);
}

void foreign_refuse_directory(const char *path)
{
    char *tasks = format_string("%s/task.txt", path);

    if (access(tasks, F_OK) == 0)
        fail("%s: is the directory that uftrace writes; convert it: uftrace dump -d %s --chrome | "
             "ubt-read",
             path, path);
    free(tasks);
}
