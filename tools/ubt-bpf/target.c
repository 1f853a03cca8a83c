#include "tools/ubt-bpf/target.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "common/io/lines.h"
#include "formats/binary/bpf/assign.h"
#include "formats/binary/bpf/compare.h"
#include "formats/linux/kernel_version.h"

static const char BTF_DIRECTORY[] = "/sys/kernel/btf";
static const char RUNNING_BTF[] = "/sys/kernel/btf/vmlinux";
static const char SYMBOLS[] = "/proc/kallsyms";
static const char PLAIN_SYSTEM_CALL[] = "sys_";

enum {
    FIRST_WITH_COOKIES = LINUX_VERSION(5, 15)
};

const struct btf *bpf_target_btf(struct bpf_target *target)
{
    if (!target->running.in && access(RUNNING_BTF, R_OK) == 0) {
        btf_file_open(&target->running, input_open(RUNNING_BTF));
        target->modules =
            (struct btf_modules){.directory = BTF_DIRECTORY, .base = &target->running.btf};
    }
    return target->running.in ? &target->running.btf : NULL;
}

const struct btf_modules *bpf_target_modules(struct bpf_target *target)
{
    bpf_target_btf(target);
    btf_modules_read(&target->modules);
    return &target->modules;
}

struct core *bpf_target_core(void *context)
{
    struct bpf_target *target = context;

    if (target->btf_path && !target->given.in)
        btf_file_open(&target->given, input_open(target->btf_path));
    target->core.local = &target->object->btf;
    target->core.kernel = target->btf_path ? &target->given.btf : bpf_target_btf(target);
    target->core.modules = target->btf_path ? NULL : &target->modules;
    if (!target->core.kernel)
        fail(
            "%s has CO-RE relocations, and there is no %s; give the kernel's types with --btf FILE",
            target->object->name, RUNNING_BTF);
    return &target->core;
}

/* Stops at the first, or with `must_be_one` at a second address. Returns how many it has seen. */
static unsigned find_symbol(struct span name, bool must_be_one, uint64_t *address)
{
    if (access(SYMBOLS, R_OK) != 0)
        return 0;

    struct input *in = input_open(SYMBOLS);
    struct lines lines = lines_open(in);
    unsigned count = 0;

    for (struct span line; count < 1U + must_be_one && lines_next(&lines, &line);) {
        const struct span digits = span_take_word(&line);
        uint64_t found;

        span_take_word(&line); /* the type */
        if (span_equal(span_take_word(&line), name) && span_to_hex(digits, &found) &&
            (count == 0 || found != *address)) {
            *address = found;
            count++;
        }
    }
    lines_close(&lines);
    input_close(in);
    return count;
}

bool bpf_target_has_symbol(const char *name)
{
    uint64_t address;

    return find_symbol(span_of(name), false, &address) > 0;
}

static bool has_function(struct bpf_target *target, const char *name)
{
    const struct btf *btf = bpf_target_btf(target);

    return btf ? btf_find(btf, 1U << BTF_FUNCTION, span_of(name), 0) != 0
               : bpf_target_has_symbol(name);
}

const char *bpf_target_system_call_prefix(struct bpf_target *target)
{
    /* By the start of the machine's name. A wrapper takes the registers as its one argument. */
    static const char *const WRAPPERS[][2] = {
        {"x86_64", "__x64_sys_"},  {"aarch64", "__arm64_sys_"}, {"armv8", "__arm64_sys_"},
        {"riscv", "__riscv_sys_"}, {"s390", "__s390x_sys_"},    {"i", "__ia32_sys_"},
    };
    struct utsname system = {0};

    if (target->system_call_prefix)
        return target->system_call_prefix;
    uname(&system);
    target->system_call_prefix = PLAIN_SYSTEM_CALL;
    for (size_t i = 0; i < COUNT_OF(WRAPPERS); i++) {
        char *name = format_string("%sbpf", WRAPPERS[i][1]);

        if (span_starts_with(span_of(system.machine), WRAPPERS[i][0]) && has_function(target, name))
            target->system_call_prefix = WRAPPERS[i][1];
        free(name);
    }
    return target->system_call_prefix;
}

static void resolve_config(struct bpf_target *target, const struct bpf_extern *external)
{
    uint32_t value;

    if (span_is(external->name, "LINUX_KERNEL_VERSION"))
        value = kernel_version_running();
    else if (span_is(external->name, "LINUX_HAS_BPF_COOKIE"))
        value = kernel_version_running() >= FIRST_WITH_COOKIES;
    else if (span_is(external->name, "LINUX_HAS_SYSCALL_WRAPPER"))
        value = bpf_target_system_call_prefix(target) != PLAIN_SYSTEM_CALL;
    else
        return;

    char *assignment = format_string("%.*s=%" PRIu32, SPAN_ARGS(external->name), value);
    const char *problem = bpf_assign(target->object, span_of(assignment));

    if (problem)
        fail("%s: %s: %s", target->object->name, assignment, problem);
    free(assignment);
}

static void resolve_typed(struct bpf_target *target, struct bpf_extern *external)
{
    const struct btf *kernel = bpf_target_btf(target);
    const bool is_function = external->kind == BPF_EXTERN_FUNCTION;
    const uint32_t kinds = 1U << (is_function ? BTF_FUNCTION : BTF_VARIABLE);
    const uint32_t id =
        kernel ? btf_find(kernel, kinds, btf_without_flavour(external->name), 0) : 0;

    if (id != 0 && btf_compatible(&target->object->btf, external->type, kernel,
                                  btf_type(kernel, id)->size_or_type, BTF_LIKE_SHAPE)) {
        external->state = BPF_EXTERN_BTF_ID;
        external->value = id;
    }
}

static void resolve_address(const char *file, struct bpf_extern *external, bool is_needed)
{
    const unsigned count = find_symbol(external->name, true, &external->value);

    if (count > 1)
        fail("%s: the kernel has several symbols named %.*s; use another", file,
             SPAN_ARGS(external->name));
    if (count > 0 && external->value == 0 && is_needed)
        fail("%s: %s hides the address of %.*s; run as root, or with CAP_SYSLOG", file, SYMBOLS,
             SPAN_ARGS(external->name));
    if (count > 0)
        external->state = BPF_EXTERN_NUMBER;
}

void bpf_target_resolve_externs(struct bpf_target *target, bool needs_addresses)
{
    struct bpf_object *object = target->object;

    for (size_t i = 0; i < object->externs.count; i++) {
        struct bpf_extern *external = &object->externs.items[i];

        if (external->state != BPF_EXTERN_MISSING)
            continue;
        if (external->kind == BPF_EXTERN_CONFIG)
            resolve_config(target, external);
        else if (btf_plain_type(&object->btf, external->type)->kind != BTF_VOID)
            resolve_typed(target, external);
        else
            resolve_address(object->name, external, needs_addresses);
    }
}

void bpf_target_free(struct bpf_target *target)
{
    btf_file_close(&target->given);
    btf_modules_free(&target->modules);
    btf_file_close(&target->running);
    core_free(&target->core);
    *target = (struct bpf_target){0};
}
