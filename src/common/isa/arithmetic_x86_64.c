#include "common/isa/arithmetic_x86_64.h"

/* The work of a lane. */
#define NO_FLOPS .flops = 0
#define ONE_FLOP .flops = 1
#define FLOPS(count) .flops = (count)
#define FUSED(count) .flops = (count), .is_fused = true

#define PACKED(name, type, ...) [ZYDIS_MNEMONIC_##name] = {.lane = X86_LANE_##type, __VA_ARGS__}
#define SCALAR(name, type, ...) PACKED(name, type, .is_scalar = true, __VA_ARGS__)

/* The mnemonics of one stem, by suffix. */
#define PS_PD(stem, ...) \
    PACKED(stem##PS, SINGLE, __VA_ARGS__), PACKED(stem##PD, DOUBLE, __VA_ARGS__)
#define SS_SD(stem, ...) \
    SCALAR(stem##SS, SINGLE, __VA_ARGS__), SCALAR(stem##SD, DOUBLE, __VA_ARGS__)
#define PS_SS(stem, ...) \
    PACKED(stem##PS, SINGLE, __VA_ARGS__), SCALAR(stem##SS, SINGLE, __VA_ARGS__)
#define PH_SH(stem, ...) PACKED(stem##PH, HALF, __VA_ARGS__), SCALAR(stem##SH, HALF, __VA_ARGS__)
#define FOUR_FORMS(stem, ...) PS_PD(stem, __VA_ARGS__), SS_SD(stem, __VA_ARGS__)
#define SIX_FORMS(stem, ...) FOUR_FORMS(stem, __VA_ARGS__), PH_SH(stem, __VA_ARGS__)
#define PACKED_FORMS(stem, ...) PS_PD(stem, __VA_ARGS__), PACKED(stem##PH, HALF, __VA_ARGS__)

#define BASIC(stem) FOUR_FORMS(stem, ONE_FLOP), SIX_FORMS(V##stem, ONE_FLOP)
#define ESTIMATE(stem)                                                         \
    PS_SS(stem, ONE_FLOP), PS_SS(V##stem, ONE_FLOP), PH_SH(V##stem, ONE_FLOP), \
        FOUR_FORMS(V##stem##14, ONE_FLOP), FOUR_FORMS(V##stem##28, ONE_FLOP)
#define ACROSS_LANES(stem, work) PS_PD(stem, work), PS_PD(V##stem, work)
#define FMA3(forms, stem) \
    forms(stem##132, FUSED(2)), forms(stem##213, FUSED(2)), forms(stem##231, FUSED(2))
#define FMA(stem) FMA3(SIX_FORMS, stem), FOUR_FORMS(stem, FUSED(2))
#define ALTERNATING_FMA(stem) FMA3(PACKED_FORMS, stem), PS_PD(stem, FUSED(2))
#define COMPLEX(stem, ...) \
    PACKED(stem##PH, HALF_PAIR, __VA_ARGS__), SCALAR(stem##SH, HALF_PAIR, __VA_ARGS__)
#define X87(stem)                                                      \
    SCALAR(F##stem, X87, ONE_FLOP), SCALAR(F##stem##P, X87, ONE_FLOP), \
        SCALAR(FI##stem, X87, ONE_FLOP)
#define AMD_3DNOW(name) PACKED(name, SINGLE, ONE_FLOP)

/* Scalar instructions that do no FLOPs are listed to keep them from counting as vector work. */
#define OTHER(name) SCALAR(name, NONE, NO_FLOPS)
#define OTHER_SSE(name) OTHER(name), OTHER(V##name)
#define OTHER_SS_SD(stem) OTHER_SSE(stem##SS), OTHER_SSE(stem##SD)
#define OTHER_SS_SD_SH(stem) SS_SD(stem, NO_FLOPS), OTHER(stem##SH)
#define TO_INTEGER(stem)                                                                           \
    OTHER_SSE(stem##SS2SI), OTHER_SSE(stem##SD2SI), OTHER(V##stem##SH2SI), OTHER(V##stem##SS2USI), \
        OTHER(V##stem##SD2USI), OTHER(V##stem##SH2USI)

static const struct x86_arithmetic table[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    BASIC(ADD),
    BASIC(SUB),
    BASIC(MUL),
    BASIC(DIV),
    BASIC(MIN),
    BASIC(MAX),
    BASIC(SQRT),
    ESTIMATE(RCP),
    ESTIMATE(RSQRT),
    ACROSS_LANES(HADD, ONE_FLOP),
    ACROSS_LANES(HSUB, ONE_FLOP),
    ACROSS_LANES(ADDSUB, ONE_FLOP),
    ACROSS_LANES(DP, FLOPS(2)),

    FMA(VFMADD),
    FMA(VFMSUB),
    FMA(VFNMADD),
    FMA(VFNMSUB),
    ALTERNATING_FMA(VFMADDSUB),
    ALTERNATING_FMA(VFMSUBADD),
    PS_SS(V4FMADD, FUSED(8)),
    PS_SS(V4FNMADD, FUSED(8)),
    COMPLEX(VFMULC, FLOPS(6)),
    COMPLEX(VFCMULC, FLOPS(6)),
    COMPLEX(VFMADDC, FUSED(8)),
    COMPLEX(VFCMADDC, FUSED(8)),
    PACKED(VDPBF16PS, HALF_PAIR, FUSED(4)),

    X87(ADD),
    X87(SUB),
    X87(SUBR),
    X87(MUL),
    X87(DIV),
    X87(DIVR),
    SCALAR(FSQRT, X87, ONE_FLOP),

    /* Zydis spells pfrsqrt as pfsqrt. */
    AMD_3DNOW(PFADD),
    AMD_3DNOW(PFSUB),
    AMD_3DNOW(PFSUBR),
    AMD_3DNOW(PFMUL),
    AMD_3DNOW(PFMIN),
    AMD_3DNOW(PFMAX),
    AMD_3DNOW(PFACC),
    AMD_3DNOW(PFNACC),
    AMD_3DNOW(PFPNACC),
    SCALAR(PFRCP, SINGLE, ONE_FLOP),
    SCALAR(PFSQRT, SINGLE, ONE_FLOP),

    OTHER_SS_SD(MOV),
    OTHER_SS_SD(CMP),
    OTHER_SS_SD(COMI),
    OTHER_SS_SD(UCOMI),
    OTHER_SS_SD(ROUND),
    OTHER(VMOVSH),
    OTHER(VCMPSH),
    OTHER(VCOMISH),
    OTHER(VUCOMISH),
    OTHER_SSE(MOVD),
    OTHER_SSE(MOVQ),
    OTHER(VMOVW),
    SS_SD(MOVNT, NO_FLOPS),
    OTHER_SS_SD_SH(VFPCLASS),
    OTHER_SS_SD_SH(VGETEXP),
    OTHER_SS_SD_SH(VGETMANT),
    OTHER_SS_SD_SH(VREDUCE),
    OTHER_SS_SD_SH(VRNDSCALE),
    OTHER_SS_SD_SH(VSCALEF),
    SS_SD(VFIXUPIMM, NO_FLOPS),
    SS_SD(VRANGE, NO_FLOPS),
    SS_SD(VFRCZ, NO_FLOPS),
    TO_INTEGER(CVT),
    TO_INTEGER(CVTT),
    OTHER_SS_SD(CVTSI2),
    OTHER(VCVTSI2SH),
    OTHER_SS_SD_SH(VCVTUSI2),
    OTHER_SSE(CVTSS2SD),
    OTHER_SSE(CVTSD2SS),
    SS_SD(VCVTSH2, NO_FLOPS),
    OTHER(VCVTSS2SH),
    OTHER(VCVTSD2SH),
};

struct x86_arithmetic x86_arithmetic_of(ZydisMnemonic mnemonic)
{
    return mnemonic <= ZYDIS_MNEMONIC_MAX_VALUE ? table[mnemonic] : (struct x86_arithmetic){0};
}
