#include "tools/ubt-symbolize/native.h"

#include "formats/binary/elf/relocations.h"
#include "tools/ubt-symbolize/unnamed.h"

/* The state of the search for one frame's name. */
struct frame_lookup {
    uint64_t address; /* in the symbol table's addressing */
    uint64_t back;    /* a call may be a function's last instruction, so look before its return */
    const struct symbol *symbol;
    struct binary *dwarf;
    struct binary *program;
    uint64_t dwarf_shift; /* from `address` to the debug information's addressing */
    struct binary *go;
    struct go_function go_function;
    struct jit_match jit;
};

static void seek_source(struct native *native, const struct trace *trace,
                        const struct module *module, struct module_symbols *source)
{
    struct search *search = &native->search;

    source->is_sought = true;
    memory_use_huge_pages();
    if (module->kind == MODULE_KERNEL) {
        source->kernel =
            kernel_find_core(&native->kernels, search, trace, module, search->wants_dwarf);
    } else if (module->kind == MODULE_KERNEL_MODULE) {
        const struct kernel_view kernel = kernel_find(&native->kernels, search, trace,
                                                      search_kernel_module(search, trace), false);

        source->kernel = kernel_find_module(&kernel, module);
        if (!source->kernel.table && module->base != 0)
            source->found = search_module(search, trace, module);
        else if (search->wants_dwarf && module->base != 0)
            source->lines = search_module(search, trace, module);
    } else if (module->kind == MODULE_FILE) {
        source->found = search_module(search, trace, module);
    } else if (module->kind == MODULE_ANONYMOUS) {
        source->jit = jit_sources_of(module, native->forces_jitdumps);
    }
}

static void look_in_binary(struct native *native, const struct module *module,
                           const struct found *found, struct frame_lookup *lookup)
{
    struct files *files = &native->search.files;
    const struct elf_identity *identity = &found->program->identity;
    /* The lowest bit of an Arm address says that it is Thumb code. */
    const uint64_t thumb = identity->machine == ELF_MACHINE_ARM ? lookup->address & 1 : 0;
    uint64_t address = lookup->address - thumb - lookup->back;

    if (!identity->is_relocatable && !elf_address_of(identity, address, &address))
        return;

    lookup->address = address + lookup->back;
    lookup->dwarf = found->dwarf;
    lookup->program = found->program;
    lookup->dwarf_shift = identity->is_relocatable ? ELF_RELOCATED_TEXT : 0;
    if (binary_go_function_at(files, found->program, address, &lookup->go_function)) {
        lookup->symbol = &lookup->go_function.symbol;
        lookup->go = lookup->go_function.lines != 0 ? found->program : NULL;
        return;
    }

    lookup->symbol = binary_function_at(files, found->symbols, address);
    if (!lookup->symbol && found->symbols->identity.is_stripped)
        lookup->symbol = elf_function_at(binary_packed_functions(files, found->program), address);
    if (!lookup->symbol)
        lookup->symbol = elf_stub_at(
            binary_stubs(files, found->program, binary_functions(files, found->symbols)), address);
    if (!lookup->symbol && native->wants_bounds && !identity->is_relocatable)
        lookup->symbol = bounds_find(&native->bounds, files, found->program, module->path, address);
}

/*
 * For an address that the kernel's symbols have named. The kernel lays a module's sections out as
 * it likes, so the function's name is what places it in the file.
 */
static void place_in_module(struct native *native, const struct found *found,
                            struct frame_lookup *lookup)
{
    struct elf_functions *functions = binary_functions(&native->search.files, found->symbols);
    const struct symbol *function = elf_function_named(functions, lookup->symbol->name);

    if (!function || lookup->address - lookup->back - lookup->symbol->address >= function->size)
        return;
    lookup->dwarf = found->dwarf;
    lookup->program = found->program;
    lookup->dwarf_shift = ELF_RELOCATED_TEXT + function->address - lookup->symbol->address;
}

static struct module_symbols *source_of(struct native *native, const struct trace *trace,
                                        uint32_t id)
{
    array_extend(&native->part.sources, (size_t)id + 1);

    struct module_symbols *source = &native->part.sources.items[id];

    if (!source->is_sought)
        seek_source(native, trace, &trace->part.modules.items[id], source);
    return source;
}

static void look_up(struct native *native, const struct trace *trace, uint32_t id,
                    struct frame_lookup *lookup)
{
    const struct module *module = &trace->part.modules.items[id];
    struct module_symbols *source = source_of(native, trace, id);

    if (source->kernel.core &&
        !kernel_symbol_at(&source->kernel, lookup->address + source->kernel.shift - lookup->back))
        source->kernel = kernel_find(&native->kernels, &native->search, trace, module, false);
    if (source->kernel.table) {
        lookup->address += source->kernel.shift;
        lookup->program = lookup->dwarf = source->kernel.dwarf;
        lookup->symbol = kernel_symbol_at(&source->kernel, lookup->address - lookup->back);
        if (lookup->symbol && source->lines.dwarf)
            place_in_module(native, &source->lines, lookup);
    } else if (source->found.program) {
        if (module->kind == MODULE_KERNEL_MODULE)
            lookup->address -= module->base;
        look_in_binary(native, module, &source->found, lookup);
    } else if (module->kind == MODULE_ANONYMOUS) {
        lookup->jit = jit_sources_find(&source->jit, &native->search, trace,
                                       lookup->address - lookup->back, native->batches + 1);
        lookup->symbol = jit_match_has_name(&lookup->jit) ? &lookup->jit.symbol : NULL;
    }
}

static uint64_t instruction_of(const struct frame *frame)
{
    return frame->address - (frame->kind == FRAME_RETURN);
}

bool native_names_by_time(struct native *native, const struct trace *trace, uint32_t id)
{
    const struct frame *frame = &trace->part.frames.items[id];

    return !frame->named && frame->module != NONE &&
           (frame->kind == FRAME_RETURN || frame->kind == FRAME_INSTRUCTION) &&
           trace->part.modules.items[frame->module].kind == MODULE_ANONYMOUS &&
           jit_sources_name_by_time(&source_of(native, trace, frame->module)->jit, &native->search,
                                    trace, instruction_of(frame), native->batches + 1);
}

uint32_t native_find_at(struct native *native, const struct frame *frame, uint64_t time,
                        struct frame_name *name)
{
    struct symbol symbol = {0};
    const uint32_t function = jit_sources_find_at(&native->part.sources.items[frame->module].jit,
                                                  instruction_of(frame), time, &symbol);

    *name = (struct frame_name){frame->address, frame->address - symbol.address, symbol.name};
    return function;
}

/* Without mappings, an address is all that can be known. */
static bool stays_address(const struct trace *trace, const struct frame *frame)
{
    return frame->module == NONE &&
           (frame->kind == FRAME_RETURN || frame->kind == FRAME_INSTRUCTION) &&
           trace_fact(trace, FACT_MAPPINGS).length == 0;
}

/* False if the name is to stay as it is. */
static bool ask_demangler(struct native *native, uint32_t output, const struct frame_name *name)
{
    const uint32_t request =
        native->keeps_mangled ? NONE : demangler_ask(&native->demangler, name->text);

    if (request != NONE)
        array_push(&native->waiting, (struct waiting_name){output, request, *name});
    return request != NONE;
}

void native_write_name(struct native *native, uint32_t output, const struct frame_name *name,
                       struct writer *writer)
{
    if (!ask_demangler(native, output, name))
        writer_name(writer, output, name);
}

struct code_place native_name_frame(struct native *native, const struct trace *trace, uint32_t id,
                                    uint32_t output, struct writer *writer)
{
    const struct frame *frame = &trace->part.frames.items[id];
    const struct module *module =
        frame->module == NONE ? NULL : &trace->part.modules.items[frame->module];
    struct frame_lookup lookup = {.address = frame->address, .back = frame->kind == FRAME_RETURN};
    struct frame_name name = {.address = frame->address};

    if (stays_address(trace, frame))
        return (struct code_place){0};
    /* A frame from perf script's text has no place in its file that could be looked up. */
    if (module && module->kind == MODULE_FILE && frame->looked_up && frame->address == 0)
        module = NULL;
    if (module && (!frame->named || native->search.wants_dwarf))
        look_up(native, trace, frame->module, &lookup);
    if (lookup.symbol)
        name = (struct frame_name){lookup.address, lookup.address - lookup.symbol->address,
                                   lookup.symbol->name};
    else if (module && !frame->named && lookup.jit.listing == JIT_SEVERAL_FUNCTIONS)
        native->part.sources.items[frame->module].jit.reused++;
    else if (module && !frame->named)
        native->part.sources.items[frame->module].unnamed++;
    /* A recording may hold its own symbols, as simpleperf's does. Those only need demangling. */
    if (frame->named)
        ask_demangler(
            native, output,
            &(struct frame_name){frame->linked, frame->offset, trace_frame_label(trace, id)});
    else
        native_write_name(native, output, &name, writer);
    return (struct code_place){module && module->kind == MODULE_FILE &&
                                   !span_is(module->path, "[vdso]"),
                               lookup.dwarf,
                               lookup.address - lookup.back + lookup.dwarf_shift,
                               lookup.address,
                               lookup.program,
                               lookup.go};
}

void native_end_batch(struct native *native, struct writer *writer)
{
    demangler_wait(&native->demangler);
    for (size_t i = 0; i < native->waiting.count; i++) {
        struct waiting_name *waiting = &native->waiting.items[i];
        const struct span plain = demangler_answer(&native->demangler, waiting->request);

        if (plain.length > 0)
            waiting->name.text = plain;
        else
            native->part.left_mangled++;
        writer_name(writer, waiting->frame, &waiting->name);
    }
    native->waiting.count = 0;
    native->batches++;
}

void native_end_part(struct native *native, const struct trace *trace, struct writer *writer)
{
    report_unnamed(native, trace, &writer->findings);
    native->batches++;
    for (size_t i = 0; i < native->part.sources.count; i++)
        jit_sources_free(&native->part.sources.items[i].jit);
    array_free(&native->part.sources);
    native->part = (struct native_part){0};
}

void native_free(struct native *native)
{
    array_free(&native->waiting);
    bounds_free(&native->bounds);
    demangler_free(&native->demangler);
    kernels_free(&native->kernels);
    search_free(&native->search);
}
