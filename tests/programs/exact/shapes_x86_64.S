/* shapes(rounds, has_avx512) runs every kind of code that the translator treats in its own way,
 * with live flags and registers around each. It returns a hash of them. */

/* Folds the arithmetic flags and the scratch registers into %rbx, and makes new flags of that. */
.macro mix
    lea -128(%rsp), %rsp
    pushfq
    pop %r11
    lea 128(%rsp), %rsp
    and $0x8d5, %r11d
    .irp reg, r11, rax, rcx, rdx, r8, r9
    add %\reg, %rbx
    rol $7, %rbx
    .endr
    lea (%rbx, %rbx, 2), %rax
    lea 1(%rbx, %rax), %rcx
    lea 2(%rbx, %rcx), %rdx
    add %rax, %rbx
.endm

    .data
pointer:
    .quad leaf
from:
    .fill 64, 1, 7
    .fill 64, 1, 0
to:
    .fill 128, 1, 0

    .text
leaf:
    ret
pops:
    ret $8

    .globl shapes
shapes:
    .irp reg, rbx, r12, r13
    push %\reg
    .endr
    mov %rdi, %r12
    mov %rsi, %r13
    mov $1, %ebx
    .irp reg, eax, ecx, edx, r8d, r9d
    xor %\reg, %\reg
    .endr
round:
    mix
    call leaf
    mix
    call *pointer(%rip)
    mix
    push %rax
    call pops
    mix
    lea leaf(%rip), %r10
    push %r10
    call *(%rsp)
    pop %r10
    mix
    mov %rbx, -8(%rsp) /* the red zone */
    mov %rax, -128(%rsp)
    lea 1f(%rip), %r10
    jmp *%r10
1:  mov -8(%rsp), %r8
    mov -128(%rsp), %r9
    mix
    jc 1f
    jo 1f
    js 1f
    not %r8
1:  mix
    mov $5, %ecx /* a whole loop, with the carry live around it */
1:  adc %rbx, %r8
    dec %ecx
    jnz 1b
    mix
    mov $3, %ecx
1:  lea 1(%r8), %r8
    loop 1b
    jrcxz 1f
    ud2
1:  mix
    lea from(%rip), %rsi
    lea to(%rip), %rdi
    mov $40, %ecx
    rep movsb
    mix
    lea from(%rip), %rdi
    mov $0, %eax
    mov $100, %ecx
    repne scasb
    mix
    test %r13, %r13
    jz 1f
    mix
    kmovw %ebx, %k1
    vaddps %zmm1, %zmm1, %zmm0{%k1}{z}
    vaddpd %zmm1, %zmm1, %zmm0{%k1}{z}
    mix
1:  dec %r12
    jnz round
    mov %rbx, %rax
    .irp reg, r13, r12, rbx
    pop %\reg
    .endr
    ret

/* Two instructions, and two more to return from the signal. */
    .globl count_signal
count_signal:
    incq signals(%rip)
    ret

    .bss
    .globl signals
signals:
    .quad 0

    .section .note.GNU-stack, "", @progbits
