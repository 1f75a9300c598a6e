/* See glue.h. */
#include "exact/offsets_x86_64.h"

#include <sys/syscall.h>

#define SET_MASK 2
#define SET_GS 0x1001
#define RED_ZONE 128
#define SAVED(number) %gs:CONTEXT_REGISTERS + 8 * number

.macro label name
    .globl \name
    .hidden \name
\name:
.endm

.macro function name
    .p2align 4
    .type \name, @function
    label \name
.endm

/* Applies a macro to each register and its number. */
.macro each_register action
    .set number, 0
    .irp reg, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
    \action %\reg
    .set number, number + 1
    .endr
.endm

.macro save reg
    mov \reg, SAVED(number)
.endm

.macro restore reg
    mov SAVED(number), \reg
.endm

/* With the sets in %rsi and %rdx. Leaves the flags alone. */
.macro set_signal_mask
    mov $SYS_rt_sigprocmask, %eax
    mov $SET_MASK, %edi
    mov $8, %r10d
    syscall
.endm

.macro vectors instruction
    mov $VECTOR_PARTS, %eax
    mov $0, %edx
    \instruction %gs:CONTEXT_VECTORS
.endm

    .section .rodata
    .p2align 3
all_signals:
    .quad -1

    .text

function glue_leave_cache
    each_register save
label glue_saved
    lea all_signals(%rip), %rsi
    mov %gs:CONTEXT_SELF, %rdx
    lea CONTEXT_SIGNAL_MASK(%rdx), %rdx
    set_signal_mask
    /* From here, no signal comes. */
    mov %gs:CONTEXT_STACK_TOP, %rsp
    pushfq
    popq %gs:CONTEXT_FLAGS
    pushq $0 /* no direction flag, and no alignment check */
    popfq
    vectors xsave64
    mov %gs:CONTEXT_SELF, %rdi
    call dispatch
glue_resume: /* goes to the context's destination, with its state and signal mask */
    vectors xrstor64
    pushq %gs:CONTEXT_FLAGS
    popfq
    mov SAVED(4), %rsp
    mov %gs:CONTEXT_SELF, %rsi
    lea CONTEXT_SIGNAL_MASK(%rsi), %rsi
    mov $0, %edx
    set_signal_mask
label glue_restoring
    each_register restore
    jmp *%gs:CONTEXT_DESTINATION
label glue_end

function glue_give_back_gs
    lea -RED_ZONE(%rsp), %rsp
    pushq %gs:CONTEXT_PC
    .irp reg, rax, rcx, rsi, rdi, r11
    push %\reg
    .endr
    mov $SYS_arch_prctl, %eax
    mov $SET_GS, %edi
    mov $0, %esi
    syscall
    .irp reg, r11, rdi, rsi, rcx, rax
    pop %\reg
    .endr
    ret $RED_ZONE

    .cfi_startproc
function glue_enter
    jmp *%rdi

function glue_return
    ret

function glue_escape
    ret

function glue_context_if_translated
    xor %eax, %eax
    ret

function glue_own_context
    mov %gs:CONTEXT_SELF, %rax
    ret
    .cfi_endproc

function glue_on_signal
    .cfi_startproc
    /* The kernel puts the context just above the return address; a handler that chains to an
     * older one does not. */
    lea 8(%rsp), %rax
    cmp %rax, %rdx
    jne 1f
label glue_signal_from_kernel
    lea all_signals(%rip), %rsi
    lea -8(%rsp), %rdx
    set_signal_mask
label glue_signal_blocked
    mov %r8d, %edi
    lea 8(%rsp), %rsi
    mov %r9, %rdx
    mov -8(%rsp), %rcx
    .irp reg, r8, r9, r9
    push %\reg
    .cfi_adjust_cfa_offset 8
    .endr
    call signal_arrive
    .irp reg, r9, r9, rdi
    pop %\reg
    .cfi_adjust_cfa_offset -8
    .endr
    mov %rax, %rsi
    lea 8(%rsp), %rdx
1:  xor %eax, %eax
    jmp *(%r9)
    .cfi_endproc

function glue_enter_handler
    mov %gs:CONTEXT_STACK_TOP, %rsp
    mov %rdx, %r8
    vectors xsave64
    mov %r8, %rdx
    call signal_enter_handler
    jmp glue_resume

/* Like the system call, it changes only %rax, %rcx and %r11. */
function glue_native_action
    lea -RED_ZONE(%rsp), %rsp
    pushq native_action_return(%rip)
    .cfi_startproc
    .cfi_def_cfa_offset RED_ZONE + 8
    .cfi_offset rip, -RED_ZONE - 8
    .irp reg, rdi, rsi, rdx, r8, r9, r10, rbp
    push %\reg
    .cfi_adjust_cfa_offset 8
    .endr
    .cfi_rel_offset rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register rbp
    sub $512, %rsp
    and $-16, %rsp
    fxsave64 (%rsp)
    mov %r10, %rcx
    call native_action_change
    fxrstor64 (%rsp)
    leave
    .cfi_def_cfa rsp, RED_ZONE + 7 * 8
    .cfi_restore rbp
    .irp reg, r10, r9, r8, rdx, rsi, rdi
    pop %\reg
    .cfi_adjust_cfa_offset -8
    .endr
    ret $RED_ZONE
    .cfi_endproc

function glue_clone
    mov %rsi, %r9 /* none of these calls has a sixth argument */
    mov CONTEXT_REGISTERS + 8 * 0(%rdi), %rax
    mov CONTEXT_REGISTERS + 8 * 6(%rdi), %rsi
    mov CONTEXT_REGISTERS + 8 * 2(%rdi), %rdx
    mov CONTEXT_REGISTERS + 8 * 10(%rdi), %r10
    mov CONTEXT_REGISTERS + 8 * 8(%rdi), %r8
    mov CONTEXT_REGISTERS + 8 * 7(%rdi), %rdi
    syscall
    test %rax, %rax
    jz 1f
    ret
1:  mov %rsp, %rsi
    mov CONTEXT_STACK_TOP(%r9), %rsp
    mov %r9, %rdi
    call start_child
    jmp glue_resume

function glue_sigreturn
    mov %rdi, %rsp
    mov $SYS_rt_sigreturn, %eax
    syscall

function glue_exit_thread
    mov SAVED(7), %rdi
    mov SAVED(0), %rax
    movb $0, %gs:CONTEXT_IS_TAKEN
    syscall

    .section .note.GNU-stack, "", @progbits
