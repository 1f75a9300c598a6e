/* What the preload needs of the CPU to work beside the loader. */
#ifndef SONDE_PRELOAD_LOADER_X86_64_H
#define SONDE_PRELOAD_LOADER_X86_64_H

#include <elf.h>
#include <stdbool.h>

static inline bool relocation_gives_address(const Elf64_Rela *relocation)
{
    unsigned type = ELF64_R_TYPE(relocation->r_info);

    return type == R_X86_64_GLOB_DAT || type == R_X86_64_JUMP_SLOT ||
           (type == R_X86_64_64 && relocation->r_addend == 0);
}

/* Defines a stand-in that calls `hook` with its arguments, of which there are at most five, and
 * jumps to the address that the hook returns. So the function sees the program's return address,
 * from which the loader takes the caller's namespace, search path and place in the order. */
#define STAND_BEFORE(name, hook)                      \
    __asm__(".pushsection .text\n"                    \
            ".globl " #name "\n"                      \
            ".type " #name ", @function\n"            \
            ".p2align 4\n" #name ":\n"                \
            ".cfi_startproc\n"                        \
            "endbr64\n"                               \
            ".irp register, rdi, rsi, rdx, rcx, r8\n" \
            "pushq %\\register\n"                     \
            ".cfi_adjust_cfa_offset 8\n"              \
            ".endr\n"                                 \
            "call " #hook "\n"                        \
            ".irp register, r8, rcx, rdx, rsi, rdi\n" \
            "popq %\\register\n"                      \
            ".cfi_adjust_cfa_offset -8\n"             \
            ".endr\n"                                 \
            "jmp *%rax\n"                             \
            ".cfi_endproc\n"                          \
            ".size " #name ", . - " #name "\n"        \
            ".popsection")

/* Precedes the definition of such a hook. */
#define HOOK static __attribute__((used))

#endif
