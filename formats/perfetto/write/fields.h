/* The numbers that protos/perfetto/trace/ has for tracks, their events, and samples. */
#ifndef UBT_PERFETTO_WRITE_FIELDS_H
#define UBT_PERFETTO_WRITE_FIELDS_H

enum track_event_type {
    SLICE_BEGIN = 1,
    SLICE_END,
    TRACK_INSTANT,
    TRACK_COUNTER,
};

enum {
    /* TracePacketDefaults, PerfSampleDefaults and Timebase */
    DEFAULTS_TRACK_EVENT = 11,
    DEFAULTS_PERF_SAMPLE = 12,
    DEFAULTS_TIMEBASE = 1,
    TIMEBASE_NAME = 10,

    /* TrackDescriptor */
    DESCRIPTOR_UUID = 1,
    DESCRIPTOR_NAME = 2,
    DESCRIPTOR_PROCESS = 3,
    DESCRIPTOR_THREAD = 4,
    DESCRIPTOR_PARENT = 5,
    DESCRIPTOR_COUNTER = 8,

    /* The descriptors of a process, a thread and a counter */
    DESCRIPTOR_PID = 1,
    DESCRIPTOR_TID = 2,
    DESCRIPTOR_THREAD_NAME = 5,
    DESCRIPTOR_PROCESS_NAME = 6,
    DESCRIPTOR_UNIT_NAME = 6,

    /* TrackEvent */
    TRACK_EVENT_CATEGORY_ID = 3,
    TRACK_EVENT_ARGUMENT = 4,
    TRACK_EVENT_TYPE = 9,
    TRACK_EVENT_NAME_ID = 10,
    TRACK_EVENT_TRACK = 11,
    TRACK_EVENT_VALUE = 30,
    TRACK_EVENT_REAL_VALUE = 44,
    TRACK_EVENT_STACK_ID = 56,

    /* DebugAnnotation */
    ARGUMENT_NAME_ID = 1,
    ARGUMENT_UNSIGNED = 3,
    ARGUMENT_SIGNED = 4,
    ARGUMENT_REAL = 5,
    ARGUMENT_TEXT = 6,
    ARGUMENT_POINTER = 7,

    /* PerfSample */
    PERF_SAMPLE_FIELD_CPU = 1,
    PERF_SAMPLE_FIELD_PID = 2,
    PERF_SAMPLE_FIELD_TID = 3,
    PERF_SAMPLE_FIELD_STACK_ID = 4,
    PERF_SAMPLE_FIELD_COUNT = 6,
};

#endif
