/*
 * A map or a variable that counts values by their highest bit, printed as histograms. Slot N counts
 * those from 2^N to below 2^(N+1); the first also has 0, and the last of an array all above it.
 */
#ifndef UBT_TOOL_BPF_HISTOGRAMS_H
#define UBT_TOOL_BPF_HISTOGRAMS_H

#include "common/tool/table_options.h"
#include "tools/ubt-bpf/loader.h"

struct bpf_histograms;

/* `text` is NAME[,SETTING=VALUE]... Fails if that has no slots. */
struct bpf_histograms *bpf_histograms_prepare(const struct bpf_object *object, const char *text);
void bpf_histograms_print(struct bpf_histograms *histograms, const struct bpf_loader *loader,
                          const struct tool *tool, const struct table_options *options);
/* Accepts NULL. */
void bpf_histograms_free(struct bpf_histograms *histograms);

#endif
