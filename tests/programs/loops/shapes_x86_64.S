/* Control flow that compilers seldom make on demand. main runs each function 1000 times. */
#define FUNCTION(name) .type name, @function; name: .cfi_startproc
#define END(name) .cfi_endproc; .size name, . - name

    .text
/* The header is the first instruction, and has two back edges: 10 trips. */
FUNCTION(two_latches)
1:  dec %edi
    jz 2f
    test $1, %edi
    jz 1b
    jmp 1b
2:  ret
END(two_latches)

/* A cycle with two ways in, and at one of them a natural loop of 4 trips. */
FUNCTION(two_ways_in)
    mov $4, %ecx
    test $1, %edi
    jnz 2f
1:  dec %ecx
    jnz 1b
2:  mov $4, %ecx
    dec %edi
    jnz 1b
    ret
END(two_ways_in)

/* A jump back that closes no cycle, and two that only a return from abort would close. */
FUNCTION(no_loop)
    jmp 2f
1:  test %edi, %edi
    js 3f
    jz 4f
    ret
3:  call abort@PLT
    jmp 1b
4:  call give_up
2:  jmp 1b
END(no_loop)

FUNCTION(give_up)
    call abort@PLT
END(give_up)

/* Padding falls into the loop, which goes through its cold part on every other of 10 trips. */
FUNCTION(split)
    jmp 1f
    nop
.Lrejoin:
    dec %edi
    jz 2f
1:  test $1, %edi
    jnz split.cold
    jmp .Lrejoin
2:  ret
END(split)

/* 10 trips, whose only way back is through a table that also names the header. */
FUNCTION(tabled)
    lea .Ltable(%rip), %rdx
.Lhead:
    dec %edi
    jz .Lout
    mov %edi, %eax
    and $1, %eax
    movslq (%rdx,%rax,4), %rax
    add %rdx, %rax
    jmp *%rax
.Lodd:
    inc %ecx
    jmp .Lhead
.Lout:
    ret
END(tabled)

/* Half of the 9 ways back are through a pointer that no table explains. */
FUNCTION(untold)
    lea 3f(%rip), %rax
1:  dec %edi
    jz 2f
    test $1, %edi
    jz 1b
    jmp *%rax
3:  jmp 1b
2:  ret
END(untold)

    .globl main
FUNCTION(main)
    push %rbx
    .cfi_adjust_cfa_offset 8
    mov $1000, %ebx
1:
    .irp shape, two_latches, two_ways_in, no_loop, split, tabled, untold
    mov $10, %edi
    call \shape
    .endr
    dec %ebx
    jnz 1b
    pop %rbx
    .cfi_adjust_cfa_offset -8
    xor %eax, %eax
    ret
END(main)

    .section .text.unlikely, "ax"
FUNCTION(split.cold)
    addsd %xmm0, %xmm0
    jmp .Lrejoin
END(split.cold)

    .section .rodata
    .balign 4
.Ltable:
    .long .Lhead - .Ltable, .Lodd - .Ltable, 0

    .section .note.GNU-stack, "", @progbits
