#include "formats/ftrace/read/unpack.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "common/io/inflate.h"
#include "common/io/scratch.h"
#include "common/io/unpack.h"

enum {
    COUNT_SIZE = 4,
    CHUNK_HEADER_SIZE = 8, /* the packed size and the unpacked size */
    UNPACKED_SIZE_MAX = 256 << 20,
    BATCH_SIZE = 64 << 20, /* unpacked at once */
    ZSTD_JOBS = 2,
    /* Finding a damaged chunk takes several tries. After this many, whole batches are dropped. */
    FAILURES_MAX = 256,
};

struct dat_chunks dat_chunks_open(const struct dat_file *file, uint64_t offset)
{
    uint8_t count[COUNT_SIZE];

    if (input_read_at(file->in, offset, count, sizeof count) < sizeof count)
        return (struct dat_chunks){file, file->in->size, 1};
    return (struct dat_chunks){file, offset + sizeof count, load_u32(count, file->big_endian)};
}

bool dat_chunks_next(struct dat_chunks *chunks, struct dat_chunk *chunk)
{
    const struct dat_file *file = chunks->file;
    uint8_t sizes[CHUNK_HEADER_SIZE];

    if (chunks->left == 0 ||
        input_read_at(file->in, chunks->at, sizes, CHUNK_HEADER_SIZE) < CHUNK_HEADER_SIZE)
        return false;
    *chunk = (struct dat_chunk){{chunks->at + CHUNK_HEADER_SIZE, load_u32(sizes, file->big_endian)},
                                load_u32(sizes + 4, file->big_endian)};
    if (chunk->frame.size > file->in->size - chunk->frame.offset)
        return false;
    chunks->at = chunk->frame.offset + chunk->frame.size;
    chunks->left--;
    return true;
}

static uint64_t unpacked_size(const struct dat_chunk *chunks, size_t count)
{
    uint64_t size = 0;

    for (size_t i = 0; i < count; i++)
        size += chunks[i].unpacked_size;
    return size;
}

/* A zstd process, and where its output belongs in a scratch file. */
struct zstd_job {
    struct unpacker zstd;
    uint64_t at;
    uint64_t end;
};

static struct unpacker start_zstd(const struct dat_file *file, const struct dat_chunk *chunks,
                                  size_t count)
{
    struct output frames = scratch_open();
    struct output frame = {0};

    for (size_t i = 0; i < count; i++) {
        dat_load(file, chunks[i].frame, &frame);
        output_span(&frames, output_contents(&frame));
    }
    output_free(&frame);
    return unpacker_start("zstd", file->in->name, scratch_rewind(&frames));
}

/* False at the end of the job's output, or once there is more than was expected. */
static bool copy_output(struct zstd_job *job, struct output *scratch)
{
    scratch_seek(scratch, job->at);

    const size_t got = unpacker_read(job->zstd, scratch);

    job->at += got;
    if (job->at > job->end)
        scratch->used -= got;
    return got > 0 && job->at <= job->end;
}

/* Nothing can be read until all is unpacked, so the chunks are shared between processes. */
static bool run_zstd(const struct dat_file *file, const struct dat_chunk *chunks, size_t count,
                     struct output *scratch)
{
    const size_t job_count = (size_t)min_u64(count, ZSTD_JOBS);
    struct zstd_job jobs[ZSTD_JOBS];
    struct pollfd pipes[ZSTD_JOBS];
    uint64_t end = output_offset(scratch);
    bool is_sound = true;

    for (size_t i = 0; i < job_count; i++) {
        const size_t first = count * i / job_count;
        const size_t share = count * (i + 1) / job_count - first;

        jobs[i].at = end;
        jobs[i].end = end += unpacked_size(chunks + first, share);
        jobs[i].zstd = start_zstd(file, chunks + first, share);
        pipes[i] = (struct pollfd){jobs[i].zstd.fd, POLLIN, 0};
    }
    for (size_t running = job_count; running > 0;) {
        if (poll(pipes, job_count, -1) < 0 && errno != EINTR)
            fail("%s: cannot wait for zstd: %s", file->in->name, strerror(errno));
        for (size_t i = 0; i < job_count; i++) {
            if (pipes[i].fd < 0 || !pipes[i].revents || copy_output(&jobs[i], scratch))
                continue;
            pipes[i].fd = -1;
            is_sound &= unpacker_finish(jobs[i].zstd) && jobs[i].at == jobs[i].end;
            running--;
        }
    }
    scratch_seek(scratch, end);
    return is_sound;
}

static bool inflate_chunks(const struct dat_file *file, const struct dat_chunk *chunks,
                           size_t count, struct output *out)
{
    struct output packed = {0};
    struct output unpacked = {0};
    bool is_sound = true;

    for (size_t i = 0; i < count && is_sound; i++) {
        const uint32_t size = chunks[i].unpacked_size;

        dat_load(file, chunks[i].frame, &packed);
        output_clear(&unpacked);
        is_sound = inflate_zlib(output_contents(&packed), size, &unpacked) == INFLATE_OK &&
                   unpacked.used == size;
        output_span(out, output_contents(&unpacked));
    }
    output_free(&packed);
    output_free(&unpacked);
    return is_sound;
}

/* Appends the contents of the chunks to a scratch file. False if any is damaged. */
static bool unpack(const struct dat_file *file, const struct dat_chunk *chunks, size_t count,
                   struct output *scratch)
{
    if (unpacked_size(chunks, count) > UNPACKED_SIZE_MAX)
        return false;
    return (file->compression == DAT_ZLIB ? inflate_chunks : run_zstd)(file, chunks, count,
                                                                       scratch);
}

bool dat_unpack_section(const struct dat_file *file, uint64_t offset, uint32_t id,
                        struct output *bytes)
{
    struct dat_chunks chunks = {file, offset, 1};
    struct dat_chunk chunk;

    if (!dat_chunks_next(&chunks, &chunk))
        return false;
    dat_check_size(file, id, chunk.unpacked_size);

    struct output scratch = scratch_open();
    const bool is_sound = unpack(file, &chunk, 1, &scratch);
    const int fd = scratch_rewind(&scratch);

    output_clear(bytes);
    if (is_sound)
        bytes->used =
            scratch_read_at(fd, output_reserve(bytes, chunk.unpacked_size), chunk.unpacked_size, 0);
    close(fd);
    return is_sound;
}

struct unpacking {
    const struct dat_file *file;
    struct dat_instance *instance;
    ARRAY(struct dat_chunk) batch;
    ARRAY(uint32_t) owners; /* for each chunk of the batch, the index of its CPU */
    uint64_t batch_size;
    uint64_t frame_bytes; /* of all chunks so far */
    unsigned failures;
    uint32_t marked_owner; /* whose last page stands for damage, or NONE */
    struct output pages;
};

/* Gives a CPU the pages that have been written at `offset`, which follow any that it has. */
static void add_pages(struct unpacking *unpacking, uint32_t owner, uint64_t offset, uint64_t size)
{
    struct dat_extent *data = &unpacking->instance->cpus.items[owner].data;

    if (data->size == 0)
        data->offset = offset;
    data->size += size;
}

static void mark_damage(struct unpacking *unpacking, uint32_t owner)
{
    const uint32_t size = unpacking->instance->page_size;

    if (unpacking->marked_owner == owner)
        return;
    add_pages(unpacking, owner, output_offset(&unpacking->pages), size);
    output_repeat(&unpacking->pages, '\377', size);
    unpacking->marked_owner = owner;
}

static bool try_chunks(struct unpacking *unpacking, size_t first, size_t count)
{
    const struct dat_chunk *chunks = unpacking->batch.items;
    uint64_t offset = output_offset(&unpacking->pages);

    if (!unpack(unpacking->file, chunks + first, count, &unpacking->pages)) {
        scratch_seek(&unpacking->pages, offset);
        unpacking->failures++;
        return false;
    }
    for (size_t i = first; i < first + count; offset += chunks[i++].unpacked_size)
        add_pages(unpacking, unpacking->owners.items[i], offset, chunks[i].unpacked_size);
    unpacking->marked_owner = NONE;
    return true;
}

/* Takes half as many chunks after a failure, and twice as many after a success. */
static void flush_batch(struct unpacking *unpacking)
{
    const size_t total = unpacking->batch.count;

    for (size_t first = 0, count = total; first < total;) {
        count = (size_t)min_u64(count, total - first);
        if (try_chunks(unpacking, first, count)) {
            first += count;
            count *= 2;
        } else if (unpacking->failures > FAILURES_MAX) {
            for (; first < total; first++)
                mark_damage(unpacking, unpacking->owners.items[first]);
        } else if (count == 1) {
            mark_damage(unpacking, unpacking->owners.items[first++]);
        } else {
            count /= 2;
        }
    }
    unpacking->batch.count = unpacking->owners.count = 0;
    unpacking->batch_size = 0;
}

static void add_cpu(struct unpacking *unpacking, uint32_t owner)
{
    struct dat_cpu *cpu = &unpacking->instance->cpus.items[owner];
    struct dat_chunks chunks = dat_chunks_open(unpacking->file, cpu->data.offset);
    struct dat_chunk chunk;

    cpu->data = (struct dat_extent){0};
    while (dat_chunks_next(&chunks, &chunk)) {
        const uint64_t weight = max_u64(chunk.unpacked_size, unpacking->instance->page_size);

        unpacking->frame_bytes += CHUNK_HEADER_SIZE + chunk.frame.size;
        if (unpacking->frame_bytes > unpacking->file->in->size)
            dat_refuse_header(unpacking->file, "table of CPUs", chunk.frame.offset);
        if (unpacking->batch_size + weight > BATCH_SIZE)
            flush_batch(unpacking);
        array_push(&unpacking->batch, chunk);
        array_push(&unpacking->owners, owner);
        unpacking->batch_size += weight;
    }
    cpu->cut |= chunks.left > 0;
}

struct input *dat_unpack_instance(const struct dat_file *file, struct dat_instance *instance)
{
    struct unpacking unpacking = {
        .file = file, .instance = instance, .marked_owner = NONE, .pages = scratch_open()};

    for (uint32_t owner = 0; owner < instance->cpus.count; owner++)
        add_cpu(&unpacking, owner);
    flush_batch(&unpacking);
    array_free(&unpacking.batch);
    array_free(&unpacking.owners);
    return input_from_descriptor(scratch_rewind(&unpacking.pages), SCRATCH_NAME);
}
