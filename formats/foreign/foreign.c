#include "formats/foreign/foreign.h"

#include <unistd.h>

#include "common/base/bytes.h"
#include "common/base/diag.h"
#include "common/base/memory.h"
#include "formats/encoding/json/read.h"

enum {
    LOOK_SIZE = 512,
    GPERFTOOLS_HEADER_WORDS = 5,
};

#define BYTES(literal)               \
    {                                \
        literal, sizeof(literal) - 1 \
    }
#define PPROF_CONVERTS "convert it: go tool pprof -proto PROGRAM FILE >profile.pb.gz"
#define PPROF_OLD_TEXT "a profile in pprof's old text; " PPROF_CONVERTS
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
    {BYTES("goroutine profile: "), NULL, PPROF_OLD_TEXT},
    {BYTES("threadcreate profile: "), NULL, PPROF_OLD_TEXT},
    {BYTES("--- contention"), NULL, PPROF_OLD_TEXT},
    {BYTES("--- mutex:"), NULL, PPROF_OLD_TEXT},
    {BYTES("--- threadz "), NULL, PPROF_OLD_TEXT},
    {BYTES("--- heapz "), NULL, PPROF_OLD_TEXT},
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
    {BYTES("{\"head\":{"), "\"selfSize\"",
     "a V8 heap profile; open it in Chrome's DevTools, or record time with node --cpu-prof"},
    {BYTES("{\"snapshot\":{"), "node_fields",
     "a V8 heap snapshot, which has no samples; open it in Chrome's DevTools"},
};

/* The header is 0, 3, a version that is 1 for Java, the period, and 0. */
static bool is_gperftools(struct input *in, size_t word_size)
{
    uint64_t words[GPERFTOOLS_HEADER_WORDS];

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (input_fill(in, (i + 1) * word_size) < (i + 1) * word_size)
            return false;

        const uint8_t *at = input_data(in) + i * word_size;

        words[i] = word_size == sizeof(uint32_t) ? load_u32(at, false) : load_u64(at, false);
        if (words[0] != 0)
            return false;
    }
    return words[1] == 3 && words[2] <= 1 && words[3] > 0 && words[4] == 0;
}

/* What the input is and what to do with it, or NULL. */
static const char *describe(struct input *in)
{
    if (is_gperftools(in, sizeof(uint32_t)) || is_gperftools(in, sizeof(uint64_t)))
        return "a CPU profile of gperftools; " PPROF_CONVERTS;
    for (const struct foreign_format *format = FORMATS; format < FORMATS + COUNT_OF(FORMATS);
         format++) {
        if (!span_equal(input_peek(in, format->start.length), format->start))
            continue;

        const struct span start = input_peek(in, LOOK_SIZE);

        if (!format->later || span_find(start, format->later) < start.length)
            return format->message;
    }
    return NULL;
}

bool foreign_recognise(struct input *in)
{
    return describe(in) != NULL;
}

void foreign_refuse(struct input *in)
{
    fail("%s: found %s", in->name, describe(in));
}

bool foreign_is_json(struct input *in)
{
    struct input *start = input_from_memory(input_peek(in, LOOK_SIZE), in->name);
    struct json *json = json_open(start);
    struct json_value value;
    struct span key;

    while (json_read(json, &value) == JSON_ARRAY)
        continue;

    const bool found = value.kind == JSON_OBJECT && json_read_key(json, &key);

    json_close(json);
    input_close(start);
    return found;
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
