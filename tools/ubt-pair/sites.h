/* Names the calls that events start, and defines a site for each name. Set `rewriter`. */
#ifndef UBT_PAIR_SITES_H
#define UBT_PAIR_SITES_H

#include "common/stream/rewrite.h"
#include "formats/linux/syscalls.h"
#include "tools/ubt-pair/rules.h"

struct pair_sites {
    struct rewriter *rewriter;
    struct names names;
    struct id_table by_name, by_frame;
    struct map by_address; /* in the kernel */
    struct syscall_names syscalls;
    struct output text;
};

uint32_t site_of_name(struct pair_sites *sites, struct span name);
/* For a name that is always that of a main call. */
uint32_t site_of_main_call(struct pair_sites *sites, struct span name);
/* `module` is the one that the event's thread has just loaded, or empty. */
uint32_t site_of_edge(struct pair_sites *sites, const struct event *event,
                      const struct pair_edge *edge, struct span module);
/* Leaves a table that can serve the next part. */
void pair_sites_free(struct pair_sites *sites);

#endif
