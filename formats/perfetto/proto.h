/*
 * The field numbers of protos/perfetto/trace/ that more than one file needs. Those of ftrace events
 * are in kinds.c.
 */
#ifndef UBT_PERFETTO_PROTO_H
#define UBT_PERFETTO_PROTO_H

enum {
    TRACE_PACKET = 1
};

enum packet_field {
    PACKET_FTRACE_EVENTS = 1,
    PACKET_PROCESS_TREE = 2,
    PACKET_TRUSTED_UID = 3,
    PACKET_CLOCK_SNAPSHOT = 6,
    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE_ID = 10,
    PACKET_TRACK_EVENT = 11,
    PACKET_INTERNED_DATA = 12,
    PACKET_SEQUENCE_FLAGS = 13,
    PACKET_TRACE_CONFIG = 33,
    PACKET_FTRACE_STATS = 34,
    PACKET_TRACE_STATS = 35,
    PACKET_SYNCHRONIZATION_MARKER = 36,
    PACKET_STATE_CLEARED = 41,
    PACKET_PREVIOUS_DROPPED = 42,
    PACKET_SYSTEM_INFO = 45,
    PACKET_ZLIB = 50,
    PACKET_CLOCK_ID = 58,
    PACKET_DEFAULTS = 59,
    PACKET_TRACK_DESCRIPTOR = 60,
    PACKET_SERVICE_EVENT = 69,
    PACKET_EXTENSION_DESCRIPTOR = 72,
    PACKET_FIRST_ON_SEQUENCE = 87,
    PACKET_TRACE_UUID = 89,
    PACKET_MACHINE_ID = 98,
    PACKET_PROVENANCE = 124,
    PACKET_ZSTD = 133,
};

enum bundle_field {
    BUNDLE_CPU = 1,
    BUNDLE_EVENT = 2,
    BUNDLE_LOST_EVENTS = 3,
    BUNDLE_COMPACT = 4,
    BUNDLE_CLOCK = 5,
    BUNDLE_FTRACE_TIME = 6,
    BUNDLE_BOOT_TIME = 7,
    BUNDLE_ERROR = 8,
    BUNDLE_LAST_READ = 9,     /* v44 to v46: the CPU's last event before it, even one not kept */
    BUNDLE_PREVIOUS_END = 10, /* from v47: the last event of the CPU's previous bundle */
    BUNDLE_FIELDS,
};

/* CompactSched: but for the table of names, each is a packed column. */
enum compact_field {
    COMPACT_SWITCH_TIME = 1,
    COMPACT_SWITCH_PREV_STATE,
    COMPACT_SWITCH_NEXT_PID,
    COMPACT_SWITCH_NEXT_PRIO,
    COMPACT_NAME,
    COMPACT_SWITCH_NEXT_COMM,
    COMPACT_WAKING_TIME,
    COMPACT_WAKING_PID,
    COMPACT_WAKING_TARGET_CPU,
    COMPACT_WAKING_PRIO,
    COMPACT_WAKING_COMM,
    COMPACT_WAKING_FLAGS, /* common_flags; older traces lack it */
    COMPACT_FIELDS,
};

#endif
