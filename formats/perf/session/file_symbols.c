/* The layouts are those of simpleperf's record_file_format.h and record_file.proto. */
#include "formats/perf/session/file_symbols.h"

#include "formats/encoding/protobuf/read.h"
#include "formats/linux/perf_abi.h"

enum listed_type {
    LISTED_KERNEL,
    LISTED_KERNEL_MODULE,
    LISTED_ELF,
    LISTED_DEX,
    LISTED_JIT_MAP,
};

enum listed_field {
    LISTED_PATH = 1,
    LISTED_TYPE = 2,
    LISTED_CODE_ADDRESS = 3,
    LISTED_SYMBOL = 4,
    LISTED_ELF_DETAILS = 6,
    LISTED_MODULE_DETAILS = 7,
    LISTED_FIELDS,
};

enum {
    DETAILS_CODE_OFFSET = 1,
    DETAILS_FIELDS,
};

enum {
    SYMBOL_ADDRESS = 1,
    SYMBOL_SIZE,
    SYMBOL_NAME,
    SYMBOL_FIELDS,
};

static bool read_plain_entry(struct cursor entry, struct listed_file *file, struct span *path)
{
    *path = cursor_string(&entry);
    file->type = cursor_u32(&entry);
    file->code_address = cursor_u64(&entry);
    for (uint32_t left = cursor_u32(&entry); left > 0 && !entry.overrun; left--) {
        struct symbol symbol = {.address = cursor_u64(&entry)};

        symbol.size = cursor_u32(&entry);
        symbol.name = cursor_string(&entry);
        symbols_add(&file->symbols, symbol);
    }
    file->code_offset =
        file->type != LISTED_DEX && entry.left > 0 ? cursor_u64(&entry) : UINT64_MAX;
    return !entry.overrun;
}

static bool read_protobuf_entry(struct span entry, struct listed_file *file, struct span *path)
{
    struct protobuf_field fields[LISTED_FIELDS];
    struct protobuf_field details[DETAILS_FIELDS];
    struct protobuf_field field;

    if (!protobuf_gather(entry, fields, COUNT_OF(fields)))
        return false;
    *path = fields[LISTED_PATH].bytes;
    file->type = fields[LISTED_TYPE].value;
    file->code_address = fields[LISTED_CODE_ADDRESS].value;
    if (!protobuf_gather(
            fields[file->type == LISTED_ELF ? LISTED_ELF_DETAILS : LISTED_MODULE_DETAILS].bytes,
            details, COUNT_OF(details)))
        return false;
    file->code_offset = details[DETAILS_CODE_OFFSET].value;
    for (struct cursor message = cursor_over(entry, false); protobuf_next(&message, &field);) {
        struct protobuf_field symbol[SYMBOL_FIELDS];

        if (field.number != LISTED_SYMBOL)
            continue;
        if (!protobuf_gather(field.bytes, symbol, COUNT_OF(symbol)))
            return false;
        symbols_add(&file->symbols,
                    (struct symbol){symbol[SYMBOL_ADDRESS].value, symbol[SYMBOL_SIZE].value,
                                    .name = symbol[SYMBOL_NAME].bytes});
    }
    return true;
}

bool file_symbols_read(struct file_symbols *table, struct cursor section, bool is_protobuf)
{
    while (section.left > 0) {
        const struct span entry = cursor_bytes(&section, cursor_u32(&section));
        struct listed_file file = {0};
        struct span path = {0};
        const bool is_whole =
            !section.overrun && table->files.count < LISTED_FILES_MAX &&
            (is_protobuf ? read_protobuf_entry(entry, &file, &path)
                         : read_plain_entry(cursor_over(entry, section.big_endian), &file, &path));

        if (is_whole && file.symbols.list.count > 0 &&
            names_intern(&table->paths, path) == table->files.count) {
            symbols_finish(&file.symbols);
            array_push(&table->files, file);
        } else {
            symbols_free(&file.symbols);
        }
        if (!is_whole)
            return false;
    }
    return true;
}

static const struct listed_file *file_at(const struct file_symbols *table, struct span path)
{
    const uint32_t place = names_find(&table->paths, path);

    return place == NONE ? NULL : &table->files.items[place];
}

/* Turns an address in memory into one among the file's symbols. False if it cannot. */
static bool translate(const struct listed_file *file, const struct module *module,
                      const struct mapping *mapping, uint64_t *address)
{
    const bool has_offset = file->code_offset != UINT64_MAX;

    if (file->type == LISTED_ELF && has_offset)
        *address += mapping->bias - file->code_offset + file->code_address;
    else if (file->type == LISTED_ELF) /* in old files, the mapping starts with the code */
        *address += file->code_address - mapping->start;
    else if (file->type == LISTED_KERNEL_MODULE && has_offset)
        *address += file->code_address - module->base - file->code_offset;
    else if (file->type == LISTED_DEX)
        *address += mapping->bias;
    else
        return file->type == LISTED_JIT_MAP;
    return true;
}

static bool find_name(const struct listed_file *file, uint64_t address, bool is_return,
                      struct frame_name *name)
{
    /* In bytecode, a caller's address is the call itself, not the instruction after it. */
    const uint64_t sought = address - (is_return && file->type != LISTED_DEX);
    const struct symbol *symbol = symbols_at_or_below(&file->symbols, sought);

    if (!symbol || sought - symbol->address >= symbol->size)
        return false;
    *name = (struct frame_name){address, address - symbol->address, symbol->name};
    return true;
}

void file_symbols_name(const struct file_symbols *table, const struct memory_map *map,
                       const struct process *process, uint32_t mode, uint64_t address,
                       bool is_return, uint32_t frame)
{
    if (mode != MISC_KERNEL && mode != MISC_USER)
        return;

    const struct mapping *mapping =
        space_find(mode == MISC_KERNEL ? map->kernel_modules : process->space, address);
    const struct module *module = mapping ? &map->modules.items[mapping->id].module : NULL;
    const struct listed_file *file = module ? file_at(table, module->path) : NULL;
    /* The kernel's symbols come from kallsyms, and so include those of its modules. */
    const struct listed_file *kernel =
        mode == MISC_KERNEL ? file_at(table, span_of(KERNEL_PATH)) : NULL;
    uint64_t translated = address;
    struct frame_name name;

    if ((file && translate(file, module, mapping, &translated) &&
         find_name(file, translated, is_return, &name)) ||
        (kernel && find_name(kernel, address, is_return, &name)))
        writer_name(map->writer, frame, &name);
}

void file_symbols_free(struct file_symbols *table)
{
    for (size_t i = 0; i < table->files.count; i++)
        symbols_free(&table->files.items[i].symbols);
    array_free(&table->files);
    names_free(&table->paths);
}
