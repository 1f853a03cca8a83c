#include "tools/ubt-symbolize/demangle.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "common/io/child.h"
#include "common/io/descriptor.h"
#include "tools/ubt-symbolize/shorten.h"

enum {
    LONGEST_REQUEST = 32000, /* c++filt splits a word of 32 KiB */
    /* A mangled name refers back to its own parts, so a short one can expand enormously. */
    LONGEST_ANSWER = 1 << 20,
    TIMEOUT_MS = 10000,
    READ_SIZE = 1 << 16,
    /* About what c++filt needs for a name. */
    ANSWER_NS = 2000,
    PAUSE_ANSWERS_MIN = 16,
    PAUSE_ANSWERS_MAX = 256,
};

static const char ENDED_EARLY[] = "ended early";

static bool is_symbol_character(char c)
{
    return is_digit(c) || is_letter(c) || c == '_' || c == '$' || c == '.';
}

/* The part that is mangled, which may have @plt after it; empty if there is none. */
static struct span mangled_part(struct span name)
{
    size_t length = 0;

    while (length < name.length && is_symbol_character(name.data[length]))
        length++;
    if (length > LONGEST_REQUEST || (length < name.length && name.data[length] != '@'))
        return (struct span){0};
    return (struct span){name.data, length};
}

uint32_t demangler_ask(struct demangler *demangler, struct span name)
{
    if (!span_starts_with(name, "_Z") && !span_starts_with(name, "_R"))
        return NONE;

    const uint32_t known = names_find(&demangler->mangled, name);
    const struct span part = known == NONE ? mangled_part(name) : (struct span){0};

    if (part.length == 0)
        return known;
    if (!demangler->failure) {
        output_span(&demangler->requests, part);
        output_char(&demangler->requests, '\n');
    }
    return names_intern(&demangler->mangled, name);
}

static void stop(struct demangler *demangler, const char *failure)
{
    child_stop(demangler->child);
    close(demangler->to_child[0]);
    close(demangler->to_child[1]);
    close(demangler->from_child);
    demangler->child = 0;
    demangler->failure = failure;
}

/* Both ends of the pipe to the child stay open here, so that its death raises no SIGPIPE. */
static void start(struct demangler *demangler)
{
    static const char *const gnu[] = {"c++filt", "--no-params", "--no-verbose", NULL};
    static const char *const other[] = {"c++filt", "-n", NULL};
    int ends[2];

    descriptor_make_pipe(demangler->to_child);
    descriptor_make_pipe(ends);
    fcntl(demangler->to_child[1], F_SETFL, O_NONBLOCK);
    demangler->from_child = ends[0];
    demangler->child =
        child_run(demangler->lacks_options ? other : gnu, demangler->to_child[0], ends[1]);
    close(ends[1]);
    if (demangler->child < 0)
        stop(demangler, "cannot be run");
}

static void keep_answer(struct demangler *demangler)
{
    const struct span name = names_text(&demangler->mangled, (uint32_t)demangler->plain.count);

    if (demangler->lacks_options) {
        char *full = copy_span(output_contents(&demangler->answer));

        output_clear(&demangler->answer);
        shorten_name(&demangler->answer, name, span_of(full));
        free(full);
    }
    output_span(&demangler->answer, span_after(name, span_find(name, "@")));
    array_push(&demangler->plain,
               pool_copy(&demangler->texts, output_contents(&demangler->answer)));
    output_clear(&demangler->answer);
}

static bool is_waiting(const struct demangler *demangler)
{
    return !demangler->failure && demangler->plain.count < names_count(&demangler->mangled);
}

static void receive(struct demangler *demangler)
{
    char bytes[READ_SIZE];
    const ssize_t got = descriptor_read(demangler->from_child, bytes, sizeof bytes);
    struct span text = {bytes, got > 0 ? (size_t)got : 0};

    while (text.length > 0 && is_waiting(demangler)) {
        const size_t length = text.length;
        const struct span line = span_take_until(&text, '\n');

        output_span(&demangler->answer, line);
        if (line.length < length)
            keep_answer(demangler);
    }
    if (got <= 0)
        stop(demangler, ENDED_EARLY);
    else if (demangler->answer.used > LONGEST_ANSWER)
        stop(demangler, "gave a name of over 1 MiB");
}

/* c++filt writes each answer by itself, and waking up for each costs more than the answer. */
static void pause_for_answers(const struct demangler *demangler)
{
    const size_t awaited = names_count(&demangler->mangled) - demangler->plain.count;

    if (awaited >= PAUSE_ANSWERS_MIN)
        nanosleep(&(struct timespec){0, (long)min_u64(awaited, PAUSE_ANSWERS_MAX) * ANSWER_NS},
                  NULL);
}

static void exchange(struct demangler *demangler)
{
    struct span unsent = output_contents(&demangler->requests);

    if (is_waiting(demangler) && demangler->child == 0)
        start(demangler);
    while (is_waiting(demangler)) {
        struct pollfd ends[] = {{demangler->from_child, POLLIN, 0},
                                {demangler->to_child[1], POLLOUT, 0}};
        const int ready = poll(ends, unsent.length > 0 ? 2 : 1, TIMEOUT_MS);
        const ssize_t sent = ends[1].revents ? write(ends[1].fd, unsent.data, unsent.length) : 0;

        if (sent > 0)
            unsent = span_after(unsent, (size_t)sent);
        if (ready == 0 || ((ready < 0 || sent < 0) && errno != EINTR && errno != EAGAIN))
            stop(demangler, "does not answer");
        else if (ends[0].revents)
            receive(demangler);
        if (is_waiting(demangler))
            pause_for_answers(demangler);
    }
}

void demangler_wait(struct demangler *demangler)
{
    exchange(demangler);
    /* LLVM's c++filt refuses GNU's options. */
    if (demangler->failure == ENDED_EARLY && demangler->plain.count == 0 &&
        !demangler->lacks_options) {
        demangler->lacks_options = true;
        demangler->failure = NULL;
        output_clear(&demangler->answer);
        exchange(demangler);
    }
    output_clear(&demangler->requests);
}

struct span demangler_answer(const struct demangler *demangler, uint32_t id)
{
    return id < demangler->plain.count ? demangler->plain.items[id] : (struct span){0};
}

void demangler_free(struct demangler *demangler)
{
    if (demangler->child > 0)
        stop(demangler, NULL);
    names_free(&demangler->mangled);
    array_free(&demangler->plain);
    pool_free(&demangler->texts);
    output_free(&demangler->requests);
    output_free(&demangler->answer);
}
