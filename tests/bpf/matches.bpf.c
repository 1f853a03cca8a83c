/*
 * Whether types match in whole. Those without a flavour play the kernel's, and -DKERNEL_ONLY makes
 * the file for --btf. It asks whether they exist, and build_bpf_matching changes the question.
 */
#include "tests/bpf/helpers.h"

#ifdef KERNEL_ONLY
struct node {
    uint32_t number;
    uint8_t bytes[4];
    struct node *next;
    enum size {
        SMALL,
        LARGE
    } size;
    struct inner {
        int16_t a, b;
    } inner;
    int (*visit)(struct node *node, uint32_t depth);
} node;
#else
struct node___opaque;

enum size___fewer {
    LARGE___fewer
};
enum size___more {
    SMALL___more,
    HUGE___more
};

struct inner___part {
    int16_t b;
};
struct inner___other {
    int16_t c;
};
union inner___either {
    int16_t a;
};

/* Each flavour of node, and its members. */
#define FLAVOURS(EACH)                                                  \
    EACH(reordered, uint8_t bytes[4]; uint32_t number)                  \
    EACH(opaque_pointer, struct node___opaque *next)                    \
    EACH(fewer_enumerators, enum size___fewer size)                     \
    EACH(nested_part, struct inner___part inner)                        \
    EACH(same_function, int (*visit)(struct node___opaque *, uint32_t)) \
    EACH(extra_member, uint32_t number; uint32_t extra)                 \
    EACH(wider, uint64_t number)                                        \
    EACH(with_sign, int32_t number)                                     \
    EACH(longer_array, uint8_t bytes[5])                                \
    EACH(other_pointer, struct inner___part *next)                      \
    EACH(more_enumerators, enum size___more size)                       \
    EACH(nested_other, struct inner___other inner)                      \
    EACH(nested_union, union inner___either inner)                      \
    EACH(other_function, int (*visit)(struct node___opaque *))

/* NOLINTBEGIN(bugprone-macro-parentheses, performance-no-int-to-ptr) */
#define DECLARE(name, members) \
    struct node___##name {     \
        members;               \
    };
#define MEMBER(name, members) uint32_t name;
#define ASK(name, members) \
    matches.name = __builtin_preserve_type_info(*(struct node___##name *)0, 0);

FLAVOURS(DECLARE)

struct {
    FLAVOURS(MEMBER)
} matches;

SECTION("uprobe//bin/bpf-target:probed") int ask(void)
{
    FLAVOURS(ASK)
    return 0;
}
/* NOLINTEND(bugprone-macro-parentheses, performance-no-int-to-ptr) */
#endif
