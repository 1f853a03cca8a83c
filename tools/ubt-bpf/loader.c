/* The BTF and the programs. */
#include "tools/ubt-bpf/loader.h"

#include <errno.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "formats/binary/bpf/btf_write.h"
#include "tools/ubt-bpf/request.h"

enum {
    /* The most that every kernel takes. */
    LOG_SIZE = (1 << 24) - 1
};

void bpf_refuse_if_unavailable(int error)
{
    if (error == ENOSYS)
        fail("this system has no BPF; it takes Linux 5.8 or later, with CONFIG_BPF_SYSCALL");
    if (error == EPERM || error == EACCES)
        fail("no permission to use BPF; run as root, or with CAP_BPF and CAP_PERFMON "
             "(before Linux 5.11, ulimit -l must also cover the maps)");
}

/* Without it, only what depends on it fails: timers, locks, callbacks and local storage. */
static int load_btf(const struct bpf_object *object)
{
    int fd = -1;

    for (int is_old = 0; is_old < 2 && fd < 0 && object->btf.types.count > 0; is_old++) {
        struct output btf = bpf_btf_for_kernel(object, is_old);

        fd = bpf_kernel_load_btf(output_contents(&btf), NULL, 0);
        if (fd < 0 && is_old) {
            bpf_refuse_if_unavailable(errno);

            char *log = allocate(LOG_SIZE + 1, 1);

            bpf_kernel_load_btf(output_contents(&btf), log, LOG_SIZE);

            struct span line = {0};

            for (struct span rest = span_of(log); rest.length > 0;)
                line = span_take_until(&rest, '\n');
            diag_warn("%s: the kernel refuses the object's BTF (%.*s); loading without it",
                      object->name, SPAN_ARGS(span_trim(line)));
            free(log);
        }
        output_free(&btf);
    }
    return fd;
}

static void print_log(struct span log)
{
    struct output out = output_to_descriptor(STDERR_FILENO, "standard error");

    while (log.length > 0) {
        output_escaped(&out, span_take_until(&log, '\n'), ESCAPE_TERMINAL);
        output_char(&out, '\n');
    }
    output_flush(&out);
    output_free(&out);
}

/* Gives each unresolved instruction a number that identifies it in the verifier's log. */
static void number_unresolved(struct bpf_code *code)
{
    for (uint32_t i = 0; i < code->unresolved.count; i++)
        bpf_set_operand(code->instructions.buffer + code->unresolved.items[i].at,
                        BPF_NO_HELPER + 1 + i, host_is_big_endian());
}

/* The unresolved instruction that the verifier stopped at, or NULL if it stopped elsewhere. */
static const char *find_unresolved(const struct bpf_code *code, const char *log)
{
    static const char MARK[] = "invalid func unknown#";
    const char *mark = strstr(log, MARK);
    const unsigned long index =
        mark ? strtoul(mark + strlen(MARK), NULL, 10) - BPF_NO_HELPER - 1 : NONE;

    return index < code->unresolved.count ? code->unresolved.items[index].what : NULL;
}

/* Logging is slow, and a full log is itself a failure, so the log is requested only on a retry. */
static _Noreturn void refuse_program(const struct bpf_plan *plan, struct bpf_placement *placement,
                                     struct bpf_program_request request, int error)
{
    const char *file = plan->object->name;

    request.log = allocate(LOG_SIZE + 1, 1);
    request.log_size = LOG_SIZE;
    number_unresolved(&placement->code);
    bpf_kernel_load_program(&request);
    if (request.log[0] == '\0') {
        bpf_refuse_if_unavailable(error);
        fail("%s: the kernel refuses program %.*s: %s; it needs CONFIG_BPF_EVENTS", file,
             SPAN_ARGS(request.name), strerror(error));
    }

    const char *unresolved = find_unresolved(&placement->code, request.log);

    if (unresolved)
        bpf_plan_refuse(plan, placement, format_string("it uses %s", unresolved));
    print_log(span_of(request.log));
    fail("%s: the verifier rejects program %.*s; its log is above%s", file, SPAN_ARGS(request.name),
         request.licence[0] ? "" : ", and the object has no section named license");
}

static int load_program(const struct bpf_loader *loader, struct bpf_placement *placement)
{
    const struct bpf_object *object = loader->plan->object;
    struct bpf_program_request request = bpf_describe_program(loader->plan, placement);
    char *licence = copy_span(object->licence);

    request.licence = licence;
    request.btf_fd = placement->code.has_types ? loader->btf_fd : -1;
    bpf_code_set_maps(&placement->code, object, loader->maps.items);

    int fd = bpf_kernel_load_program(&request);
    const int error = errno;

    /*
     * Without types, the verifier checks a global function in the context of its calls, which may
     * pass.
     */
    if (fd < 0 && request.btf_fd >= 0 && placement->code.calls_globals) {
        struct bpf_program_request untyped = request;

        untyped.btf_fd = -1;
        fd = bpf_kernel_load_program(&untyped);
    }
    if (fd < 0)
        refuse_program(loader->plan, placement, request, error);
    if (request.attach_btf_fd >= 0)
        close(request.attach_btf_fd);
    free(licence);
    return fd;
}

struct bpf_loader bpf_load(struct bpf_plan *plan)
{
    const struct bpf_object *object = plan->object;
    struct bpf_loader loader = {.plan = plan};

    if (object->elf.big_endian != host_is_big_endian())
        fail("%s: the object's byte order is not this machine's; build it with -target %s",
             object->name, host_is_big_endian() ? "bpfeb" : "bpfel");
    bpf_kernel_allow_locked_memory();
    loader.btf_fd = load_btf(object);
    bpf_create_maps(&loader);
    for (size_t i = 0; i < plan->placements.count; i++)
        array_push(&loader.programs, load_program(&loader, &plan->placements.items[i]));
    return loader;
}

void bpf_unload(struct bpf_loader *loader)
{
    for (size_t i = 0; i < loader->rings.count; i++)
        bpf_ring_close(&loader->rings.items[i]);
    for (size_t i = 0; i < loader->programs.count; i++)
        close(loader->programs.items[i]);
    for (size_t i = 0; i < loader->maps.count; i++)
        close(loader->maps.items[i]);
    for (size_t i = 0; i < loader->ring_fds.count; i++)
        close(loader->ring_fds.items[i]);
    if (loader->btf_fd >= 0)
        close(loader->btf_fd);
    array_free(&loader->ring_fds);
    array_free(&loader->rings);
    array_free(&loader->programs);
    array_free(&loader->maps);
}
