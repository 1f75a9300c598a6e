#include "runtime/core/clock.h"

#include "common/base/syscall.h"
#include "runtime/core/clock_x86_64.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/auxv.h>

typedef int clock_function(clockid_t clock, struct timespec *time);

static int clock_by_system_call(clockid_t clock, struct timespec *time)
{
    return (int)SYSCALL(clock_gettime, clock, time);
}

static clock_function clock_at_first;
__attribute__((used)) static clock_function *_Atomic fast_clock = clock_at_first;
static _Atomic uintptr_t vdso_in_use;

/* The vDSO's pages cost as much as this many system calls, which is more than a short process
 * makes. */
static int clock_at_first(clockid_t clock, struct timespec *time)
{
    enum { CALLS_WORTH_VDSO = 32 };
    static _Atomic unsigned calls;

    if (++calls == CALLS_WORTH_VDSO)
        clock_init();
    return clock_by_system_call(clock, time);
}

static uint64_t nanoseconds(const struct timespec *time)
{
    return (uint64_t)time->tv_sec * 1000000000 + (uint64_t)time->tv_nsec;
}

/* The vDSO is mapped whole, section headers too, and its addresses are its file offsets. */
static uintptr_t find_in_vdso(const char *image, const char *name)
{
    const Elf64_Ehdr *header = (const void *)image;
    const Elf64_Shdr *sections = (const void *)(image + header->e_shoff);

    for (unsigned i = 0; i < header->e_shnum; i++) {
        if (sections[i].sh_type != SHT_DYNSYM)
            continue;
        const Elf64_Sym *symbols = (const void *)(image + sections[i].sh_offset);
        const char *names = image + sections[sections[i].sh_link].sh_offset;
        uintptr_t bias = (uintptr_t)image + sections[i].sh_offset - sections[i].sh_addr;
        for (size_t j = 0; j < sections[i].sh_size / sizeof *symbols; j++)
            if (symbols[j].st_value && strcmp(names + symbols[j].st_name, name) == 0)
                return bias + symbols[j].st_value;
    }
    return 0;
}

/* Asked for at the start: the thread that first needs it may have no errno to keep. */
static const char *vdso_image(void)
{
    static uintptr_t address = 1;

    if (address == 1) {
        int saved_errno = errno;
        address = getauxval(AT_SYSINFO_EHDR);
        errno = saved_errno;
    }
    return (const char *)address;
}

__attribute__((constructor)) static void ask_for_vdso(void)
{
    vdso_image();
}

void clock_init(void)
{
    const char *vdso = vdso_image();
    uintptr_t found = vdso ? find_in_vdso(vdso, "__vdso_clock_gettime") : 0;

    vdso_in_use = found ? (uintptr_t)vdso : 0;
    fast_clock = found ? (clock_function *)found : clock_by_system_call;
}

uint64_t clock_now(void)
{
    struct timespec time = {0};

    call_fast_clock(CLOCK_MONOTONIC, &time);
    return nanoseconds(&time);
}

struct timespec clock_coarse(void)
{
    struct timespec time = {0};

    call_fast_clock(CLOCK_MONOTONIC_COARSE, &time);
    return time;
}

uintptr_t clock_vdso(void)
{
    if (fast_clock == clock_at_first)
        clock_init();
    return vdso_in_use;
}

uint64_t clock_read(clockid_t clock)
{
    struct timespec time = {0};

    clock_by_system_call(clock, &time);
    return nanoseconds(&time);
}

uint32_t clock_tick(void)
{
    struct timespec tick = {0};

    SYSCALL(clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
    return tick.tv_nsec > 0 ? (uint32_t)tick.tv_nsec : 4000000;
}
