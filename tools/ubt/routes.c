#include "tools/ubt/routes.h"

#include <errno.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "common/io/child.h"
#include "common/io/descriptor.h"

/* Does nothing if the tool is already asked. One that cannot be run is an error only if needed. */
static void ask_for_help(struct route *route, const char *directory, bool is_needed)
{
    if (route->child > 0)
        return;

    char *path = format_string("%s/ubt-%s", directory, route->name);
    const char *const arguments[] = {path, "--help", NULL};
    int ends[2];

    descriptor_make_pipe(ends);
    route->child = child_run(arguments, STDIN_FILENO, ends[1]);
    if (route->child < 0 && is_needed)
        fail("%s: cannot run: %s", path, strerror(errno));
    if (route->child < 0)
        close(ends[0]);
    close(ends[1]);
    route->from_child = ends[0];
    free(path);
}

static void read_help(struct route *route)
{
    enum {
        CHUNK = 4096
    };
    struct output *help = &route->help;

    for (ssize_t size;
         (size = descriptor_read(route->from_child, output_reserve(help, CHUNK), CHUNK)) > 0;)
        help->used += (size_t)size;
    output_char(help, '\0');
    close(route->from_child);
    child_wait(route->child);
}

/* Takes apart, in place, a line of options_print_help(): "  -m, --map FILE   what it does". */
static bool parse_option(char *line, struct option_spec *spec)
{
    enum {
        LETTER = 3,
        DASHES = 6
    };

    if (strlen(line) <= DASHES || strncmp(line, "  ", 2) != 0 ||
        strncmp(line + DASHES, "--", 2) != 0)
        return false;

    char *name = line + DASHES + 2, *help = strstr(name, "  ");

    if (!help)
        return false;
    *help++ = '\0';

    char *value = strchr(name, ' ');

    if (value)
        *value++ = '\0';
    *spec = (struct option_spec){line[LETTER] == ' ' ? OPTION_LONG_ONLY : line[LETTER], name, value,
                                 help};
    return true;
}

static const struct option_spec *options_of(const struct routes *routes, struct route *route)
{
    if (route->options.count > 0)
        return route->options.items;
    ask_for_help(route, routes->directory, true);
    read_help(route);
    for (char *line = (char *)route->help.buffer, *end; (end = strchr(line, '\n'));
         line = end + 1) {
        struct option_spec spec;

        *end = '\0';
        if (parse_option(line, &spec))
            array_push(&route->options, spec);
    }
    array_push(&route->options, (struct option_spec){0});
    return route->options.items;
}

void routes_parse(struct routes *routes, const char *directory, const char *const names[], int argc,
                  char *const argv[], bool operand_ends_options)
{
    const struct option_spec *tables[ROUTES_MAX + 1] = {0};

    *routes = (struct routes){.directory = directory};
    for (; names[routes->count]; routes->count++)
        routes->items[routes->count].name = names[routes->count];
    routes->line = options_parse(tables, argc, argv, operand_ends_options);
    for (size_t i = 0; i < routes->count && routes->line.error; i++) {
        /* The next tool starts meanwhile, in case it is needed. */
        for (size_t next = i; next <= i + 1 && next < routes->count; next++)
            ask_for_help(&routes->items[next], directory, false);
        tables[i] = options_of(routes, &routes->items[i]);
        options_free(&routes->line);
        routes->line = options_parse(tables, argc, argv, operand_ends_options);
    }
    /* Waits for the tool that was started in vain, if there is one. */
    for (size_t i = 0; i < routes->count && routes->items[i].child > 0; i++)
        options_of(routes, &routes->items[i]);
}

void routes_free(struct routes *routes)
{
    options_free(&routes->line);
    for (size_t i = 0; i < routes->count; i++) {
        output_free(&routes->items[i].help);
        array_free(&routes->items[i].options);
    }
}

bool routes_lead_to(const struct routes *routes, const struct given_option *option,
                    const char *name)
{
    for (const struct route *route = routes->items; route < routes->items + routes->count; route++)
        for (size_t i = 0; i < route->options.count; i++)
            if (option->spec == &route->options.items[i])
                return strcmp(route->name, name) == 0;
    return false;
}

bool routes_tool_has(struct routes *routes, const char *name, const struct given_option *option)
{
    struct route *route = routes->items;

    while (strcmp(route->name, name) != 0)
        route++;
    for (const struct option_spec *spec = options_of(routes, route); spec->name; spec++)
        if (strcmp(spec->name, option->spec->name) == 0)
            return true;
    return false;
}
