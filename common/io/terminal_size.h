/* The size of a terminal. */
#ifndef UBT_IO_TERMINAL_SIZE_H
#define UBT_IO_TERMINAL_SIZE_H

#include "common/base/basics.h"

struct terminal_size {
    size_t columns, lines;
};

/* 80 by 24 if the terminal does not say, as on a serial line. */
struct terminal_size terminal_size(int fd);

#endif
