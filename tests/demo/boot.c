/*
 * A pretend boot loader to trace: `boot FILE` runs for about 40 ms and writes its trace to FILE.
 * The two hook calls make every function longer than a granule, so no two start in the same one.
 */
#include <stdio.h>

#include "tests/demo/recorder.h"

enum {
    BLOCK_SIZE = 4096,
    KERNEL_BLOCKS = 48,
    TREE_DEPTH = 3,
};

static uint8_t kernel[KERNEL_BLOCKS][BLOCK_SIZE];

static void udelay(unsigned microseconds)
{
    const uint64_t end = recorder_now() + microseconds;

    while (recorder_now() < end)
        continue;
}

static void serial_putc(void)
{
    udelay(87); /* a character at 115,200 baud */
}

static void serial_puts(const char *text)
{
    while (*text++)
        serial_putc();
}

static void clock_init(void)
{
    udelay(500);
}

static void dram_train_lane(void)
{
    udelay(900);
}

static void dram_init(void)
{
    for (int lane = 0; lane < 4; lane++)
        dram_train_lane();
}

static void board_init_f(void)
{
    clock_init();
    serial_puts("Pretend boot\n");
    dram_init();
}

static void device_probe(void)
{
    udelay(60);
}

/* NOLINTNEXTLINE(misc-no-recursion): the trace should have some */
static void scan_devices(int depth)
{
    device_probe();
    for (int child = 0; depth < TREE_DEPTH && child < 2; child++)
        scan_devices(depth + 1);
}

static void mmc_send_command(void)
{
    udelay(100);
}

static void mmc_init(void)
{
    udelay(2000);
    for (int i = 0; i < 8; i++)
        mmc_send_command();
}

static void phy_reset(void)
{
    udelay(18000);
}

static void ethernet_init(void)
{
    device_probe();
    phy_reset();
}

static void board_init_r(void)
{
    scan_devices(1);
    mmc_init();
    ethernet_init();
}

static void mmc_read_block(int block)
{
    mmc_send_command();
    for (int i = 0; i < BLOCK_SIZE; i++)
        kernel[block][i] = (uint8_t)(block + i);
}

static void load_kernel(void)
{
    for (int block = 0; block < KERNEL_BLOCKS; block++)
        mmc_read_block(block);
}

static uint32_t checksum_block(uint32_t sum, const uint8_t *block)
{
    for (int i = 0; i < BLOCK_SIZE; i++)
        sum = sum * 31 + block[i];
    return sum;
}

static bool verify_kernel(void)
{
    uint32_t sum = 1;

    for (int block = 0; block < KERNEL_BLOCKS; block++)
        sum = checksum_block(sum, kernel[block]);
    return sum != 0;
}

static void boot_kernel(void)
{
    load_kernel();
    serial_puts(verify_kernel() ? "Starting kernel\n" : "Bad kernel\n");
}

static void boot(void)
{
    board_init_f();
    board_init_r();
    boot_kernel();
}

/* Named as U-Boot's handler of `trace`: a log that ends inside it was stopped on purpose. */
static bool do_trace(const char *path)
{
    return recorder_save(path);
}

int main(int argc, char *argv[])
{
    if (argc != 2) {
        fputs("usage: boot FILE\n", stderr);
        return 2;
    }
    recorder_start();
    boot();
    if (do_trace(argv[1]))
        return 0;
    perror(argv[1]);
    return 2;
}
