/* Where two uprobes are hit, and two enumerators of the kernel that have their top bit set. */
#include "tests/bpf/helpers.h"

enum {
    INSTRUCTION_POINTER = 16 /* among the registers of x86-64 */
};
enum tis_int_flags {
    TPM_GLOBAL_INT_ENABLE
};
enum perf_event_state {
    PERF_EVENT_STATE_ERROR
};

struct {
    uint64_t start, later;
    int64_t top_bit, negative;
} places;

SECTION("uprobe/bpf-target:probed") int start(const uint64_t *registers)
{
    places.start = registers[INSTRUCTION_POINTER];
    /* NOLINTBEGIN(performance-no-int-to-ptr) */
    places.top_bit =
        (int64_t)__builtin_preserve_enum_value(*(enum tis_int_flags *)TPM_GLOBAL_INT_ENABLE, 1);
    places.negative =
        (int64_t)__builtin_preserve_enum_value(*(enum perf_event_state *)PERF_EVENT_STATE_ERROR, 1);
    /* NOLINTEND(performance-no-int-to-ptr) */
    return 0;
}

SECTION("uprobe") int later(const uint64_t *registers)
{
    places.later = registers[INSTRUCTION_POINTER];
    return 0;
}
