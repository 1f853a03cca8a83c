/* Links a program and all the functions that it calls into one block of code for the kernel. */
#ifndef UBT_BINARY_BPF_LINK_H
#define UBT_BINARY_BPF_LINK_H

#include "common/io/output.h"
#include "formats/binary/bpf/object.h"

enum {
    /* An invalid helper number. The verifier refuses a call to it, except in a dead branch. */
    BPF_NO_HELPER = 0xbad2310
};

/* An instruction that needs something the kernel lacks, replaced by a call to BPF_NO_HELPER. */
struct bpf_unresolved {
    size_t at;
    char *what;
};

/* In the kernel's layout. */
struct bpf_function_start {
    uint32_t instruction, type;
};

struct bpf_code {
    struct output instructions;
    ARRAY(struct bpf_function_start) starts;
    ARRAY(struct bpf_line) lines;
    ARRAY(struct bpf_reference) references; /* to maps, variables and externs */
    ARRAY(struct bpf_unresolved) unresolved;
    bool has_types;     /* for every function */
    bool calls_globals; /* which, given their types, the verifier checks on their own */
    bool has_constants; /* from the kernel or the user, which may make a branch dead */
};

/* Gives the kernel's types, when they are first needed. */
typedef struct core *bpf_core_source(void *context);

/* `program` is a function's index. */
struct bpf_code bpf_link(const struct bpf_object *object, uint32_t program,
                         bpf_core_source *get_core, void *context);
/* `map_fds` has a descriptor for each map of the object. */
void bpf_code_set_maps(struct bpf_code *code, const struct bpf_object *object, const int *map_fds);
void bpf_code_free(struct bpf_code *code);

#endif
