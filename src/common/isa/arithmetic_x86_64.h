/* The floating-point work of each mnemonic. */
#ifndef SONDE_ISA_ARITHMETIC_X86_64_H
#define SONDE_ISA_ARITHMETIC_X86_64_H

#include "common/isa/decode_x86_64.h"

enum x86_lane {
    X86_LANE_NONE,
    X86_LANE_X87,
    X86_LANE_HALF,
    X86_LANE_HALF_PAIR, /* a complex FP16 number, or two BF16 factors */
    X86_LANE_SINGLE,
    X86_LANE_DOUBLE,
};

struct x86_arithmetic {
    uint8_t lane;  /* enum x86_lane */
    uint8_t flops; /* for each lane */
    bool is_fused;
    bool is_scalar; /* also of those that do no FLOPs, such as movsd */
};

struct x86_arithmetic x86_arithmetic_of(ZydisMnemonic mnemonic);

#endif
