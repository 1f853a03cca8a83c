#include "formats/ftrace/read/read.h"

#include "common/base/diag.h"
#include "common/base/heap.h"
#include "formats/ftrace/dat.h"
#include "formats/ftrace/read/events.h"
#include "formats/ftrace/read/options.h"
#include "formats/ftrace/read/unpack.h"

enum {
    START_SIZE_MAX = 64,
    BUFFER_SIZE_MAX = 64 << 10, /* for one CPU */
    BUFFERS_SIZE = 8 << 20,     /* for all of them, unless their pages need more */
    PAGES_MIB_MAX = 256,        /* for one page of each */
    EVENTS_PER_PROGRESS = 1 << 18,
};

const struct finding_kind DAT_FOREIGN_CLOCK = {
    "foreign_clocks", SEVERITY_DAMAGE, "recordings whose clock does not count nanoseconds",
    "its ticks are shown as if it did; record with -C local, or with --tsc2nsec"};

struct cpu_merge {
    struct page_walk *walks;
    size_t count;
    struct heap order; /* of equal times, the CPU that is first in the file comes first */
    uint64_t size;     /* of all pages */
};

static void read_header(struct dat_file *file)
{
    const struct span bytes = input_peek(file->in, START_SIZE_MAX);
    struct cursor cursor = cursor_over(bytes, false);
    const struct dat_start start = dat_take_start(&cursor);

    if (!span_starts_with(bytes, DAT_MAGIC))
        fail("%s: found %s at offset 0, not a trace.dat", file->in->name,
             describe_content(file->in));
    if (cursor.overrun)
        dat_refuse_header(file, "header", 0);
    if (!span_is(start.version, "6") && !span_is(start.version, "7"))
        fail("%s: found a trace.dat of version %.*s; only versions 6 and 7 can be read",
             file->in->name, SPAN_ARGS(start.version));
    file->version = span_is(start.version, "6") ? 6 : 7;
    file->big_endian = cursor.big_endian;
    file->page_size = start.page_size;
    (file->version == 6 ? dat_read_version_6 : dat_read_version_7)(file,
                                                                   bytes.length - cursor.left);
}

static void write_facts(struct writer *writer, const struct dat_file *file)
{
    static const char *const COMPRESSIONS[] = {
        [DAT_UNCOMPRESSED] = "", [DAT_ZSTD] = " with zstd", [DAT_ZLIB] = " with zlib"};
    struct span uname = file->uname;

    writer_fact(writer, "source", "ftrace recording");
    writer_fact(writer, "format", "ftrace");
    writer_fact(writer, "layout", "version %u%s, %" PRIu32 "-bit, %s-endian", file->version,
                COMPRESSIONS[file->compression], file->layout.commit_size * 8,
                file->big_endian ? "big" : "little");
    if (span_take_word(&uname).length > 0) {
        static const char *const KEYS[] = {"hostname", "os_release", "arch"};

        for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
            const struct span word = span_take_word(&uname);

            writer_fact(writer, KEYS[i], "%.*s", SPAN_ARGS(word));
        }
    }
}

/*
 * The other clocks count ticks: counter, uptime, x86-tsc, ppc-tb, s390-tod. A file may name none.
 */
static bool counts_nanoseconds(struct span clock)
{
    static const char *const CLOCKS[] = {"",     "local",    "global", "perf",
                                         "mono", "mono_raw", "boot",   "tai"};

    for (size_t i = 0; i < COUNT_OF(CLOCKS); i++)
        if (span_is(clock, CLOCKS[i]))
            return true;
    return false;
}

static void describe_instance(struct writer *writer, const struct dat_file *file,
                              const struct dat_instance *instance)
{
    const struct span clock = instance->clock.length > 0 ? instance->clock : file->clock;

    if (instance->name.length > 0)
        writer_fact(writer, "instance", "%.*s", SPAN_ARGS(instance->name));
    if (clock.length > 0)
        writer_fact(writer, "clock", "%.*s", SPAN_ARGS(clock));
    if (!counts_nanoseconds(clock) && file->timing.multiplier == 0)
        findings_add(&writer->findings, &DAT_FOREIGN_CLOCK, 1, "the clock is %.*s",
                     SPAN_ARGS(clock));
}

/* Leaves each CPU at its first event. */
static struct cpu_merge begin_merge(const struct dat_file *file,
                                    const struct dat_instance *instance, const struct input *source)
{
    const size_t count = instance->cpus.count;
    const uint64_t share = min_u64(BUFFERS_SIZE / count, BUFFER_SIZE_MAX);
    const uint64_t pages = max_u64(share / instance->page_size, 1);
    struct cpu_merge merge = {allocate(count, sizeof *merge.walks), .count = count};

    for (size_t i = 0; i < count; i++) {
        struct dat_cpu cpu = instance->cpus.items[i];
        const uint64_t left = source->size - min_u64(cpu.data.offset, source->size);

        cpu.cut |= cpu.data.size > left;
        cpu.data.size = min_u64(cpu.data.size, left);
        merge.size += cpu.data.size;
        if (merge.size > source->size) /* the CPUs' extents overlap */
            dat_refuse_header(file, "table of CPUs", cpu.data.offset);
        merge.walks[i] = (struct page_walk){.file = file,
                                            .source = source,
                                            .cpu = cpu,
                                            .page_size = instance->page_size,
                                            .buffer_size = (size_t)pages * instance->page_size};
        if (page_walk_begin(&merge.walks[i]))
            heap_push(&merge.order, merge.walks[i].time, i);
    }
    return merge;
}

static void show_progress(const struct cpu_merge *merge, const struct input *in)
{
    uint64_t left = 0;

    for (size_t i = 0; i < merge->count; i++)
        left += merge->walks[i].cpu.data.size;
    if (in->shows_progress)
        diag_progress(in->name, merge->size - left, merge->size);
}

static void run_merge(struct cpu_merge *merge, struct dat_frames *frames, struct dat_printk *printk)
{
    struct dat_events *events = dat_events_new(frames, printk, &merge->order);

    dat_events_look_ahead(events, merge->walks, merge->count);
    for (size_t i = 0; i < merge->count; i++)
        if (merge->walks[i].after_gap)
            dat_events_begin_gap(events, &merge->walks[i]);
    for (uint32_t done = 1; !heap_is_empty(&merge->order); done++) {
        struct page_walk *walk = &merge->walks[heap_top(&merge->order).value];

        dat_events_take(events, walk);
        if (UNLIKELY(walk->after_gap))
            dat_events_begin_gap(events, walk);
        if (LIKELY(walk->event.length > 0))
            heap_rekey_top(&merge->order, walk->time);
        else
            heap_pop(&merge->order);
        if (UNLIKELY(done % EVENTS_PER_PROGRESS == 0))
            show_progress(merge, frames->file->in);
    }
    dat_events_finish(events);
}

static void end_merge(struct cpu_merge *merge, const struct dat_file *file)
{
    for (size_t i = 0; i < merge->count; i++) {
        if (merge->walks[i].cpu.cut && findings_count(file->findings, FINDING_CUT_FILE.key) == 0)
            findings_add(file->findings, &FINDING_CUT_FILE, 1,
                         "at offset %" PRIu64 ", in the data of CPU %" PRIu32, file->in->size,
                         merge->walks[i].cpu.number);
        if (!merge->walks[i].has_loss_flag)
            findings_add(file->findings, &DAT_LOST_EVENTS, merge->walks[i].cpu.overwritten,
                         "first on CPU %" PRIu32 ", whose buffer wrapped",
                         merge->walks[i].cpu.number);
        page_walk_free(&merge->walks[i]);
    }
    free(merge->walks);
    heap_free(&merge->order);
}

/* Instances may have clocks of their own, and may record the same events, so they stay apart. */
static void read_instance(struct dat_frames *frames, struct dat_printk *printk,
                          struct dat_instance *instance)
{
    const struct dat_file *file = frames->file;
    struct writer *writer = frames->writer;
    struct input *unpacked = NULL;

    if ((uint64_t)instance->cpus.count * instance->page_size > PAGES_MIB_MAX << 20)
        fail("%s: a page for each of its %zu CPUs takes more than the limit of %d MiB; is the file "
             "damaged?",
             file->in->name, instance->cpus.count, PAGES_MIB_MAX);
    if (instance->compressed)
        unpacked = dat_unpack_instance(file, instance);
    dat_apply_statistics(file, instance);

    struct cpu_merge merge = begin_merge(file, instance, unpacked ? unpacked : file->in);

    if (!heap_is_empty(&merge.order)) {
        if (writer->part.has_data) {
            writer_next_part(writer);
            write_facts(writer, file);
        }
        describe_instance(writer, file, instance);
        dat_table_begin_instance(&frames->symbols, dat_last_boot(file, instance));
        run_merge(&merge, frames, printk);
    }
    end_merge(&merge, file);
    input_close(unpacked);
}

static void read_dat(struct input *in, struct writer *writer, const struct read_options *options)
{
    struct dat_file file = {.in = in, .findings = &writer->findings};
    struct dat_frames frames = {.file = &file, .writer = writer, .symbols = {.file = &file}};
    struct dat_printk printk = {.file = &file, .symbols = &frames.symbols};

    (void)options;
    read_header(&file);
    write_facts(writer, &file);
    for (size_t i = 0; i < file.instances.count; i++)
        if (file.instances.items[i].cpus.count > 0)
            read_instance(&frames, &printk, &file.instances.items[i]);
    dat_printk_free(&printk);
    dat_frames_free(&frames);
    dat_file_free(&file);
}

const struct reader FTRACE_READER = {"ftrace", CONTENT_TRACE_DAT, read_dat};
