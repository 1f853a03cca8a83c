#include "tools/ubt-unwind/location.h"

#include "formats/perf/session/registers.h"
#include "tools/ubt-unwind/arm_mode.h"
#include "tools/ubt-unwind/arm_scan.h"
#include "tools/ubt-unwind/machine.h"

enum {
    /* The entry point of glibc's ld.so has no rule, nor has that of any program on 32-bit Arm. */
    ENTRY_CODE_SIZE = 96
};

static enum unwind_outcome row_of_table(const struct cfi_table *table, uint64_t address,
                                        struct cfi_row *row)
{
    struct cfi_fde fde;
    const enum cfi_result result = cfi_table_find(table, address, &fde);

    if (result == CFI_ABSENT)
        return UNWIND_NO_RULE;
    return result == CFI_FOUND && cfi_row_at(&table->section, &fde, address, row) ? UNWIND_CONTINUES
                                                                                  : UNWIND_DAMAGED;
}

static enum unwind_outcome row_of_exidx(struct program *program, uint64_t address, bool is_return,
                                        struct cfi_row *row)
{
    struct exidx_entry entry;

    if (!exidx_find(&program->tables.exidx, address, &entry))
        return UNWIND_NO_RULE;

    const enum exidx_result result = exidx_row(&program->tables.exidx, &entry, row);
    bool has_row = result == EXIDX_ROW;

    if (result == EXIDX_DAMAGED)
        return UNWIND_DAMAGED;
    if (!is_return && !(has_row && row->is_signal_frame))
        has_row = arm_scan_row(program, &entry, address, has_row, row);
    return has_row ? UNWIND_CONTINUES : UNWIND_NO_RULE;
}

static bool is_entry_code(const struct program *program, uint64_t address)
{
    uint64_t start;
    uint64_t end;

    return program->entry != 0 && address - program->entry < ENTRY_CODE_SIZE &&
           !cfi_file_bounds(&program->tables, program->entry, &start, &end);
}

/* A return address is sought one byte early, but a signal handler's is a function's first byte. */
static bool find_go_function(struct program *program, bool is_return, uint64_t *address,
                             struct go_function *function)
{
    struct files *files = program->owner->files;

    if (is_return && binary_go_function_at(files, program->binary, *address + 1, function) &&
        go_frame_kind_of(function) == GO_FRAME_SIGNAL_RETURN) {
        ++*address;
        return true;
    }
    return binary_go_function_at(files, program->binary, *address, function);
}

/* Go keeps frame pointers on 64-bit machines, in every function that has a frame. */
static enum frame_pointer_use go_pointer_use(const struct machine *machine,
                                             const struct cfi_row *row, bool is_return)
{
    if (!machine || machine->word_size != 8)
        return POINTER_UNKNOWN;
    if (row->columns[machine->fp].kind != CFI_UNDEFINED)
        return POINTER_UNCHANGED;
    return is_return ? POINTER_AT_RECORD : POINTER_EITHER;
}

/* Go's .debug_frame, where a file has one, marks neither roots nor changes of stack. */
static enum unwind_outcome row_of_go(struct program *program, uint64_t address,
                                     struct location *location, struct cfi_row *row)
{
    const struct binary *binary = program->binary;
    const uint16_t machine = binary->identity.machine;
    struct go_function function;

    if (!find_go_function(program, location->is_return, &address, &function))
        return UNWIND_NO_RULE;
    location->function = function.symbol.address;
    location->go_kind = (uint8_t)go_frame_at(binary->go, &function, machine, address, row);
    if (location->go_kind == GO_FRAME_UNKNOWN)
        return UNWIND_NO_RULE;
    location->frame_pointer =
        (uint8_t)go_pointer_use(machine_of(machine), row, location->is_return);
    switch (location->go_kind) {
    case GO_FRAME_ROOT:
        return UNWIND_COMPLETE;
    case GO_FRAME_SWITCH:
        return UNWIND_SWITCHED;
    case GO_FRAME_GROWTH:
        return UNWIND_GROWING;
    default:
        return UNWIND_CONTINUES;
    }
}

static enum unwind_outcome find_row(struct module_locations *module, uint64_t address,
                                    struct location *location, struct cfi_row *row)
{
    struct program *program = module->program;
    struct cfi_file *tables = &program->tables;
    enum unwind_outcome outcome = row_of_go(program, address, location, row);

    if (outcome == UNWIND_NO_RULE)
        outcome = row_of_table(&tables->eh_frame, address, row);
    if (outcome != UNWIND_NO_RULE)
        return outcome;
    if (!program->has_read_debug_file) {
        cfi_file_add_debug(tables, program->owner->files, module->found.symbols);
        if (program->binary->identity.machine == ELF_MACHINE_ARM)
            arm_mode_read(program, module->found.symbols);
        program->has_read_debug_file = true;
    }
    outcome = row_of_table(&tables->debug_frame, address, row);
    if (outcome == UNWIND_NO_RULE && !location->is_stub)
        outcome = row_of_exidx(program, address, location->is_return, row);
    if (outcome != UNWIND_NO_RULE)
        return outcome;
    if (program->binary->identity.lacks_code)
        return UNWIND_NO_FILE;
    if (tables->eh_frame.is_damaged || tables->debug_frame.is_damaged || program->binary->problem ||
        module->found.symbols->problem)
        return UNWIND_DAMAGED;
    return is_entry_code(program, address) ? UNWIND_COMPLETE : UNWIND_NO_RULE;
}

static uint32_t saved_size_of(const struct location *location, size_t word_size)
{
    uint64_t size = 0;
    bool saves_return = false;

    for (size_t i = 0; i < location->rule_count; i++) {
        const struct column_rule *saved = &location->rules[i];
        const uint64_t depth = 0 - saved->rule.offset;

        if (saved->rule.kind != CFI_SAVED_AT_OFFSET || depth < word_size || depth > UINT32_MAX)
            return 0;
        size = max_u64(size, depth);
        saves_return |= saved->column == location->return_column;
    }
    return saves_return ? (uint32_t)size : 0;
}

static void keep_row(struct pool *pool, const struct cfi_row *row, struct location *location)
{
    struct column_rule rules[CFI_COLUMNS];
    uint8_t count = 0;

    for (unsigned column = 0; column < CFI_COLUMNS; column++)
        if (row->columns[column].kind != CFI_SAME)
            rules[count++] = (struct column_rule){row->columns[column], (uint8_t)column};
    if (count > 0)
        location->rules =
            memcpy(pool_allocate(pool, count * sizeof *rules), rules, count * sizeof *rules);
    location->rule_count = count;
    location->cfa = row->cfa;
    location->return_column = row->return_column;
    location->is_signal_frame = row->is_signal_frame;
    if (row->columns[row->return_column].kind == CFI_UNDEFINED)
        location->outcome = UNWIND_COMPLETE;
}

/* A rule shows a record if it finds the return address and the caller's pointer through it. */
static enum frame_pointer_use pointer_use_of(const struct machine *machine,
                                             const struct cfi_row *row)
{
    if (!machine || machine->word_size != 8)
        return POINTER_UNKNOWN;

    const struct cfi_rule *fp = &row->columns[machine->fp];
    const struct cfi_rule *pc = &row->columns[row->return_column];

    if (fp->kind == CFI_SAME || row->is_signal_frame)
        return POINTER_UNCHANGED;
    return row->cfa.kind == CFI_IS_REGISTER && row->cfa.source == machine->fp &&
                   fp->kind == CFI_SAVED_AT_OFFSET && row->cfa.offset + fp->offset == 0 &&
                   pc->kind == CFI_SAVED_AT_OFFSET && pc->offset - fp->offset == machine->word_size
               ? POINTER_AT_RECORD
               : POINTER_UNKNOWN;
}

static struct short_rule short_rule_of(const struct machine *machine,
                                       const struct location *location)
{
    const struct short_rule none = {0};

    if (!machine || location->outcome != UNWIND_CONTINUES || location->saved_size == 0 ||
        location->saved_size > UINT16_MAX || location->is_in_vdso || location->is_signal_frame ||
        machine->word_size != 8 || location->cfa.kind != CFI_IS_REGISTER ||
        location->cfa.offset > UINT32_MAX ||
        (location->cfa.source != machine->sp && location->cfa.source != machine->fp))
        return none;

    struct short_rule rule = {(uint32_t)location->cfa.offset,
                              .is_from_fp = location->cfa.source == machine->fp};

    for (size_t i = 0; i < location->rule_count; i++) {
        const unsigned column = location->rules[i].column;
        const uint64_t depth = 0 - location->rules[i].rule.offset;

        if (column == machine->sp || (column == machine->fp && depth > UINT8_MAX))
            return none;
        if (column == location->return_column)
            rule.return_depth = (uint16_t)depth;
        if (column == machine->fp)
            rule.fp_depth = (uint8_t)depth;
    }
    return rule;
}

static void check_call(struct program *program, struct location *location)
{
    const struct elf_call call = program_call_before(program, location->address);

    /* A goroutine starts with a return address in runtime.goexit, which follows no call. */
    location->is_plausible =
        call.may_be_direct || call.may_be_indirect || location->go_kind == GO_FRAME_ROOT;
    location->callee = call.target;
    location->is_unchecked = false;
    if (!location->is_plausible)
        location->short_rule = (struct short_rule){0};
}

bool location_follows_call(struct locations *locations, struct location *location)
{
    if (!location->is_unchecked)
        return location->is_plausible;
    check_call(locations->modules.items[location->module + 1].program, location);
    /* The cache has copies of the short rule. */
    if (!location->is_plausible)
        memset(locations->recent, 0, sizeof locations->recent);
    return location->is_plausible;
}

static void describe_code(struct locations *locations, struct module_locations *module,
                          struct location *location)
{
    struct program *program = module->program;
    const struct elf_identity *identity = &program->binary->identity;
    /* A call may be a function's last instruction, so its rule is sought before its return. */
    const uint64_t back =
        location->is_return + (identity->machine == ELF_MACHINE_ARM ? location->offset & 1 : 0);
    uint64_t address;
    uint64_t start, end;
    struct cfi_row row;

    if (!elf_address_of(identity, location->offset - back, &address)) {
        location->outcome = UNWIND_STRAY;
        location->is_plausible = !location->is_return;
        return;
    }
    location->address = address + location->is_return;
    location->is_stub = program_has_stub_at(program, address);
    location->outcome = find_row(module, address, location, &row);
    if (location->outcome == UNWIND_CONTINUES)
        keep_row(&locations->pool, &row, location);
    if (location->outcome == UNWIND_CONTINUES && location->go_kind == GO_FRAME_UNKNOWN)
        location->frame_pointer = (uint8_t)pointer_use_of(machine_of(identity->machine), &row);
    if (identity->machine == ELF_MACHINE_AARCH64 &&
        cfi_file_bounds(&program->tables, address, &start, &end))
        location->function = start;
    location->saved_size = saved_size_of(location, identity->machine == ELF_MACHINE_ARM ? 4 : 8);
    location->short_rule = short_rule_of(machine_of(identity->machine), location);
    location->is_unchecked =
        location->is_return && !location->is_signal_frame && !identity->lacks_code;
    if (location->is_unchecked &&
        (location->short_rule.return_depth == 0 || location->address >= row.function_end))
        check_call(program, location);
}

static void describe(struct locations *locations, uint32_t machine, struct module_locations *module,
                     struct location *location)
{
    const struct module *mapped = &locations->trace->part.modules.items[location->module];
    const struct found *found = &module->found;

    if (!module->is_sought && mapped->kind == MODULE_FILE) {
        module->found = search_module(locations->search, locations->trace, mapped);
        if (found->program)
            module->program = programs_get(&locations->programs, found->program);
    }
    module->is_sought = true;
    location->is_in_vdso = span_is(mapped->path, "[vdso]");
    if (mapped->kind != MODULE_FILE)
        location->outcome = UNWIND_NO_RULE;
    else if (found->program && found->program->identity.machine == machine)
        describe_code(locations, module, location);
    else if (found->program || found->other_build || found->changed)
        location->outcome = UNWIND_OTHER_BUILD;
    else
        location->outcome = found->damaged ? UNWIND_DAMAGED : UNWIND_NO_FILE;
}

struct location *locations_find(struct locations *locations, uint32_t machine, uint32_t module,
                                uint64_t offset, bool is_return)
{
    const size_t index = (uint32_t)(module + 1);

    array_extend(&locations->modules, index + 1);

    struct module_locations *known = &locations->modules.items[index];
    const uint32_t place =
        map_find_or_add(&known->places[is_return], offset, locations->list.count);

    if (LIKELY(place < locations->list.count))
        return locations->list.items[place];

    struct location *location = pool_allocate(&locations->pool, sizeof *location);

    *location = (struct location){module,
                                  NONE,
                                  .offset = offset,
                                  .is_return = is_return,
                                  .is_plausible = true,
                                  .outcome = UNWIND_STRAY};
    array_push(&locations->list, location);
    if (module != NONE)
        describe(locations, machine, known, location);
    return location;
}

static bool has_rule_for(const struct location *location, unsigned column)
{
    for (size_t i = 0; i < location->rule_count; i++)
        if (location->rules[i].column == column)
            return true;
    return false;
}

/*
 * Once a function has saved the link register, the register may hold the return address of a call
 * that the function made. It is then trusted only if it follows a call to this function from
 * outside it.
 */
bool location_returns_to(const struct location *leaf, const struct location *caller)
{
    if (leaf->is_stub)
        return true;
    if (leaf->outcome != UNWIND_CONTINUES)
        return false;
    if (leaf->return_column == AARCH64_LINK_REGISTER && !has_rule_for(leaf, AARCH64_LINK_REGISTER))
        return true;
    return caller->module == leaf->module && caller->callee != 0 &&
           caller->callee == leaf->function && caller->function != leaf->function;
}

void locations_end_part(struct locations *locations)
{
    if (locations->list.count > 0)
        memset(locations->recent, 0, sizeof locations->recent);
    for (size_t i = 0; i < locations->modules.count; i++) {
        map_free(&locations->modules.items[i].places[0]);
        map_free(&locations->modules.items[i].places[1]);
    }
    array_free(&locations->modules);
    array_free(&locations->list);
    map_free(&locations->go_calls);
    pool_free(&locations->pool);
}

void locations_free(struct locations *locations)
{
    locations_end_part(locations);
    programs_free(&locations->programs);
}
