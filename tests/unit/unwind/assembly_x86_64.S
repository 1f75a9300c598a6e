/* Frames that only hand-written code has. Each function takes the callback in %rdi. */
	.text

/* An entry that ignores the frame, with registers saved by mov, as in OpenBLAS's kernels. */
blank_entry:
	.cfi_startproc
	sub	$56, %rsp
	mov	%rbx, (%rsp)
	mov	%rbp, 8(%rsp)
	mov	$3, %ebp
	mov	%rdi, %rbx
1:	call	*%rbx
	dec	%ebp
	jnz	1b
	mov	(%rsp), %rbx
	mov	8(%rsp), %rbp
	add	$56, %rsp
	ret
	.cfi_endproc

/* No entry, and the old stack pointer kept in %rbx. */
no_entry:
	push	%rbx
	mov	%rsp, %rbx
	sub	$5000, %rsp
	and	$-4096, %rsp
	call	blank_entry
	mov	%rbx, %rsp
	pop	%rbx
	ret

/* The CFA on %r13, and the return address moved to %r14. */
unusual_registers:
	.cfi_startproc
	push	%r13
	.cfi_adjust_cfa_offset 8
	.cfi_offset %r13, -16
	push	%r14
	.cfi_adjust_cfa_offset 8
	.cfi_offset %r14, -24
	lea	104(%rsp), %r13
	.cfi_def_cfa %r13, -80
	mov	16(%rsp), %r14
	.cfi_register %rip, %r14
	and	$-64, %rsp
	call	no_entry
	lea	-104(%r13), %rsp
	.cfi_def_cfa %rsp, 24
	.cfi_restore %rip
	pop	%r14
	.cfi_adjust_cfa_offset -8
	.cfi_restore %r14
	pop	%r13
	.cfi_adjust_cfa_offset -8
	.cfi_restore %r13
	ret
	.cfi_endproc

	.globl	run
	.type	run, @function
run:
	.cfi_startproc
	push	%rbp
	.cfi_adjust_cfa_offset 8
	.cfi_offset %rbp, -16
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	call	unusual_registers
	pop	%rbp
	.cfi_def_cfa %rsp, 8
	ret
	.cfi_endproc

	.section .note.GNU-stack, "", @progbits
