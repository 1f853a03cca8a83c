#include "formats/binary/go/lines.h"

enum {
    INLINE_DEPTH_MAX = 1024,
};

/* An entry of a function's tree of inlined calls. */
struct inlined_call {
    struct span name;
    uint64_t site; /* an instruction whose line and inlined call are those of the caller */
};

static struct dwarf_line line_at(struct go_table *table, const struct go_function *function,
                                 uint64_t address)
{
    struct cursor files = cursor_over(table->parts[GO_UNIT_FILES], table->big_endian);
    uint32_t file, number;

    if (!go_value_at(table, function, function->files, address, &file) ||
        !go_value_at(table, function, function->lines, address, &number) || file == NONE ||
        number > INT32_MAX)
        return (struct dwarf_line){0};
    cursor_skip(&files, ((uint64_t)function->unit + file) * 4);

    const uint32_t offset = cursor_u32(&files);
    const struct span path = go_text_at(table, GO_FILES, files.overrun ? NONE : offset);

    return (struct dwarf_line){path, path.length > 0 ? number : 0};
}

static bool read_call(struct go_table *table, const struct go_function *function, uint32_t index,
                      struct inlined_call *call)
{
    const struct elf_contents *trees = table->trees.memory ? &table->trees : &table->contents;
    const bool is_new = table->version >= GO_1_20;
    struct cursor cursor = cursor_over(trees->bytes, table->big_endian);

    cursor_skip(&cursor, function->tree - trees->address);
    cursor_skip(&cursor, (uint64_t)index * (is_new ? 16 : 20) + (is_new ? 4 : 12));

    const uint32_t name = cursor_u32(&cursor);

    call->site = function->symbol.address + cursor_u32(&cursor);
    /* The first name is that of the first function, which is never inlined. */
    call->name = cursor.overrun || name == 0 ? (struct span){0} : go_name_at(table, name);
    return call->name.length > 0;
}

/* Appends the functions, the innermost first. A call comes later in the tree than its caller. */
static bool add_functions(struct go_table *table, const struct go_function *function,
                          uint64_t address, struct dwarf_chain *chain)
{
    for (uint32_t inner = NONE, index = NONE; function->inline_indexes != 0; inner = index) {
        struct inlined_call call;

        if (!go_value_at(table, function, function->inline_indexes, address, &index))
            return inner == NONE;
        if (index == NONE)
            break;
        if (index >= inner || chain->functions.count == INLINE_DEPTH_MAX ||
            !read_call(table, function, index, &call))
            return false;
        array_push(&chain->functions,
                   (struct dwarf_function){call.name, line_at(table, function, address)});
        address = call.site;
    }
    array_push(&chain->functions,
               (struct dwarf_function){.line = line_at(table, function, address)});
    return true;
}

void go_chain_at(struct go_table *table, const struct go_function *function, uint64_t address,
                 struct dwarf_chain *chain)
{
    chain->functions.count = 0;
    if (!add_functions(table, function, address, chain)) {
        go_note_damage(table, "the inlined calls at 0x%" PRIx64 " are garbled", address);
        chain->functions.count = 0;
    }
    dwarf_chain_finish(chain);
}
