/*
 * C++ and Rust names as people write them, from one c++filt that starts when the first is met.
 * Ask for any number, wait, and then get them. A zeroed struct is ready for use.
 */
#ifndef UBT_SYMBOLIZE_DEMANGLE_H
#define UBT_SYMBOLIZE_DEMANGLE_H

#include <sys/types.h>

#include "common/base/names.h"
#include "common/io/output.h"

struct demangler {
    struct names mangled;
    ARRAY(struct span) plain; /* by id, as far as they are answered */
    struct pool texts;
    struct output requests; /* not yet sent */
    struct output answer;   /* the start of the next */
    pid_t child;
    int to_child[2];
    int from_child;
    bool lacks_options;  /* it is not GNU's, so its names are shortened here */
    const char *failure; /* why c++filt can no longer be used, or NULL */
};

/* NONE if the name is not mangled. */
uint32_t demangler_ask(struct demangler *demangler, struct span name);
void demangler_wait(struct demangler *demangler);
/* Empty if c++filt failed. */
struct span demangler_answer(const struct demangler *demangler, uint32_t id);
void demangler_free(struct demangler *demangler);

#endif
