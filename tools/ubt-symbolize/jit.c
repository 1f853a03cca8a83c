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

static struct jit_match find_in_file(struct jit_file *file, uint64_t address, uint64_t batch)
{
    if (!file)
        return (struct jit_match){.listing = JIT_UNLISTED};
    jit_file_update(file, batch);
    return jit_map_find(&file->map, address);
}

static struct jit_match find_in_files(const struct jit_sources *sources, uint64_t address,
                                      uint64_t batch)
{
    struct jit_match match = {.listing = JIT_UNLISTED};

    for (size_t i = 0; i < sources->list.count && match.listing == JIT_UNLISTED; i++) {
        const struct jit_source *source = &sources->list.items[i];

        match = find_in_file(source->dump, address, batch);
        if (match.listing == JIT_UNLISTED)
            match = find_in_file(source->map, address, batch);
    }
    return match;
}

struct jit_match jit_sources_find(struct jit_sources *sources, struct search *search,
                                  const struct trace *trace, uint64_t address, uint64_t batch)
{
    for (size_t i = 0; i < sources->list.count && sources->sought_in_batch != batch; i++) {
        struct jit_source *source = &sources->list.items[i];

        seek_files(source, search, trace);
        sources->has_file |= source->map || source->dump;
    }
    sources->sought_in_batch = batch;

    const struct jit_match match = find_in_files(sources, address, batch);

    if (jit_match_has_name(&match))
        array_push(&sources->named, address);
    return match;
}

uint64_t jit_sources_count_outdated(const struct jit_sources *sources, uint64_t batch)
{
    uint64_t count = 0;

    for (size_t i = 0; i < sources->named.count; i++)
        count +=
            find_in_files(sources, sources->named.items[i], batch).listing == JIT_SEVERAL_FUNCTIONS;
    return count;
}

void jit_sources_free(struct jit_sources *sources)
{
    array_free(&sources->list);
    array_free(&sources->named);
}
