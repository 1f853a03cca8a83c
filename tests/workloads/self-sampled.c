/*
 * self-sampled COUNT: takes so many samples of itself, each with its registers and a copy of its
 * stack, and prints them as lines for mkperf. So it needs no perf, and runs under qemu-user. It is
 * for x86-64, AArch64 and 32-bit Arm. Its functions have frames of different shapes.
 */
#define _GNU_SOURCE /* the registers in ucontext_t */
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <ucontext.h>

#define FUNCTION __attribute__((noinline))

enum {
    SAMPLES_MAX = 2000,
    COPY_SIZE = 16384,
    REGISTERS_MAX = 33,
};

struct sample {
    unsigned long registers[REGISTERS_MAX]; /* in perf's order */
    size_t size;
    unsigned char stack[COPY_SIZE];
};

#if defined __x86_64__
enum {
    REGISTERS = 20,
    SP = 7,
    PC = 8
};
static const char MASK[] = "0xff0fff";

static void save_registers(unsigned long *to, const mcontext_t *from)
{
    static const int order[] = {REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI, REG_RBP,
                                REG_RSP, REG_RIP, REG_EFL, REG_EFL, REG_EFL, REG_R8,  REG_R9,
                                REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};

    for (int i = 0; i < REGISTERS; i++)
        to[i] = (unsigned long)from->gregs[order[i]];
}
#elif defined __aarch64__
enum {
    REGISTERS = 33,
    SP = 31,
    PC = 32
};
static const char MASK[] = "0x1ffffffff";

static void save_registers(unsigned long *to, const mcontext_t *from)
{
    memcpy(to, from->regs, sizeof from->regs);
    to[SP] = from->sp;
    to[PC] = from->pc;
}
#else
enum {
    REGISTERS = 16,
    SP = 13,
    PC = 15
};
static const char MASK[] = "0xffff";

static void save_registers(unsigned long *to, const mcontext_t *from)
{
    memcpy(to, &from->arm_r0, REGISTERS * sizeof *to);
}
#endif

static struct sample samples[SAMPLES_MAX];
static volatile sig_atomic_t taken;
static volatile sig_atomic_t has_begun; /* setitimer() has no unwind table on Arm */
static int wanted;
static uintptr_t stack_top;
static volatile int sink;
static const char *volatile text = "seven";

static void take_sample(int number, siginfo_t *info, void *context)
{
    struct sample *sample = &samples[taken];

    (void)number, (void)info;
    if (!has_begun || taken == wanted)
        return;
    save_registers(sample->registers, &((const ucontext_t *)context)->uc_mcontext);
    sample->size = stack_top - sample->registers[SP];
    if (sample->size > COPY_SIZE)
        sample->size = COPY_SIZE;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    memcpy(sample->stack, (const void *)sample->registers[SP], sample->size);
    taken++;
}

static FUNCTION int leaf(int n)
{
    sink = n;
    return sink * 3 + 1;
}

static FUNCTION int large_frame(int n)
{
    volatile char buffer[1500];

    buffer[n & 1023] = (char)leaf(n);
    return leaf(buffer[n & 1023]) + n;
}

static FUNCTION int variadic(int count, ...)
{
    va_list values;
    int sum = 0;

    va_start(values, count);
    while (count-- > 0)
        sum += leaf(va_arg(values, int));
    va_end(values);
    return sum;
}

static FUNCTION int floating(double x)
{
    const double first = x * leaf((int)x);

    return (int)(first + x * leaf((int)first));
}

static FUNCTION int realigned(int n)
{
    volatile char *varying = __builtin_alloca((size_t)(n & 63) + 1);
    _Alignas(64) volatile int aligned = n;

    varying[0] = (char)leaf(aligned);
    return large_frame(varying[0]) + aligned;
}

static FUNCTION int through_stub(void)
{
    return (int)strlen(text) + 1;
}

static FUNCTION void handler(int number)
{
    for (int i = 0; i < 200; i++)
        sink = leaf(number + i);
}

static FUNCTION int signalled(void)
{
    return raise(SIGUSR1) + 1;
}

static FUNCTION int outer(int n)
{
    int sum = variadic(2, n & 255, 1);

    sum += floating(n & 255) + realigned(n & 255) + through_stub();
    return n % 32 == 0 ? sum + signalled() : sum;
}

static void print_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[4096];

    while (maps && fgets(line, sizeof line, maps)) {
        char *rest;
        const unsigned long start = strtoul(line, &rest, 16);
        const unsigned long end = strtoul(rest + 1, &rest, 16);
        const char *path = strpbrk(rest, "/[");

        printf("mmap start=%lu length=%lu offset=%lu%s path=%s", start, end - start,
               strtoul(rest + 5, NULL, 16), rest[3] == 'x' ? "" : " data",
               path ? path : "//anon\n");
    }
    if (maps)
        fclose(maps);
}

static void print_sample(const struct sample *sample)
{
    static char hex[2 * COPY_SIZE + 1];

    printf("sample ip=%lu abi=%zu stack=%d regs=", sample->registers[PC], sizeof(long) / 4,
           COPY_SIZE);
    for (int i = 0; i < REGISTERS; i++)
        printf("%s%lu", i > 0 ? "," : "", sample->registers[i]);
    for (size_t i = 0; i < 2 * sample->size; i++)
        hex[i] = "0123456789abcdef"[sample->stack[i / 2] >> (i % 2 ? 0 : 4) & 15];
    printf(" copy=x:%.*s\n", (int)(2 * sample->size), hex);
}

int main(int argc, char *argv[])
{
    struct sigaction action = {.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART};
    const struct itimerval timer = {{0, 700}, {0, 700}};

    wanted = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0;
    if (wanted < 1 || wanted >= SAMPLES_MAX)
        return 2;
    stack_top = (uintptr_t)argv;
    signal(SIGUSR1, handler);
    sigaction(SIGALRM, &action, NULL);
    sink = outer(0);
    setitimer(ITIMER_REAL, &timer, NULL);
    has_begun = 1;
    for (int n = 0; taken < wanted; n++)
        sink = outer(n);
    signal(SIGALRM, SIG_IGN);
    printf("event fields=ip,tid,time,regs,stack regs_mask=%s\ncomm name=app\n", MASK);
    print_mappings();
    for (int i = 0; i < wanted; i++)
        print_sample(&samples[i]);
    return 0;
}
