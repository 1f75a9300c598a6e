#include "common/isa/weights_x86_64.h"

void x86_weigh(const struct x86_instruction *decoded, struct instruction_weight *weight)
{
    *weight = (struct instruction_weight){.once.of[COUNT_INSTRUCTIONS] = 1};
    weight->once.of[COUNT_CONDITIONAL_BRANCHES] = decoded->info.meta.category == ZYDIS_CATEGORY_COND_BR;
    if (decoded->info.attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE))
        weight->repeat = REPEAT_STRING;
    else if (decoded->info.avx.mask.reg > ZYDIS_REGISTER_K0)
        weight->repeat = REPEAT_MASK, weight->lanes = 32, weight->mask_register = decoded->info.avx.mask.reg - ZYDIS_REGISTER_K0;
}

size_t isa_weigh(const uint8_t *bytes, size_t available, struct instruction_weight *weight)
{
    struct x86_instruction decoded;

    if (!x86_decode(bytes, available, &decoded))
        return 0;
    x86_weigh(&decoded, weight);
    return decoded.info.length;
}
