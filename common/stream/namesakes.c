#include "common/stream/namesakes.h"

struct span module_short_name(const struct module *module)
{
    struct span file = span_basename(module->path);

    if (module->kind == MODULE_KERNEL)
        return span_of("kernel");
    if (module->kind == MODULE_ANONYMOUS)
        return span_of("JIT");
    if (span_take_prefix(&file, "["))
        file = span_take_until(&file, ']');
    file.length = span_find(file, " (deleted)");
    if (module->kind == MODULE_KERNEL_MODULE)
        file.length = span_find(file, ".ko");
    else if (span_find(file, ".so.") < file.length)
        file.length = span_find(file, ".so.") + strlen(".so");
    return file.length > 0 ? file : span_of("firmware");
}

/* A copy of a file is the same module, whatever its name. */
static uint32_t identify(struct namesakes *namesakes, const struct module *module)
{
    const uint32_t named = names_intern(&namesakes->modules, module_short_name(module));

    if (module->build_id.length == 0)
        return named;

    const uint32_t build = names_intern(&namesakes->build_ids, module->build_id);

    if (build == namesakes->by_build_id.count)
        array_push(&namesakes->by_build_id, named);
    return namesakes->by_build_id.items[build];
}

void namesakes_put(struct output *text, struct span name, struct span module)
{
    const char *mark = span_ends_with(name, KERNEL_MARK) ? KERNEL_MARK : "";

    name.length -= strlen(mark);
    output_span(text, name);
    output_format(text, " [%.*s]%s", SPAN_ARGS(module), mark);
}

static bool is_program(const struct module *module)
{
    const struct span file = span_basename(module->path);

    return module->kind == MODULE_FILE && !span_starts_with(file, "[") &&
           !span_ends_with(module_short_name(module), ".so");
}

static void add_function(struct namesakes *namesakes, uint32_t label, struct namesake function)
{
    array_extend(&namesakes->functions, (size_t)label + 1);
    namesakes->functions.items[label] = function;
    namesakes->functions.items[function.first].programs += function.is_in_program;
    namesakes->functions.items[function.first].is_shared |= function.is_shared;
}

uint32_t namesakes_label(struct namesakes *namesakes, struct names *labels, uint32_t label,
                         const struct module *module, uint32_t id)
{
    array_extend(&namesakes->part_modules, (size_t)id + 1);

    struct namesake_module *known = &namesakes->part_modules.items[id];

    if (known->id_plus_one == 0)
        *known = (struct namesake_module){identify(namesakes, module) + 1, is_program(module)};

    const uint32_t owner = known->id_plus_one - 1;
    const struct namesake first = namesakes_at(namesakes, label);
    const bool is_shared = first.name.length > 0;

    if (is_shared && first.module == owner)
        return label;

    const struct namesake function = {names_text(labels, label), owner, label,
                                      .is_in_program = known->is_program, .is_shared = is_shared};
    struct output text = {0};

    if (is_shared) {
        namesakes_put(&text, function.name, names_text(&namesakes->modules, owner));
        label = names_intern(labels, output_contents(&text));
        output_free(&text);
    }
    if (namesakes_at(namesakes, label).name.length == 0)
        add_function(namesakes, label, function);
    return label;
}

void namesakes_qualify(struct namesakes *namesakes, struct names *labels, uint32_t label)
{
    const struct namesake function = namesakes_at(namesakes, label);
    struct output text = {0};

    if (!function.is_shared)
        return;
    if (function.is_in_program && namesakes_at(namesakes, function.first).programs == 1)
        output_span(&text, function.name);
    else
        namesakes_put(&text, function.name, names_text(&namesakes->modules, function.module));
    names_rename(labels, label, output_contents(&text));
    output_free(&text);
}

bool namesakes_match(const struct namesakes *namesakes, const struct names *labels, uint32_t label,
                     struct patterns *patterns)
{
    const struct namesake function = namesakes_at(namesakes, label);

    return patterns_match(patterns, names_text(labels, label).data) ||
           (function.is_shared && patterns_match(patterns, function.name.data));
}

void namesakes_free(struct namesakes *namesakes)
{
    array_free(&namesakes->functions);
    names_free(&namesakes->modules);
    names_free(&namesakes->build_ids);
    array_free(&namesakes->by_build_id);
    array_free(&namesakes->part_modules);
}
