/* vfork returns twice on one stack, so its stand-in must leave by a jump. */
#include "preload/timed.h"

#include <unistd.h>

NEXT(vfork);

__attribute__((used)) static void *prepare_vfork(void)
{
    wait_expect_guest(false);
    return next_address(&next_vfork);
}

__asm__(".pushsection .text\n"
        ".globl vfork\n"
        ".type vfork, @function\n"
        "vfork:\n"
        "    .cfi_startproc\n"
        "    endbr64\n"
        "    sub $8, %rsp\n"
        "    .cfi_adjust_cfa_offset 8\n"
        "    call prepare_vfork\n"
        "    add $8, %rsp\n"
        "    .cfi_adjust_cfa_offset -8\n"
        "    jmp *%rax\n"
        "    .cfi_endproc\n"
        ".size vfork, . - vfork\n"
        ".popsection");
