#include "tools/ubt-symbolize/jit.h"

struct jit_sources jit_sources_of(const struct module *module, bool forced)
{
    struct jit_sources sources = {0};

    array_push(&sources.list, (struct jit_source){
                                  .pid = module->base, .map_path = module->path, .forced = forced});
    for (struct span rest = module->anchor; rest.length > 0;)
        array_push(&sources.list,
                   (struct jit_source){.map_path = span_take_word(&rest), .forced = forced});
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
    if (trace_fact(trace, FACT_JITDUMP).length == 0)
        return;
    for (size_t i = 0; !source->dump && i < trace->part.facts.count; i++) {
        const struct fact *fact = &trace->part.facts.items[i];

        if (span_is(fact->key, FACT_JITDUMP) &&
            span_equal(pid_in_name(fact->value), pid_in_name(source->map_path))) {
            source->dump_path = fact->value;
            source->dump =
                search_jitdump(search, fact->value, source->map_path, search_origin(search, trace));
        }
    }
}

/* The name and the header both have the pid that the process sees in its own namespace. */
bool jit_source_has_foreign_dump(const struct jit_source *source)
{
    uint64_t pid;

    return source->dump && source->dump->dump.pid != 0 &&
           span_to_decimal(pid_in_name(source->dump_path), &pid) && pid != source->dump->dump.pid;
}

bool jit_source_has_foreign_map(const struct jit_source *source)
{
    return source->map && source->pid != 0 && source->map->last_writer != 0 &&
           source->map->last_writer != source->pid;
}

const char *jit_source_dump_damage(const struct jit_source *source)
{
    const struct jit_file *file = source->dump;

    if (!file || file->dump.problem)
        return file ? file->dump.problem : NULL;
    if (file->map.size == 0)
        return "it is empty";
    return file->map.list.count == 0 ? "it ends before its first function" : NULL;
}

static struct jit_match find_in_file(struct jit_file *file, uint64_t address)
{
    const struct jit_match match = jit_map_find(&file->map, address);

    file->was_of_use |= match.listing != JIT_UNLISTED;
    return match;
}

/* A lost record may have put another function at any address. */
static struct jit_match find_in_dump(const struct jit_source *source, uint64_t address)
{
    struct jit_file *file = source->dump;
    const struct jit_match match = find_in_file(file, address);

    if (jit_match_has_name(&match) && file->dump.problem)
        return (struct jit_match){.listing = JIT_PERHAPS_REPLACED};
    return match;
}

static struct jit_match find_in_source(const struct jit_source *source, uint64_t address,
                                       uint64_t batch)
{
    struct jit_match match = {.listing = JIT_UNLISTED};

    if (source->dump) {
        jit_file_update(source->dump, batch);
        if (!jit_source_has_foreign_dump(source))
            match = find_in_dump(source, address);
    }
    if (source->map && !jit_source_has_foreign_map(source) &&
        (match.listing == JIT_UNLISTED || match.listing == JIT_PERHAPS_REPLACED)) {
        jit_file_update(source->map, batch);

        const struct jit_match in_map = find_in_file(source->map, address);

        if (in_map.listing != JIT_UNLISTED)
            return in_map;
    }
    return match.listing == JIT_PERHAPS_REPLACED && source->forced
               ? find_in_file(source->dump, address)
               : match;
}

/* Whether the process wrote a map or a jitdump of which some or all cannot be read. */
static bool has_lost_records(const struct jit_source *source)
{
    return jit_source_has_foreign_map(source) ||
           (source->dump_path.length > 0 && (!source->dump || jit_source_dump_damage(source) ||
                                             jit_source_has_foreign_dump(source)));
}

/*
 * After a fork, parent and child put different functions at the same addresses. So an ancestor's
 * names count only if the child is known to have put nothing there.
 */
static struct jit_match find_in_files(const struct jit_sources *sources, uint64_t address,
                                      uint64_t batch)
{
    for (size_t i = 0; i < sources->list.count; i++) {
        const struct jit_match match = find_in_source(&sources->list.items[i], address, batch);

        if (match.listing != JIT_UNLISTED || has_lost_records(&sources->list.items[i]))
            return match;
    }
    return (struct jit_match){.listing = JIT_UNLISTED};
}

static void seek_all_files(struct jit_sources *sources, struct search *search,
                           const struct trace *trace, uint64_t batch)
{
    for (size_t i = 0; i < sources->list.count && sources->sought_in_batch != batch; i++)
        seek_files(&sources->list.items[i], search, trace);
    sources->sought_in_batch = batch;
}

struct jit_match jit_sources_find(struct jit_sources *sources, struct search *search,
                                  const struct trace *trace, uint64_t address, uint64_t batch)
{
    seek_all_files(sources, search, trace, batch);

    const struct jit_match match = find_in_files(sources, address, batch);

    if (jit_match_has_name(&match))
        array_push(&sources->named, address);
    return match;
}

/*
 * A time namespace gives a process a monotonic clock with another zero, and the recording does not
 * show that. So the dump's times must also reach into the recording's.
 */
static bool shares_clock(const struct jitdump *dump, const struct trace *trace)
{
    return !dump->has_cpu_times && trace_fact(trace, FACT_MONOTONIC).length > 0 &&
           dump->last_time >= trace->part.start;
}

bool jit_sources_name_by_time(struct jit_sources *sources, struct search *search,
                              const struct trace *trace, uint64_t address, uint64_t batch)
{
    const struct jit_source *own = &sources->list.items[0];

    seek_all_files(sources, search, trace, batch);
    if (!own->dump)
        return false;
    jit_file_update(own->dump, batch);
    if (jit_source_has_foreign_dump(own) || !shares_clock(&own->dump->dump, trace) ||
        find_in_dump(own, address).listing < JIT_SEVERAL_TIERS)
        return false;
    array_push(&sources->timed,
               (struct timed_address){address, address_map_find(&own->dump->map.places, address)});
    return true;
}

uint32_t jit_sources_find_at(struct jit_sources *sources, uint64_t address, uint64_t time,
                             struct symbol *symbol)
{
    const struct jit_file *file = sources->list.items[0].dump;
    const uint32_t index =
        jit_replay_find(&sources->replay, &file->dump, &file->map, address, time);

    if (index != NONE)
        *symbol = file->map.list.items[index];
    return index;
}

uint64_t jit_sources_count_outdated(const struct jit_sources *sources, uint64_t batch)
{
    uint64_t count = 0;

    for (size_t i = 0; i < sources->named.count; i++)
        count +=
            find_in_files(sources, sources->named.items[i], batch).listing == JIT_SEVERAL_FUNCTIONS;
    for (size_t i = 0; i < sources->timed.count; i++) {
        const struct timed_address *timed = &sources->timed.items[i];
        struct jit_file *dump = sources->list.items[0].dump;

        jit_file_update(dump, batch);
        count += address_map_find(&dump->map.places, timed->address) != timed->last_function;
    }
    return count;
}

void jit_sources_free(struct jit_sources *sources)
{
    array_free(&sources->list);
    array_free(&sources->named);
    array_free(&sources->timed);
    jit_replay_free(&sources->replay);
}
