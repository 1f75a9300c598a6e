/* Gathers and scatters whose lanes each fault, on a page that the handler then opens. They must
 * count as they do with no fault. */
#include "check.h"

#include <signal.h>
#include <sys/mman.h>

enum { PAGE = 4096, LANES = 16 };

static char *pages;
static int offsets[LANES];
static long faults;

static void open_page(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    faults++;
    mprotect((void *)((uintptr_t)info->si_addr / PAGE * PAGE), PAGE, PROT_READ | PROT_WRITE);
}

static APART void touch_one(void)
{
    __asm__ volatile("movb $0, (%0)" ::"r"(pages) : "memory");
}

static APART void gather_8(void)
{
    __asm__ volatile("vmovdqu %1, %%ymm1; vpcmpeqd %%ymm12, %%ymm12, %%ymm12\n"
                     "vpgatherdd %%ymm12, (%0, %%ymm1), %%ymm0" ::"r"(pages),
                     "m"(offsets)
                     : "xmm0", "xmm1", "xmm12");
}

static APART void gather_4(void)
{
    __asm__ volatile("vmovdqu %1, %%xmm1; vpcmpeqd %%ymm2, %%ymm2, %%ymm2\n"
                     "vgatherdpd %%ymm2, (%0, %%xmm1), %%ymm0" ::"r"(pages),
                     "m"(offsets)
                     : "xmm0", "xmm1", "xmm2");
}

static APART void gather_12_of_16(void)
{
    __asm__ volatile("vmovdqu32 %1, %%zmm1; kmovw %2, %%k3\n"
                     "vpgatherdd (%0, %%zmm1), %%zmm0 %{%%k3%}" ::"r"(pages),
                     "m"(offsets), "r"(0x7777)
                     : "xmm0", "xmm1");
}

static APART void scatter_16(void)
{
    __asm__ volatile("vmovdqu32 %1, %%zmm1; kxnorw %%k1, %%k1, %%k1\n"
                     "vpscatterdd %%zmm0, (%0, %%zmm1) %{%%k1%}" ::"r"(pages),
                     "m"(offsets)
                     : "xmm1", "memory");
}

/* What the faults add to its counts. */
static struct exact_counts cost_of_faults(void (*work)(void))
{
    mprotect(pages, LANES * PAGE, PROT_NONE);
    faults = 0;
    struct exact_counts faulting = counts_of(work), calm = counts_of(work);
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        faulting.of[kind] -= calm.of[kind];
    return faulting;
}

static void check_lanes(void (*work)(void), long lanes)
{
    pages = mmap(NULL, LANES * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int lane = 0; lane < LANES; lane++)
        offsets[lane] = lane * PAGE;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = open_page, .sa_flags = SA_SIGINFO},
              NULL);
    struct exact_counts one = cost_of_faults(touch_one), all = cost_of_faults(work);
    CHECK_EQUAL(faults, lanes);
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        CHECK_EQUAL(all.of[kind], lanes * one.of[kind]);
}

static void avx2(void)
{
    check_lanes(gather_8, 8);
    check_lanes(gather_4, 4);
}

static void avx512(void)
{
    check_lanes(gather_12_of_16, 12);
    check_lanes(scatter_16, 16);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {{"avx2", avx2}, {"avx512", avx512}};

    return run_case(cases, COUNT_OF(cases), argv[argc - 1]);
}
