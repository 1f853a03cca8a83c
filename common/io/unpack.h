/* Compressed input, through the gzip, xz and zstd programs. */
#ifndef UBT_IO_UNPACK_H
#define UBT_IO_UNPACK_H

#include "common/io/input.h"

/* If the input, of which nothing has been consumed, is compressed, makes it give its contents. */
void input_unpack(struct input *in);

/*
 * Starts `program` (gzip, xz or zstd) unpacking `input_fd` into `output_fd`. If it is missing,
 * fails with a message that names the file `name`.
 */
pid_t unpacker_start(const char *program, const char *name, int input_fd, int output_fd);

#endif
