/* The kernels of kernels.h. They are assembly so that no compiler or build option changes them. */

.macro BEGIN name
    .globl \name
    .hidden \name
    .type \name, @function
    .p2align 6
\name:
    .cfi_startproc
.endm

/* `v` is "v" in code for AVX, and empty in code for SSE2. */
.macro END name, v
    .ifnb \v
    vzeroupper
    .endif
    ret
    .cfi_endproc
    .size \name, . - \name
.endm

/* target = target OP source, in either encoding. */
.macro APPLY v, op, source, target
    .ifb \v
    \op \source, \target
    .else
    v\op \source, \target, \target
    .endif
.endm

/* Fourteen independent chains hide the latency of the arithmetic. A round is one instruction on
 * each: a fused multiply-add, or else multiplications and additions by turns. */
.macro PEAK name, v, reg, type, ones, fused
BEGIN \name
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14
    \v\()movaps \ones(%rip), %\reg\n
    .endr
    .p2align 6
1:
    .ifnb \fused
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13
    vfmadd231\type %\reg\()14, %\reg\()14, %\reg\n
    .endr
    .else
    .irp n, 0, 1, 2, 3, 4, 5, 6
    APPLY \v, mul\type, %\reg\()14, %\reg\n
    .endr
    .irp n, 7, 8, 9, 10, 11, 12, 13
    APPLY \v, add\type, %\reg\()14, %\reg\n
    .endr
    .endif
    dec %rdi
    jnz 1b
END \name, \v
.endm

/* One vector of each stream kernel. The arrays a, b and c are at %rax, %r8 and %r9, and `one`
 * holds 1.0, so values never become subnormal. */
.macro STEP_read v, at, value, one
    \v\()movapd \at(%rax), \value
    \v\()movapd \at(%r8), \value
.endm

.macro STEP_copy v, at, value, one
    \v\()movapd \at(%r8), \value
    \v\()movapd \value, \at(%rax)
.endm

.macro STEP_update v, at, value, one
    \v\()movapd \at(%rax), \value
    APPLY \v, mulpd, \one, \value
    \v\()movapd \value, \at(%rax)
.endm

.macro STEP_axpy v, at, value, one
    \v\()movapd \at(%r8), \value
    APPLY \v, mulpd, \one, \value
    APPLY \v, addpd, \at(%rax), \value
    \v\()movapd \value, \at(%rax)
.endm

.macro STEP_triad v, at, value, one
    \v\()movapd \at(%r8), \value
    APPLY \v, mulpd, \one, \value
    APPLY \v, addpd, \at(%r9), \value
    \v\()movapd \value, \at(%rax)
.endm

.macro STREAM step, set, v, reg, width
BEGIN roofs_\step\()_\set
    \v\()movapd double_ones(%rip), %\reg\()1
    lea (%rdi,%rsi), %rcx
1:  mov %rdi, %rax
    mov %rcx, %r8
    lea (%rcx,%rsi), %r9
    .p2align 6
2:
    .set .Lat, 0
    .rept 256 / \width
    STEP_\step \v, .Lat, %\reg\()0, %\reg\()1
    .set .Lat, .Lat + \width
    .endr
    add $256, %rax
    add $256, %r8
    add $256, %r9
    cmp %rcx, %rax
    jb 2b
    dec %rdx
    jnz 1b
END roofs_\step\()_\set, \v
.endm

    .text
PEAK roofs_sse2_ss,   , xmm, ss, single_ones
PEAK roofs_sse2_sd,   , xmm, sd, double_ones
PEAK roofs_sse2_ps,   , xmm, ps, single_ones
PEAK roofs_sse2_pd,   , xmm, pd, double_ones
PEAK roofs_avx_ps,   v, ymm, ps, single_ones
PEAK roofs_avx_pd,   v, ymm, pd, double_ones
PEAK roofs_fma_ss,   v, xmm, ss, single_ones, fused
PEAK roofs_fma_sd,   v, xmm, sd, double_ones, fused
PEAK roofs_fma128_ps, v, xmm, ps, single_ones, fused
PEAK roofs_fma128_pd, v, xmm, pd, double_ones, fused
PEAK roofs_fma256_ps, v, ymm, ps, single_ones, fused
PEAK roofs_fma256_pd, v, ymm, pd, double_ones, fused
PEAK roofs_fma512_ps, v, zmm, ps, single_ones, fused
PEAK roofs_fma512_pd, v, zmm, pd, double_ones, fused

.irp step, read, copy, update, axpy, triad
STREAM \step, sse2,    , xmm, 16
STREAM \step, avx,    v, ymm, 32
STREAM \step, avx512, v, zmm, 64
.endr

    .section .rodata
    .p2align 6
single_ones:
    .rept 16
    .float 1
    .endr
double_ones:
    .rept 8
    .double 1
    .endr

    .section .note.GNU-stack, "", @progbits
