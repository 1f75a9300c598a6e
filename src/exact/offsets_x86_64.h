/* Where struct context keeps what the assembly code uses. */
#ifndef SONDE_EXACT_OFFSETS_X86_64_H
#define SONDE_EXACT_OFFSETS_X86_64_H

#define CONTEXT_REGISTERS 0
#define CONTEXT_FLAGS 128
#define CONTEXT_SELF 136
#define CONTEXT_STACK_TOP 144
#define CONTEXT_DESTINATION 152
#define CONTEXT_SIGNAL_MASK 160
#define CONTEXT_IS_TAKEN 168
#define CONTEXT_PC 176
#define CONTEXT_VECTORS 512

/* All of XSAVE's state up to AVX-512's. The translator touches nothing later. */
#define VECTOR_PARTS 0xff

#endif
