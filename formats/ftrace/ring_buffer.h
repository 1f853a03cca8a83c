/*
 * The kernel's trace ring buffer, whose pages are the data of a trace.dat.
 *
 * A page is a 64-bit time, a long that holds the number of bytes in use, and records. A record
 * starts with a 32-bit word: its type, and its step in time from the record before it.
 */
#ifndef UBT_FTRACE_RING_BUFFER_H
#define UBT_FTRACE_RING_BUFFER_H

enum {
    RING_TIME_SIZE = 8,
    RING_WORD_SIZE = 4,
    RING_TYPE_BITS = 5,
    RING_STEP_BITS = 27,
    /* A time-extend record has a second word, with the higher bits of its step. */
    RING_EXTENDED_STEP_BITS = RING_STEP_BITS + 32,
    RING_EXTEND_SIZE = 2 * RING_WORD_SIZE,
};

enum ring_type {
    RING_DATA_MAX = 28, /* from 1 to this, the type is the length of the event in words */
    RING_PADDING,
    RING_TIME_EXTEND,
    RING_TIME_STAMP,
};

#endif
