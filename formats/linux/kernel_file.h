/* Reads the small text files of /proc and /sys, whose reported sizes are unreliable. */
#ifndef UBT_LINUX_KERNEL_FILE_H
#define UBT_LINUX_KERNEL_FILE_H

#include "common/io/output.h"

/* Puts the file in `text`, an output in memory. False, with errno set, if it cannot be read. */
bool kernel_file_read(struct output *text, const char *format, ...) PRINTF_LIKE(2, 3);
/* Its first line, to free; NULL, with errno set, if it cannot be read. */
char *kernel_file_line(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
