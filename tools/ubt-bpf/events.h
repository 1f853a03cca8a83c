/* Records and the entries of maps as events of a stream, with fields from the object's types. */
#ifndef UBT_TOOL_BPF_EVENTS_H
#define UBT_TOOL_BPF_EVENTS_H

#include "common/stream/writer.h"
#include "tools/ubt-bpf/loader.h"

struct bpf_event_options {
    ARRAY(const char *) types; /* "STRUCT" or "RING=STRUCT" */
    ARRAY(const char *) maps;  /* "NAME[,SETTING=VALUE]..." */
};

struct bpf_events;

/* Fails on a name that the object lacks. */
struct bpf_events *bpf_events_prepare(struct bpf_object *object,
                                      const struct bpf_event_options *options);
struct bpf_consumer bpf_events_start(struct bpf_events *events, struct writer *writer);
/* Writes the records that are still held, the entries of the maps, and the findings. */
void bpf_events_finish(struct bpf_events *events, const struct bpf_loader *loader);
void bpf_events_free(struct bpf_events *events);

#endif
