#include "tools/ubt-unwind/python.h"

#include "formats/binary/elf/symbol_table.h"

/* Every build exports it, so a stripped one has the symbol too. */
static void find_interpreter(struct elf *elf, void *context)
{
    struct cfi_range *interpreter = context;
    const uint32_t section = elf_find_section(elf, ELF_SECTION_DYNAMIC_SYMBOLS);
    struct elf_symbol_table table;
    struct elf_symbol symbol;

    if (section == NONE || !elf_symbol_table_open(&table, elf, section))
        return;
    for (size_t i = 0; i < table.count && elf_symbol_table_get(&table, i, &symbol); i++)
        if (symbol.section != NONE && span_is(symbol.name, "_PyEval_EvalFrameDefault"))
            *interpreter = (struct cfi_range){symbol.value, .end = symbol.value + symbol.size};
}

bool is_python_trampoline(const struct locations *locations, const struct location *caller,
                          const struct location *callee)
{
    struct program *program = locations->modules.items[(uint32_t)(callee->module + 1)].program;

    if (!program || caller->module == NONE ||
        locations->trace->part.modules.items[caller->module].kind != MODULE_ANONYMOUS)
        return false;
    /* Another JIT's host, such as node, has far too many symbols to search in vain. */
    if (!program->has_sought_python && strstr(program->binary->path, "python"))
        binary_read(program->owner->files, program->binary, find_interpreter, &program->python);
    program->has_sought_python = true;
    return program->python.start <= callee->address && callee->address < program->python.end;
}
