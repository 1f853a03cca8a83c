/* The marks and numbers of trace-cmd's file format; see trace-cmd.dat.v6(5). */
#ifndef UBT_FTRACE_DAT_H
#define UBT_FTRACE_DAT_H

#define DAT_MAGIC "\x17\x08\x44tracing"

enum dat_option {
    DAT_OPTION_DONE = 0,
    DAT_OPTION_TSC2NSEC = 14,
};

#endif
