#include "tools/ubt-bpf/request.h"

#include <errno.h>

static const char NO_FUNCTION[] = "this kernel has no such function; use --attach or --skip";
static const char NO_TRACEPOINT[] = "this kernel has no such tracepoint; use --attach or --skip";

static bool is_on_function(const struct hook *hook)
{
    return hook->prefix->kind == HOOK_ENTRY || hook->prefix->kind == HOOK_EXIT;
}

/* The id of the function or the tracepoint, or 0. */
static uint32_t find_hook(const struct hook *hook, const struct btf *btf, const char *module)
{
    if (hook->module && strcmp(hook->module, module) != 0)
        return 0;

    char *name = format_string("%s%s", is_on_function(hook) ? "" : "btf_trace_", hook->probe.name);
    const uint32_t id =
        btf_find(btf, 1U << (is_on_function(hook) ? BTF_FUNCTION : BTF_TYPEDEF), span_of(name), 0);

    free(name);
    return id;
}

static const struct btf_module *find_module(const struct bpf_plan *plan,
                                            const struct bpf_placement *placement)
{
    const struct btf_modules *modules = bpf_target_modules(plan->target);
    const struct hook *hook = &placement->hook;
    const struct btf_module *found = NULL;

    for (size_t i = 0; i < modules->list.count; i++) {
        const struct btf_module *module = &modules->list.items[i];

        if (find_hook(hook, &module->btf, module->name) == 0)
            continue;
        if (found)
            bpf_plan_refuse(plan, placement,
                            format_string("the modules %s and %s both have it; "
                                          "choose with --attach %.*s=%s/%s:%s",
                                          found->name, module->name,
                                          SPAN_ARGS(bpf_program_name(plan, placement)),
                                          hook->prefix->word, found->name, hook->probe.name));
        found = module;
    }
    if (!found)
        bpf_plan_refuse(plan, placement, is_on_function(hook) ? NO_FUNCTION : NO_TRACEPOINT);
    return found;
}

static void set_attach_id(const struct bpf_plan *plan, const struct bpf_placement *placement,
                          struct bpf_program_request *request)
{
    const struct btf *btf = bpf_target_btf(plan->target);

    if (!btf)
        bpf_plan_refuse(plan, placement, "this takes a kernel with CONFIG_DEBUG_INFO_BTF");
    request->attach_id = find_hook(&placement->hook, btf, BTF_KERNEL_NAME);
    if (request->attach_id != 0)
        return;

    const struct btf_module *module = find_module(plan, placement);

    request->attach_id = find_hook(&placement->hook, &module->btf, module->name);
    request->attach_btf_fd = bpf_kernel_open_module_btf(module->name);
    if (request->attach_btf_fd < 0)
        bpf_plan_refuse(
            plan, placement,
            format_string("cannot open the BTF of the module %s: %s%s", module->name,
                          strerror(errno),
                          errno == EPERM ? "; run as root, or with CAP_SYS_ADMIN" : ""));
}

/* A raw tracepoint cannot be opened without attaching to it. A module may have one and no BTF. */
static void check_raw_tracepoint(const struct bpf_plan *plan, const struct bpf_placement *placement)
{
    const struct btf *btf = bpf_target_btf(plan->target);

    if (!btf || find_hook(&placement->hook, btf, BTF_KERNEL_NAME) != 0)
        return;

    char *symbol = format_string("__traceiter_%s", placement->hook.probe.name);

    if (!bpf_target_has_symbol(symbol))
        bpf_plan_refuse(plan, placement, NO_TRACEPOINT);
    free(symbol);
}

struct bpf_program_request bpf_describe_program(const struct bpf_plan *plan,
                                                const struct bpf_placement *placement)
{
    const struct hook *hook = &placement->hook;
    const enum hook_kind kind = hook->prefix->kind;
    struct bpf_program_request request = {
        .type = hook->probe.kind == PROBE_TRACEPOINT ? BPF_PROGRAM_TRACEPOINT : BPF_PROGRAM_PROBE,
        .attach_btf_fd = -1,
        .is_sleepable = hook->prefix->is_sleepable,
        .name = bpf_program_name(plan, placement),
        .code = &placement->code,
    };

    if (kind == HOOK_SAMPLE) {
        request.type = BPF_PROGRAM_SAMPLE;
    } else if (kind == HOOK_RAW_TRACEPOINT) {
        request.type = BPF_PROGRAM_RAW_TRACEPOINT;
        check_raw_tracepoint(plan, placement);
    } else if (hook_is_typed(kind)) {
        request.type = BPF_PROGRAM_TRACING;
        request.attach_type = kind == HOOK_ENTRY  ? BPF_ATTACH_ENTRY
                              : kind == HOOK_EXIT ? BPF_ATTACH_EXIT
                                                  : BPF_ATTACH_TYPED_TRACEPOINT;
        set_attach_id(plan, placement, &request);
    }
    return request;
}
