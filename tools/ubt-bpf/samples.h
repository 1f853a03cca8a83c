/* Gives the entry of a map its weight, its thread, and the stack that its stack ids stand for. */
#ifndef UBT_TOOL_BPF_SAMPLES_H
#define UBT_TOOL_BPF_SAMPLES_H

#include "common/stream/writer.h"
#include "tools/ubt-bpf/loader.h"
#include "tools/ubt-bpf/sample_fields.h"

struct bpf_samples;

/* Only between processes_stop() and processes_free(). */
struct bpf_samples *bpf_samples_new(struct writer *writer, const struct bpf_loader *loader);
/* `event` has the entry's values. False if its weight is not above 0, so that it is no sample. */
bool bpf_samples_complete(struct bpf_samples *samples, const struct bpf_entries *entries,
                          const struct sample_fields *fields, struct event *event);
/* Accepts NULL. */
void bpf_samples_free(struct bpf_samples *samples);

#endif
