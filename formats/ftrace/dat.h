/* The marks and numbers of trace-cmd's file format; see trace-cmd.dat.v6(5) and .v7(5). */
#ifndef UBT_FTRACE_DAT_H
#define UBT_FTRACE_DAT_H

#include "formats/linux/tracepoint/metadata.h"

/* ubt-ftrace puts this symbol after the highest address in its table. */
#define DAT_LAST_SYMBOL "__end_of_symbols"

enum {
    DAT_CPU_COUNT_MAX = 8192 /* the most that Linux can be built for */
};

/* In version 7 a section has the id of the option that points to it. */
enum dat_option {
    DAT_OPTION_DONE = 0,
    DAT_OPTION_DATE = 1,
    DAT_OPTION_CPUSTAT = 2,
    DAT_OPTION_BUFFER = 3,
    DAT_OPTION_TRACECLOCK = 4,
    DAT_OPTION_UNAME = 5,
    DAT_OPTION_OFFSET = 7,
    DAT_OPTION_CPUCOUNT = 8,
    DAT_OPTION_TSC2NSEC = 14,
    DAT_OPTION_HEADER_INFO = 16,
    DAT_OPTION_FTRACE_EVENTS = 17,
    DAT_OPTION_EVENT_FORMATS = 18,
    DAT_OPTION_KALLSYMS = 19,
    DAT_OPTION_PRINTK = 20,
    DAT_OPTION_CMDLINES = 21,
    DAT_OPTION_BUFFER_TEXT = 22,
    DAT_OPTION_LAST_BOOT_INFO = 24,
};

#endif
