#include "exact/native_actions.h"

#include "exact/assemble_x86_64.h"
#include "exact/engine.h"
#include "exact/glue.h"
#include "exact/origin.h"
#include "exact/signals.h"
#include "runtime/sampler/signal_set.h"

#include <string.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's second name */
int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

enum { SEARCHED_BYTES = 1024 };

/* mov $SYS_rt_sigaction, %eax; syscall. A jump takes the place of the move. */
static const uint8_t call[] = {0xb8, LE32(SYS_rt_sigaction), 0x0f, 0x05};
static uint8_t *_Atomic site;

uintptr_t native_action_return;

static uint8_t *find_call(void)
{
    uint8_t code[SEARCHED_BYTES];
    size_t size = read_memory(code, (uintptr_t)__sigaction, sizeof code);

    for (size_t at = 0; at + sizeof call <= size; at++)
        if (memcmp(code + at, call, sizeof call) == 0)
            return (uint8_t *)(uintptr_t)__sigaction + at;
    return NULL;
}

/* A thread that comes by meanwhile waits in a jump to itself. */
static void write_jump(uint8_t *place, const uint8_t *to)
{
    typedef uint16_t __attribute__((aligned(1), may_alias)) unaligned;
    const uint8_t jump[JUMP_BYTES] = {0xe9, LE32(to - (place + JUMP_BYTES))};

    *(volatile unaligned *)place = 0xfeeb;
    for (size_t i = 2; i < JUMP_BYTES; i++)
        ((volatile uint8_t *)place)[i] = jump[i];
    *(volatile unaligned *)place = (uint16_t)(jump[0] | jump[1] << 8);
}

void native_actions_follow(void)
{
    const uint8_t far_jump[] = {0xff, 0x25, LE32(2), 0, 0}; /* through the aligned word after it */
    const uintptr_t glue = (uintptr_t)glue_native_action;
    uint8_t *place = site ? NULL : find_call();
    uint8_t *island = place ? cache_map_near((uintptr_t)place, PAGE_BYTES) : NULL;

    if (!island)
        return;
    memcpy(island, far_jump, sizeof far_jump);
    memcpy(island + sizeof far_jump, &glue, sizeof glue);
    native_action_return = (uintptr_t)place + sizeof call;

    uintptr_t page = (uintptr_t)place / PAGE_BYTES * PAGE_BYTES;
    size_t size = (uintptr_t)place + JUMP_BYTES - page;
    if (SYSCALL(mprotect, page, size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return;
    site = place;
    write_jump(place, island);
    SYSCALL(mprotect, page, size, PROT_READ | PROT_EXEC);
}

bool native_actions_are_followed(void)
{
    return site;
}

long native_action_change(int number, uintptr_t action, uintptr_t old, size_t mask_size)
{
    unsigned long mask = change_real_mask(SIG_SETMASK, ~0UL);

    engine_lock();
    long result = signals_change_action(number, action, old, mask_size);
    engine_unlock();
    change_real_mask(SIG_SETMASK, mask);
    return result;
}

long native_action_change_here(int number, const struct kernel_action *action,
                               struct kernel_action *old)
{
    if (glue_context_if_translated())
        return SYSCALL(rt_sigaction, number, action, old, sizeof action->mask);
    return native_action_change(number, (uintptr_t)action, (uintptr_t)old, sizeof action->mask);
}

bool native_actions_has_changed(uintptr_t start, size_t size)
{
    uintptr_t changed = (uintptr_t)site;

    return changed && changed < start + size && changed + JUMP_BYTES > start;
}

size_t read_code(uint8_t *to, uintptr_t from, size_t size)
{
    uintptr_t changed = (uintptr_t)site;

    size = read_memory(to, from, size);
    for (size_t i = 0; changed && i < JUMP_BYTES; i++)
        if (changed + i - from < size)
            to[changed + i - from] = call[i];
    return size;
}
