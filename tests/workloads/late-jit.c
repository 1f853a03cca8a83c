/*
 * usage: late-jit [early]
 * Spins in x86-64 code of its own making, and lists it as `compiled` in its JIT map only as it
 * exits. With "early", the map is there from the start, and ends in the middle of that name.
 */
#define _DEFAULT_SOURCE /* MAP_ANONYMOUS */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    ROUNDS = 1000000
};

int main(int argc, char *argv[])
{
    /* again: dec %edi; jnz again; ret */
    static const unsigned char code[] = {0xff, 0xcf, 0x75, 0xfc, 0xc3};
    const int is_early = argc > 1 && strcmp(argv[1], "early") == 0;
    void *memory = mmap(NULL, sizeof code, PROT_READ | PROT_WRITE | PROT_EXEC,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void (*compiled)(int);
    char path[32];

    if (memory == MAP_FAILED)
        return 1;
    memcpy(memory, code, sizeof code);
    memcpy(&compiled, &memory, sizeof compiled);
    snprintf(path, sizeof path, "/tmp/perf-%ld.map", (long)getpid());
    for (int at_exit = !is_early; at_exit <= 1; at_exit++) {
        while (at_exit && clock() < CLOCKS_PER_SEC * 6 / 10)
            compiled(ROUNDS);

        FILE *map = fopen(path, "w");

        if (!map)
            return 1;
        fprintf(map, "%p %zx %s", memory, sizeof code, at_exit ? "compiled\n" : "comp");
        fclose(map);
    }
    fprintf(stderr, "%s\n", path);
    return 0;
}
