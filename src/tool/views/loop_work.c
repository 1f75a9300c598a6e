/* Sums and shares of what a loop's instructions do. */
#include "tool/views/loop_shape.h"

struct loop_work loop_work_of_step(const struct step *step)
{
    struct instruction_weight weight;
    struct loop_work work = {0};

    if (!isa_weigh(step->bytes, step->size, &weight))
        return work;
    int repeats = weight.repeat == REPEAT_MASK ? weight.lanes : 1;

    for (int kind = 0; kind < COUNT_KINDS; kind++)
        work.of[kind] = (uint64_t)(weight.once.of[kind] + (int64_t)repeats * weight.each.of[kind]);
    if (work.of[COUNT_VECTOR_INSTRUCTIONS])
        work.vector_bits = isa_operand_bits(step);
    return work;
}

void loop_work_add(struct loop_work *sum, const struct loop_work *part)
{
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        sum->of[kind] += part->of[kind];
    if (part->vector_bits > sum->vector_bits)
        sum->vector_bits = part->vector_bits;
}

uint64_t loop_work_flops(const struct loop_work *work)
{
    uint64_t flops = 0;

    for (int kind = COUNT_FLOPS_X87; kind <= COUNT_FLOPS_DOUBLE_512; kind++)
        flops += work->of[kind];
    return flops;
}

uint64_t loop_work_bytes(const struct loop_work *work)
{
    return work->of[COUNT_LOADED_BYTES] + work->of[COUNT_STORED_BYTES];
}

enum { NARROWEST_VECTOR = 128, VECTOR_WIDTHS = 3 };

/* In vectors of NARROWEST_VECTOR << `width` bits. */
static uint64_t packed_flops(const struct loop_work *work, int width)
{
    return work->of[COUNT_FLOPS_SINGLE_128 + width] + work->of[COUNT_FLOPS_DOUBLE_128 + width];
}

/* Those that the counts tell apart as scalar or packed. */
static uint64_t sized_flops(const struct loop_work *work)
{
    return loop_work_flops(work) - work->of[COUNT_FLOPS_HALF];
}

void loop_work_settle(struct loop_work *work)
{
    if (!sized_flops(work))
        return;
    work->vector_bits = 0;
    for (int width = 0; width < VECTOR_WIDTHS; width++)
        if (packed_flops(work, width))
            work->vector_bits = NARROWEST_VECTOR << width;
}

double loop_work_vector_share(const struct loop_work *work)
{
    uint64_t all = sized_flops(work), packed = 0;

    for (int width = 0; width < VECTOR_WIDTHS; width++)
        packed += packed_flops(work, width);
    if (!all) {
        all = work->of[COUNT_INSTRUCTIONS];
        packed = work->of[COUNT_VECTOR_INSTRUCTIONS];
    }
    return all ? (double)packed / (double)all : 0;
}

bool loop_work_share_is_of_flops(const struct loop_work *work)
{
    return sized_flops(work) != 0;
}
