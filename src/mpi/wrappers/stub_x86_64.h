/* The code behind an exported name. */
#ifndef SONDE_MPI_STUB_X86_64_H
#define SONDE_MPI_STUB_X86_64_H

/* Sets entry_taken and jumps to the entry's target, with the arguments and the stack untouched. */
#define STUB(symbol, entry)                           \
    __asm__(".pushsection .text\n"                    \
            ".globl " #symbol "\n"                    \
            ".type " #symbol ", @function\n"          \
            ".p2align 5\n" #symbol ":\n"              \
            ".cfi_startproc\n"                        \
            "endbr64\n"                               \
            "leaq " #entry "(%rip), %r11\n"           \
            "movq entry_taken@gottpoff(%rip), %r10\n" \
            "movq %r11, %fs:(%r10)\n"                 \
            "jmp *(%r11)\n"                           \
            ".cfi_endproc\n"                          \
            ".size " #symbol ", . - " #symbol "\n"    \
            ".popsection");

#endif
