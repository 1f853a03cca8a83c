#include "formats/perf/session/memory_map.h"

#include <stdio.h>

#include "formats/linux/perf_abi.h"

enum {
    ANCESTORS_MAX = 8 /* whose JIT maps a process falls back on */
};

static uint32_t module_place(struct memory_map *map, struct module module, struct span symbol)
{
    struct pool *pool = &map->module_keys.pool;
    struct output key = {0};

    output_varint(&key, module.kind);
    output_varint(&key, module.base);
    output_varint(&key, module.device);
    output_varint(&key, module.inode);
    output_varint(&key, module.generation);
    output_varint(&key, module.version);
    output_counted(&key, module.path);
    output_counted(&key, module.build_id);
    output_counted(&key, module.anchor);
    output_span(&key, symbol);

    const uint32_t place = names_intern(&map->module_keys, output_contents(&key));

    output_free(&key);
    if (place == map->modules.count) {
        module.path = pool_copy(pool, module.path);
        module.build_id = pool_copy(pool, module.build_id);
        module.anchor = pool_copy(pool, module.anchor);
        array_push(&map->modules,
                   (struct mapped_module){module, .symbol = pool_copy(pool, symbol)});
    }
    return place;
}

static struct process *process_of(struct memory_map *map, uint32_t pid)
{
    const uint32_t place = map_find_or_add(&map->process_places, pid, map->processes.count);

    if (place == map->processes.count)
        array_push(&map->processes, (struct process){0});
    return &map->processes.items[place];
}

const struct process *memory_map_process(const struct memory_map *map, uint32_t pid)
{
    static const struct process unmapped;
    const uint32_t place = map_get(&map->process_places, pid);

    return place == NONE ? &unmapped : &map->processes.items[place];
}

static bool is_anonymous(struct span path)
{
    static const char *const prefixes[] = {"//anon",  "/dev/zero", "/anon_hugepage", "/SYSV",
                                           "/memfd:", "[anon",     "[heap]",         "[stack"};

    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (span_starts_with(path, prefixes[i]))
            return true;
    return path.length == 0;
}

static struct mapping place_of(const struct new_mapping *mapping)
{
    return (struct mapping){mapping->start, .end = add_saturating(mapping->start, mapping->length)};
}

/* The caller frees it. */
static char *jit_map_path(const struct memory_map *map, uint32_t pid, uint32_t root)
{
    return map->live ? map->live->jit_map_of(pid, root)
                     : format_string("/tmp/perf-%" PRIu32 ".map", pid);
}

static uint32_t jit_module_place(struct memory_map *map, uint32_t pid, uint32_t root,
                                 struct span inherited)
{
    char *path = jit_map_path(map, pid, root);
    const struct module module = {MODULE_ANONYMOUS, pid, .path = span_of(path),
                                  .anchor = inherited};
    const uint32_t place = module_place(map, module, (struct span){0});

    free(path);
    return place;
}

/* A module with a listed build-id is identified by that alone, if it is the mapped file's. */
static struct module with_inode(const struct memory_map *map, struct module module,
                                const struct new_mapping *mapping)
{
    struct module file = module;

    file.device = mapping->device;
    file.inode = mapping->inode;
    file.generation = mapping->generation;
    if (names_find(&map->build_id_paths, mapping->path) == NONE)
        file.version = mapping->is_data ? 0 : overwrites_version(&file, mapping->time);
    else if (overwrites_during_recording(&file, mapping->time))
        file.version = VERSION_OVERWRITTEN;
    else
        return module;
    return file;
}

static uint32_t file_module_place(struct memory_map *map, const struct new_mapping *mapping,
                                  uint32_t root)
{
    struct module module = {MODULE_FILE, .path = mapping->path, .build_id = mapping->build_id};
    char root_path[32];

    if (root != 0 && span_starts_with(mapping->path, "/")) {
        snprintf(root_path, sizeof root_path, "/proc/%" PRIu32 "/root", root);
        module.anchor = span_of(root_path);
    }
    if (mapping->inode != 0)
        module = with_inode(map, module, mapping);
    return module_place(map, module, (struct span){0});
}

/*
 * A JIT compiler maps its jitdump only so that the recording shows where that is. The fact follows
 * a block, since ubt-symbolize can begin to name frames by time only there.
 */
static void note_jitdump(struct memory_map *map, struct span path)
{
    if (!span_ends_with(path, ".dump") || !span_starts_with(span_basename(path), "jit-"))
        return;
    writer_end_block(map->writer);
    writer_fact(map->writer, FACT_JITDUMP, "%.*s", (int)path.length, path.data);
}

/* Before the mapping is added to the process's whole space. */
static void add_to_code(struct memory_map *map, struct process *process, struct mapping placed,
                        bool is_data)
{
    if (is_data) {
        if (!process->has_data)
            process->code = space_share(process->space);
        process->has_data = true;
        if (!space_find(process->code, placed.start) &&
            space_next_start(process->code, placed.start) >= placed.end)
            return;
        placed.id = NONE;
    }
    if (process->has_data)
        process->code = space_add(process->code, placed);
    process->code_version = ++map->last_version;
}

static void add_to_process(struct memory_map *map, const struct new_mapping *mapping)
{
    struct process *process = process_of(map, mapping->pid);
    struct mapping placed = place_of(mapping);

    if (map->live)
        process->root = map->live->root_of(mapping->pid, process->root);
    note_jitdump(map, mapping->path);
    if (is_anonymous(mapping->path)) {
        placed.id = jit_module_place(map, mapping->pid, process->root, (struct span){0});
        process->has_anonymous = true;
    } else {
        placed.id = file_module_place(map, mapping, process->root);
        /* The vdso's offset is meaningless: some kernels give its address there. */
        placed.bias =
            (span_starts_with(mapping->path, "[") ? 0 : mapping->file_offset) - mapping->start;
    }
    add_to_code(map, process, placed, mapping->is_data);
    process->space = space_add(process->space, placed);
    process->version = ++map->last_version;
}

/*
 * From Linux 6.4 on, a module's size includes data that lies elsewhere, so its code ends at the
 * latest where other code starts.
 */
static void add_kernel_code(struct memory_map *map, uint64_t start, uint32_t module)
{
    const struct mapping placed = {start, space_next_start(map->kernel_modules, start),
                                   .id = module};

    map->kernel_modules = space_add(map->kernel_modules, placed);
}

/* An address in no module is the kernel's: old files map nearly all addresses to it anyway. */
static void add_to_kernel(struct memory_map *map, const struct new_mapping *mapping)
{
    struct module module = {MODULE_KERNEL_MODULE, mapping->start, .path = mapping->path,
                            .build_id = mapping->build_id};
    struct mapping placed = place_of(mapping);
    struct span anchor = mapping->path;

    map->kernel_changes++;
    if (span_take_prefix(&anchor, KERNEL_PATH)) {
        module = (struct module){MODULE_KERNEL, mapping->file_offset, .path = span_of(KERNEL_PATH),
                                 mapping->build_id, anchor};
        if (module.base != 0 && placed.end > module.base)
            module.size = placed.end - module.base;
        map->kernel_plus_one = module_place(map, module, (struct span){0}) + 1;
        if (module.base != 0)
            add_kernel_code(map, module.base, map->kernel_plus_one - 1);
    } else if (mapping->symbol.length > 0) {
        placed.id = module_place(map, module, mapping->symbol);
        map->kernel_symbols = space_add(map->kernel_symbols, placed);
    } else if (mapping->length > 0 &&
               !span_starts_with(mapping->path, "__entry_SYSCALL_64_trampoline")) {
        placed.id = module_place(map, module, (struct span){0});
        map->modules.items[placed.id].end = placed.end;
        add_kernel_code(map, placed.start, placed.id);
    }
}

void memory_map_add(struct memory_map *map, const struct new_mapping *mapping)
{
    if (mapping->in_kernel)
        add_to_kernel(map, mapping);
    else
        add_to_process(map, mapping);
}

void memory_map_fork(struct memory_map *map, uint32_t child, uint32_t parent)
{
    struct process inherited = parent == NONE
                                   ? (struct process){.root = memory_map_process(map, child)->root}
                                   : *memory_map_process(map, parent);
    struct process *process = process_of(map, child);

    if (inherited.has_anonymous) {
        array_push(&map->forks, (struct jit_fork){child, inherited.fork});
        inherited.fork = (uint32_t)map->forks.count;
        inherited.version = inherited.code_version = ++map->last_version;
    }
    space_share(inherited.space);
    space_share(inherited.code);
    space_release(process->space);
    space_release(process->code);
    *process = inherited;
}

void memory_map_set_build_id(struct memory_map *map, struct span path, struct span build_id)
{
    const uint32_t place = names_intern(&map->build_id_paths, path);

    array_extend(&map->build_ids, (size_t)place + 1);
    map->build_ids.items[place] = pool_copy(&map->build_id_paths.pool, build_id);
}

static struct span find_build_id(struct memory_map *map, const struct module *module)
{
    if (map->live) {
        const struct build_id id = map->live->build_id_of(module);

        return pool_copy(&map->module_keys.pool, span_of_bytes(id.bytes, id.length));
    }

    const uint32_t listed = names_find(&map->build_id_paths, module->path);

    return listed == NONE ? (struct span){0} : map->build_ids.items[listed];
}

static uint32_t define_module(struct memory_map *map, struct module *module)
{
    if (module->build_id.length == 0 && module->version != VERSION_OVERWRITTEN)
        module->build_id = find_build_id(map, module);
    return writer_module(map->writer, module);
}

/* Its id in the stream, where it is defined when first asked for. */
static uint32_t module_id(struct memory_map *map, struct mapped_module *mapped)
{
    if (UNLIKELY(!mapped->frames.writer)) {
        mapped->frames.writer = map->writer;
        mapped->frames.module =
            mapped == &map->unknown ? NONE : define_module(map, &mapped->module);
    }
    return mapped->frames.module;
}

static uint32_t frame_in_module(struct memory_map *map, struct mapped_module *mapped,
                                uint64_t address, bool is_return)
{
    const enum frame_kind kind = is_return ? FRAME_RETURN : FRAME_INSTRUCTION;

    module_id(map, mapped);
    if (LIKELY(mapped->symbol.length == 0))
        return frame_table_id(&mapped->frames, kind, address);

    const uint32_t next = map->writer->part.frames;
    const uint32_t frame = frame_table_id(&mapped->frames, kind, address);

    if (frame == next)
        writer_name(map->writer, frame,
                    &(struct frame_name){address, address - mapped->module.base, mapped->symbol});
    return frame;
}

/*
 * A forked process lists the code that it compiles in its own JIT map, though an ancestor mapped
 * the memory. Inherited code may be listed only in the ancestors' maps.
 */
static uint32_t module_in_process(struct memory_map *map, const struct process *process,
                                  uint32_t place)
{
    const struct module *mapped = &map->modules.items[place].module;

    if (process->fork == 0 || mapped->kind != MODULE_ANONYMOUS)
        return place;

    const struct jit_fork *fork = &map->forks.items[process->fork - 1];
    const uint32_t pid = fork->pid;
    const uint64_t key = pair_key(process->fork, place);
    struct output inherited = {0};

    if (mapped->base == pid)
        return place;
    if (map_get(&map->inherited_modules, key) != NONE)
        return map_get(&map->inherited_modules, key);
    for (int count = 1; count < ANCESTORS_MAX && fork->parent_fork != 0; count++) {
        fork = &map->forks.items[fork->parent_fork - 1];
        if (fork->pid == mapped->base)
            break;

        char *path = jit_map_path(map, fork->pid, process->root);

        output_format(&inherited, "%s ", path);
        free(path);
    }
    output_span(&inherited, mapped->path);
    place = jit_module_place(map, pid, process->root, output_contents(&inherited));
    output_free(&inherited);
    map_put(&map->inherited_modules, key, place);
    return place;
}

static const struct mapping *find_in_kernel(const struct memory_map *map, uint64_t address)
{
    const struct mapping *mapping = space_find(map->kernel_symbols, address);

    if (mapping)
        return mapping;
    mapping = space_find(map->kernel_modules, address);
    return mapping && address < map->modules.items[mapping->id].end ? mapping : NULL;
}

static uint32_t find_frame(struct memory_map *map, const struct process *process, uint32_t mode,
                           uint64_t address, bool is_return)
{
    const struct mapping *mapping = NULL;
    struct mapped_module *mapped = &map->unknown;

    if (mode == MISC_KERNEL)
        mapping = find_in_kernel(map, address);
    else if (mode == MISC_USER)
        mapping = space_find(process->space, address);
    if (mapping) {
        const uint32_t place = module_in_process(map, process, mapping->id);

        mapped = &map->modules.items[place];
        address += mapping->bias;
    } else if (mode == MISC_KERNEL) {
        if (map->kernel_plus_one == 0)
            add_to_kernel(map, &(struct new_mapping){true, .path = span_of(KERNEL_PATH)});
        mapped = &map->modules.items[map->kernel_plus_one - 1];
    }
    return frame_in_module(map, mapped, address, is_return);
}

uint32_t memory_map_frame(struct memory_map *map, const struct process *process, uint32_t mode,
                          uint64_t address, bool is_return)
{
    const uint64_t version = mode == MISC_KERNEL ? map->kernel_changes : process->version;
    const uint64_t context = ((version + 1) * (MISC_MODE_MASK + 1) + mode) * 2 + is_return;
    struct recent_frame *recent =
        &map->recent[address * HASH_MULTIPLIER >> (64 - RECENT_FRAME_BITS)];

    if (UNLIKELY(recent->address != address || recent->context != context))
        *recent = (struct recent_frame){address, context,
                                        find_frame(map, process, mode, address, is_return)};
    return recent->frame;
}

bool memory_map_is_go(struct memory_map *map, const struct process *process, uint64_t address)
{
    const struct mapping *mapping = space_find(process->space, address);
    struct mapped_module *mapped = mapping ? &map->modules.items[mapping->id] : NULL;

    if (!mapped)
        return false;
    if (!mapped->is_go_sought)
        mapped->has_go_code = map->live->has_go_code(&mapped->module);
    mapped->is_go_sought = true;
    return mapped->has_go_code;
}

void memory_map_write_code(struct memory_map *map, const struct process *process, uint32_t thread)
{
    const struct space *code = process->has_data ? process->code : process->space;
    ARRAY(struct code_mapping) list = {0};

    for (uint64_t start = 0, end; start < UINT64_MAX; start = end) {
        const struct mapping *mapping = space_find(code, start);

        end = min_u64(space_next_start(code, start), mapping ? mapping->end : UINT64_MAX);
        if (!mapping || mapping->id == NONE)
            continue;

        const uint32_t place = module_in_process(map, process, mapping->id);

        array_push(&list, (struct code_mapping){start, end, start + mapping->bias,
                                                module_id(map, &map->modules.items[place])});
    }
    writer_mappings(map->writer, thread, list.items, list.count);
    array_free(&list);
}

void memory_map_free(struct memory_map *map)
{
    for (size_t i = 0; i < map->modules.count; i++)
        frame_table_free(&map->modules.items[i].frames);
    for (size_t i = 0; i < map->processes.count; i++) {
        space_release(map->processes.items[i].space);
        space_release(map->processes.items[i].code);
    }
    frame_table_free(&map->unknown.frames);
    space_release(map->kernel_modules);
    space_release(map->kernel_symbols);
    array_free(&map->forks);
    map_free(&map->inherited_modules);
    array_free(&map->modules);
    names_free(&map->module_keys);
    array_free(&map->processes);
    map_free(&map->process_places);
    names_free(&map->build_id_paths);
    array_free(&map->build_ids);
}
