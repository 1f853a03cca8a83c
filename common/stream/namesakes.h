/*
 * Gives functions of one name in different modules labels of their own, such as "main [alpha]".
 * A name that only one module has keeps its label, and so does a program's function whose namesakes
 * are all in libraries or the kernel, as _start is. A zeroed struct is ready for use.
 */
#ifndef UBT_STREAM_NAMESAKES_H
#define UBT_STREAM_NAMESAKES_H

#include "common/base/names.h"
#include "common/base/patterns.h"
#include "common/io/output.h"
#include "common/stream/format.h"

/* Ends the label of a kernel function, if a profile asks for that. */
#define KERNEL_MARK "_[k]"

struct namesake {
    struct span name;  /* the label's text without its module; empty if it is in none */
    uint32_t module;   /* in `modules` */
    uint32_t first;    /* the label of the first function of that name */
    uint32_t programs; /* of that first one: how many programs have the name */
    bool is_in_program;
    bool is_shared; /* another module has a function of that name */
};

struct namesake_module {
    uint32_t id_plus_one; /* in `modules`; 0 until it is known */
    bool is_program;
};

struct namesakes {
    ARRAY(struct namesake) functions; /* by label; may be short */
    struct names modules;             /* as labels show them */
    struct names build_ids;
    ARRAY(uint32_t) by_build_id;                /* the module that first had it */
    ARRAY(struct namesake_module) part_modules; /* by the ids of the current part */
};

/* A name that is stable across runs: no directory, library version or pid of a JIT map. */
struct span module_short_name(const struct module *module);
/* The label for a function named `label` in a module. `id` is the module's in the current part. */
uint32_t namesakes_label(struct namesakes *namesakes, struct names *labels, uint32_t label,
                         const struct module *module, uint32_t id);
/*
 * While a trace is read, the first function of a name has the plain label. Afterwards, this is
 * called for each label in order, and gives it its final text.
 */
void namesakes_qualify(struct namesakes *namesakes, struct names *labels, uint32_t label);
/* Writes "name [module]", with a KERNEL_MARK of the name kept at the end. */
void namesakes_put(struct output *text, struct span name, struct span module);
/* Whether a label matches, with its module or without. */
bool namesakes_match(const struct namesakes *namesakes, const struct names *labels, uint32_t label,
                     struct patterns *patterns);
void namesakes_free(struct namesakes *namesakes);

static inline struct namesake namesakes_at(const struct namesakes *namesakes, uint32_t label)
{
    return label < namesakes->functions.count ? namesakes->functions.items[label]
                                              : (struct namesake){0};
}

#endif
