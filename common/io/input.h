/*
 * The buffered reader. A parser asks for a number of bytes with input_fill(), looks at them in
 * place, and moves on with input_skip(); how the bytes arrive makes no difference to it.
 * A failed read calls fail().
 */
#ifndef UBT_IO_INPUT_H
#define UBT_IO_INPUT_H

#include <sys/types.h>

#include "common/base/span.h"

enum {
    /* This many bytes past those available may be read, so a hot loop can check bounds late. */
    INPUT_SLACK = 64
};

/* A pipe with more padding than this is treated as endless. */
#define INPUT_PADDING_MAX (UINT64_C(1) << 30)

struct input_copy;
struct output;

struct input {
    const char *name; /* for messages; the opener's, which must outlive the input */
    uint8_t *buffer;
    size_t start; /* of the bytes available */
    size_t end;
    size_t capacity;
    uint64_t buffer_offset; /* of buffer[0] in the input */
    int fd;                 /* -1 if everything is in the buffer */
    bool ended;
    uint64_t next_flush; /* of `flush_when_idle`, at the earliest; in milliseconds */

    bool is_borrowed; /* the buffer is another input's */
    bool is_mapped;   /* the buffer is the whole file, and `end` moves on in steps */
    bool seekable;
    uint64_t size;           /* if seekable */
    uint64_t origin;         /* added to an offset, modulo 2^64, gives the position in `fd` */
    struct input_copy *copy; /* from input_begin_copy() to input_end_copy() */

    const char *unpacker; /* the program that `fd` comes from, or NULL */
    pid_t unpacker_pid;
    pid_t feeder_pid;
    pid_t backlog_pid;
    bool unpacker_failed;
    uint32_t long_window; /* in MiB, if the unpacker needs unusually much memory; else 0 */

    /* For the opener to set. */
    bool tolerates_unpacker; /* if it fails, set `unpacker_failed` instead of calling fail() */
    bool shows_progress;
    struct output *flush_when_idle; /* so that a live source's data does not wait in a filter */
    /* Called before each read of a pipe, for a tool that has other things to wait for as well. */
    void (*wait)(void *context, int fd);
    void *wait_context;
};

/* Opens a file, or standard input for "-". Refuses a terminal and a directory. */
struct input *input_open(const char *path);
/* Takes over `fd`. */
struct input *input_from_descriptor(int fd, const char *name);
/* Copies `bytes`. */
struct input *input_from_memory(struct span bytes, const char *name);
/* Accepts NULL. */
void input_close(struct input *in);

/*
 * If the input is a large file, reads the rest of it in place. Returns the whole file, whose bytes
 * stay where they are until input_close(); or an empty span, and the input is as it was.
 */
struct span input_map(struct input *in);

size_t input_refill(struct input *in, size_t wanted);

/*
 * Returns how many bytes are available: at least `wanted`, unless the input ends first. The buffer
 * grows only as bytes really arrive, so `wanted` may come from the file. It may move.
 */
static inline size_t input_fill(struct input *in, size_t wanted)
{
    return in->end - in->start >= wanted ? in->end - in->start : input_refill(in, wanted);
}

static inline uint8_t *input_data(const struct input *in)
{
    return in->buffer + in->start;
}

/* The next `wanted` bytes, or as many as there are, without moving on. */
static inline struct span input_peek(struct input *in, size_t wanted)
{
    const size_t available = input_fill(in, wanted);

    return span_of_bytes(input_data(in), available < wanted ? available : wanted);
}

/*
 * The next `size` bytes as an input of their own, to look at without moving on or changing them.
 * The caller closes it before it uses `in` again.
 */
struct input *input_look_ahead(struct input *in, size_t size);

/* Moves past bytes that are available. */
static inline void input_skip(struct input *in, size_t count)
{
    in->start += count;
}

static inline uint64_t input_offset(const struct input *in)
{
    return in->buffer_offset + in->start;
}

/* Moves past any number of bytes. Returns how many there were. */
uint64_t input_discard(struct input *in, uint64_t count);

/* Moves to the end, or past INPUT_PADDING_MAX bytes of a pipe if that is sooner. */
void input_discard_padding(struct input *in);

/* If the input is a pipe, copies the rest of it to a scratch file. Offsets stay as they were. */
void input_make_seekable(struct input *in);
/*
 * input_make_seekable() in two steps, for a pipe only, so that a parser can refuse the data or find
 * its end while it is copied. The input becomes what was read between the two calls, and the rest
 * of the pipe is treated as padding.
 */
void input_begin_copy(struct input *in);
void input_end_copy(struct input *in);
/* These need a seekable input. An offset past the end reads as the end. */
void input_seek(struct input *in, uint64_t offset);
size_t input_read_at(const struct input *in, uint64_t offset, void *buffer, size_t size);

/* Reports that the unpacker failed, as "FILE: UNPACKER `problem`" with the likely cause. */
_Noreturn void input_refuse_packed(const struct input *in, const char *problem);

/* Continues reading from `fd`, which it takes over, as if that were the start of the input. */
void input_restart(struct input *in, int fd);

#endif
