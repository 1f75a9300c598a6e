#include "runtime/unwind/idioms_x86_64.h"

#include "common/base/syscall.h"
#include "runtime/unwind/decode_x86_64.h"

#include <string.h>

enum { LONGEST_CONTEXT_LOAD = 64, LONGEST_INSTALLATION = 48 };

/* The length of `call *operand` without prefixes, from its ModRM and SIB bytes; 0 if the ModRM
 * byte names another instruction. */
static unsigned indirect_call_length(uint8_t modrm, uint8_t sib)
{
    unsigned mode = modrm >> 6, operand = modrm & 7;
    bool has_sib = operand == 4;

    if ((modrm >> 3 & 7) != 2)
        return 0;
    if (mode == 3)
        return 2;
    if (mode == 0)
        return 2 + has_sib + ((has_sib ? sib & 7 : operand) == 5 ? 4 : 0);
    return 2 + has_sib + (mode == 1 ? 1 : 4);
}

bool follows_call(uintptr_t address, struct memory *memory)
{
    unsigned in_page = address % PAGE_BYTES;
    uint64_t before;

    if (!memory_read(memory, address - WORD_BYTES, &before)) {
        /* The call may be the first thing in its mapping. */
        if (in_page == 0 || in_page >= WORD_BYTES ||
            !memory_read(memory, address - in_page, &before))
            return false;
        before <<= 8 * (WORD_BYTES - in_page);
    }
    if ((uint8_t)(before >> 24) == 0xe8 &&
        memory_readable(memory, address + (int32_t)(before >> 32), 1))
        return true;
    for (unsigned length = 2; length < WORD_BYTES; length++) {
        uint64_t bytes = before >> 8 * (WORD_BYTES - length);

        if ((uint8_t)bytes == 0xff && indirect_call_length(bytes >> 8, bytes >> 16) == length)
            return true;
    }
    return false;
}

static bool bytes_match(struct memory *memory, uintptr_t address, const char *bytes, size_t size)
{
    return memory_readable(memory, address, size) && memcmp((void *)address, bytes, size) == 0;
}

#define CODE_IS(memory, address, text) bytes_match(memory, address, text, sizeof(text) - 1)

static uintptr_t skip_endbr(uintptr_t pc, struct memory *memory)
{
    return CODE_IS(memory, pc, "\xf3\x0f\x1e\xfa") ? pc + 4 : pc;
}

/* Where the direct or GOT call or jump at `pc` leads; else 0. */
static uintptr_t destination_of(uintptr_t pc, struct memory *memory)
{
    struct instruction instruction;
    uint64_t word;

    if (!decode_at(pc, memory, &instruction))
        return 0;
    pc += instruction.length;
    if (instruction.opcode == 0xe8)
        return pc + instruction.immediate;
    if (instruction.opcode == 0xff && instruction.base == BASE_RIP &&
        memory_read(memory, pc + instruction.displacement, &word))
        return word;
    return 0;
}

bool follows_call_to(uintptr_t address, uintptr_t function, struct memory *memory)
{
    uintptr_t called =
        destination_of(address - (CODE_IS(memory, address - 6, "\xff\x15") ? 6 : 5), memory);

    if (called == 0)
        return false;
    return called == function || destination_of(skip_endbr(called, memory), memory) == function;
}

/* mov $SYS_rt_sigreturn, %rax; syscall */
static bool in_signal_return(uintptr_t pc, struct memory *memory)
{
    static const char code[] = "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05";

    return CODE_IS(memory, pc, code) || CODE_IS(memory, pc - 7, code);
}

/* Where a function started by makecontext returns: mov %rbx, %rsp; mov (%rsp), %rdi */
static bool at_coroutine_exit(uintptr_t pc, struct memory *memory)
{
    return CODE_IS(memory, skip_endbr(pc, memory), "\x48\x89\xdc\x48\x8b\x3c\x24");
}

/* Parent and child both run this, on different stacks, so no table can describe it:
 * syscall; test %rax, %rax; jl failed; jz child; ret */
static bool after_clone(uintptr_t pc, struct memory *memory)
{
    static const uint8_t instruction_starts[] = {2, 5, 7};

    for (size_t i = 0; i < sizeof instruction_starts; i++) {
        uintptr_t start = pc - instruction_starts[i];

        if (CODE_IS(memory, start, "\x0f\x05\x48\x85\xc0\x7c") &&
            CODE_IS(memory, start + 7, "\x74\x01\xc3"))
            return true;
    }
    return false;
}

/* Whether all from `start` to `end` is of the form mov offset(%rdx), %register. */
static bool only_loads_through_rdx(const uint8_t *start, const uint8_t *end)
{
    while (end - start >= 3 && (start[0] & ~4) == 0x48 && start[1] == 0x8b) {
        unsigned operand = start[2] & 0xc7;

        if (operand != 0x42 && operand != 0x82)
            return false;
        start += operand == 0x42 ? 4 : 7;
    }
    return start == end;
}

/* swapcontext's table does not say that it has changed stacks, from mov 0xa0(%rdx), %rsp until it
 * pushes the new return address. */
static bool in_context_switch(uintptr_t pc, struct memory *memory)
{
    static const char load_stack_pointer[] = "\x48\x8b\xa2\xa0\x00\x00\x00";

    if (!memory_readable(memory, pc - LONGEST_CONTEXT_LOAD, LONGEST_CONTEXT_LOAD))
        return false;
    for (uintptr_t start = pc - LONGEST_CONTEXT_LOAD; start < pc; start++)
        if (*(const char *)start == load_stack_pointer[0] &&
            CODE_IS(memory, start, load_stack_pointer))
            return only_loads_through_rdx((const uint8_t *)start, (const uint8_t *)pc);
    return false;
}

/* The overwriting is done by the last call but one; the last is a hook for debuggers. */
bool installs_exception_handler(uintptr_t pc, struct memory *memory)
{
    struct instruction instruction;
    unsigned calls = 0;

    for (unsigned i = 0; i < LONGEST_INSTALLATION && calls < 2; i++) {
        /* mov %rcx, %rsp, or jmp *%rcx */
        if (CODE_IS(memory, pc, "\x48\x89\xcc") || CODE_IS(memory, pc, "\xff\xe1"))
            return true;
        if (!decode_at(pc, memory, &instruction) || instruction.opcode == 0xc3)
            return false;
        pc += instruction.length;
        calls += instruction.opcode == 0xe8;
        if (instruction.opcode == 0xe9 || instruction.opcode == 0xeb)
            pc += instruction.immediate;
    }
    return false;
}

bool idiom_rule(uintptr_t pc, bool is_return, struct memory *memory, rule *result)
{
    if (in_signal_return(pc, memory))
        *result = rule_make(RULE_SIGNAL_RETURN, RSP, 0, 0);
    else if (at_coroutine_exit(pc, memory))
        *result = rule_of_kind(RULE_COROUTINE_ROOT);
    else if (!is_return && after_clone(pc, memory))
        *result = rule_make(RULE_AFTER_CLONE, RAX, 0, 0);
    else if (!is_return && in_context_switch(pc, memory))
        *result = rule_make(RULE_CONTEXT_SWITCH, RDX, 0, 0);
    else
        return false;
    return true;
}
