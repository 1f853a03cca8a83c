/* Sets of CPUs by number, written as the kernel writes them: "0,2-3". */
#ifndef UBT_LINUX_CPUS_H
#define UBT_LINUX_CPUS_H

#include "common/base/array.h"

/* In rising order, each once. Release with array_free(&cpus.numbers). */
struct cpus {
    ARRAY(uint32_t) numbers;
};

/* Adds to the set. False if the text is no such list. */
bool cpus_parse(struct cpus *cpus, struct span text);
/* The list of those that are online, to free. Fails if the kernel does not say. */
char *cpus_online_text(void);
struct cpus cpus_online(void);
bool cpus_has(const struct cpus *cpus, uint32_t number);

#endif
