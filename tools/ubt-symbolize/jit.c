#include "tools/ubt-symbolize/jit.h"

struct jit_sources jit_sources_of(const struct module *module)
{
    struct jit_sources sources = {0};

    array_push(&sources.list, (struct jit_source){.map_path = module->path});
    for (struct span rest = module->anchor; rest.length > 0;)
        array_push(&sources.list, (struct jit_source){.map_path = span_take_word(&rest)});
    return sources;
}

/* Of perf-PID.map or jit-PID.dump. */
static struct span pid_in_name(struct span path)
{
    struct span name = span_basename(path);

    span_take_until(&name, '-');
    return span_take_until(&name, '.');
}

static void seek_files(struct jit_source *source, struct search *search, const struct trace *trace)
{
    if (!source->map)
        source->map = search_jit_map(search, source->map_path, search_origin(search, trace));
    if (trace_fact(trace, "jitdump").length == 0)
        return;
    for (size_t i = 0; !source->dump && i < trace->part.facts.count; i++) {
        const struct fact *fact = &trace->part.facts.items[i];

        if (span_is(fact->key, "jitdump") &&
            span_equal(pid_in_name(fact->value), pid_in_name(source->map_path))) {
            source->dump_path = fact->value;
            source->dump =
                search_jitdump(search, fact->value, source->map_path, search_origin(search, trace));
        }
    }
}

static struct jit_name find_in(const struct jit_source *source, uint64_t address, uint64_t batch)
{
    struct jit_name name = {.may_change = source->dump != NULL};

    if (source->dump) {
        jit_file_update(source->dump, batch);
        name.is_reused = jitdump_has_reused(&source->dump->dump, address);
        name.symbol = name.is_reused ? NULL : jit_map_find(&source->dump->map, address);
    }
    if (source->map && !name.symbol && !name.is_reused) {
        jit_file_update(source->map, batch);
        name.symbol = jit_map_find(&source->map->map, address);
        name.may_change |= jit_map_is_unfinished(&source->map->map, name.symbol);
    }
    return name;
}

struct jit_name jit_sources_find(struct jit_sources *sources, struct search *search,
                                 const struct trace *trace, uint64_t address, uint64_t batch)
{
    struct jit_name name = {0};

    for (size_t i = 0; i < sources->list.count; i++) {
        struct jit_source *source = &sources->list.items[i];

        if (sources->sought_in_batch != batch)
            seek_files(source, search, trace);
        sources->has_file |= source->map || source->dump;
        if (!name.symbol && !name.is_reused)
            name = find_in(source, address, batch);
    }
    sources->sought_in_batch = batch;
    return name;
}
