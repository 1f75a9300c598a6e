#include "runtime/unwind/memory.h"

#include "common/base/syscall.h"

#include <errno.h>

static uintptr_t page_of(uintptr_t address)
{
    return address & -(uintptr_t)PAGE_BYTES;
}

static bool in_stack(const struct memory *memory, uintptr_t address)
{
    return address >= memory->stack.low && address < memory->stack.high &&
           memory->stack.high - address >= sizeof(uint64_t);
}

static void trust_stack_from(struct memory *memory, uintptr_t stack_pointer)
{
    memory->low = page_of(stack_pointer);
    memory->extent = memory->stack.high - memory->low - (sizeof(uint64_t) - 1);
}

void memory_init(struct memory *memory, struct stack_bounds stack, uintptr_t stack_pointer)
{
    *memory = (struct memory){.stack = stack};
    if (in_stack(memory, stack_pointer))
        trust_stack_from(memory, stack_pointer);
}

void memory_change_stack(struct memory *memory, uintptr_t stack_pointer)
{
    if (in_stack(memory, stack_pointer) && stack_pointer - memory->low >= memory->extent &&
        memory_readable(memory, stack_pointer, 1))
        trust_stack_from(memory, stack_pointer);
}

/* The kernel copies in the new signal mask before it looks at `how`, so with a `how` that means
 * nothing the call changes nothing and its error tells whether the copy worked. Unlike
 * process_vm_readv, it is allowed by every sandbox in which a signal handler can run. */
static bool kernel_can_read(uintptr_t address)
{
    return SYSCALL(rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) == -EINVAL;
}

static bool page_readable(struct memory *memory, uintptr_t page)
{
    if (page == 0)
        return false;
    if (page - memory->low < memory->extent)
        return true;
    for (unsigned i = 0; i < MEMORY_PROBED_PAGES; i++)
        if (memory->probed[i] == page)
            return true;
    if (!kernel_can_read(page))
        return false;
    memory->probed[memory->probes++ % MEMORY_PROBED_PAGES] = page;
    return true;
}

bool memory_readable(struct memory *memory, uintptr_t address, size_t size)
{
    if (address > INTPTR_MAX || size > INTPTR_MAX)
        return false;
    for (uintptr_t page = page_of(address); page < address + size; page += PAGE_BYTES)
        if (!page_readable(memory, page))
            return false;
    return true;
}
