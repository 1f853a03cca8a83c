/* Compressed input, through the gzip, xz and zstd programs. */
#ifndef UBT_IO_UNPACK_H
#define UBT_IO_UNPACK_H

#include "common/io/input.h"

/* If the input, of which nothing has been consumed, is compressed, makes it give its contents. */
void input_unpack(struct input *in);

/* A running gzip, xz or zstd. */
struct unpacker {
    pid_t pid; /* -1, with errno set, if it cannot be run */
    int fd;    /* for reading its output */
};

/* Starts `program` on `source`, a descriptor that it takes over. */
struct unpacker unpacker_try(const char *program, int source);
/* The same, but if the program is missing it fails with a message that names the file `name`. */
struct unpacker unpacker_start(const char *program, const char *name, int source);
/* Appends the next piece of its output, and returns the size of that: 0 at the end. */
size_t unpacker_read(struct unpacker unpacker, struct output *out);
/* Closes its output and waits for it. Returns whether it unpacked everything. */
bool unpacker_finish(struct unpacker unpacker);

#endif
