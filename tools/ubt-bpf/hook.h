/* What a program is attached to, as a section's name or --attach says it. Problems are as in
 * probe.h. */
#ifndef UBT_TOOL_BPF_HOOK_H
#define UBT_TOOL_BPF_HOOK_H

#include "formats/linux/perf_call.h"
#include "formats/linux/probe.h"

enum hook_kind {
    HOOK_PROBE, /* a kprobe, a uprobe or a tracepoint */
    HOOK_SYSTEM_CALL,
    HOOK_RAW_TRACEPOINT,
    HOOK_TYPED_TRACEPOINT,
    HOOK_ENTRY,
    HOOK_EXIT,
    HOOK_SAMPLE,
    HOOK_NONE, /* a program that user space runs */
};

/* What comes before the first slash. */
struct hook_prefix {
    const char *word;
    enum hook_kind kind;
    const char *probe_word; /* as probe_parse() knows it, or NULL */
    const char *target;     /* what follows, for a message */
    bool is_sleepable;
};

struct hook {
    const struct hook_prefix *prefix;
    char *text;
    char *module;           /* in which to look for an fentry, fexit or tp_btf; or NULL */
    struct probe probe;     /* of every kind but a sample, which gives the others their `name` */
    struct perf_attr event; /* to sample */
};

extern const char HOOK_DEFAULT_SAMPLE[];

/* Whether it is attached to by its id in the kernel's BTF. */
static inline bool hook_is_typed(enum hook_kind kind)
{
    return kind == HOOK_TYPED_TRACEPOINT || kind == HOOK_ENTRY || kind == HOOK_EXIT;
}

/* Takes the prefix and its slash off the text. */
char *hook_take_prefix(struct span *text, const struct hook_prefix **prefix);
/* Also finds a uprobe's function in its file. The caller calls hook_free() whatever the result. */
char *hook_parse(const struct hook_prefix *prefix, struct span target, struct hook *hook);
void hook_free(struct hook *hook);

#endif
