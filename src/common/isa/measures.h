/* The exact counts as users see them: each kind of count, and their sums, with a name and a
 * meaning. All of it is inline, for the libraries and the command alike. */
#ifndef SONDE_ISA_MEASURES_H
#define SONDE_ISA_MEASURES_H

#include "common/isa/weights.h"

#include <string.h>

enum measure {
#define MEASURE(id, ...) MEASURE_##id,
#include "common/isa/measures.def"
#undef MEASURE
    MEASURES
};

struct measure_info {
    const char *name, *meaning;
    uint32_t added, subtracted; /* a bit for each enum count_kind */
};

_Static_assert(COUNT_KINDS <= 32, "a set of kinds must fit in 32 bits");

static inline const struct measure_info *measure_info(enum measure measure)
{
#define KIND(kind) (1U << COUNT_##kind)
#define KINDS_OF_PRECISION(p) (KIND(p##_SCALAR) | KIND(p##_128) | KIND(p##_256) | KIND(p##_512))
#define KINDS_OF_WIDTH(width) (KIND(FLOPS_SINGLE_##width) | KIND(FLOPS_DOUBLE_##width))
#define KINDS_SINGLE KINDS_OF_PRECISION(FLOPS_SINGLE)
#define KINDS_DOUBLE KINDS_OF_PRECISION(FLOPS_DOUBLE)
#define KINDS_UNCONDITIONAL (KIND(JUMPS) | KIND(CALLS) | KIND(RETURNS))
#define MEASURE(id, ...) {__VA_ARGS__},
    static const struct measure_info table[MEASURES] = {
#include "common/isa/measures.def"
    };
#undef MEASURE
#undef KINDS_UNCONDITIONAL
#undef KINDS_DOUBLE
#undef KINDS_SINGLE
#undef KINDS_OF_WIDTH
#undef KINDS_OF_PRECISION
#undef KIND
    return &table[measure];
}

/* Returns MEASURES if none has that name. */
static inline enum measure measure_named(const char *name)
{
    enum measure measure = 0;

    while (measure < MEASURES && strcmp(measure_info(measure)->name, name) != 0)
        measure++;
    return measure;
}

static inline int64_t measure_value(enum measure measure, const int64_t counts[COUNT_KINDS])
{
    const struct measure_info *info = measure_info(measure);
    uint64_t sum = 0; /* unsigned, so that the counts of a wrong file cannot overflow it */

    for (uint32_t kinds = info->added; kinds; kinds &= kinds - 1)
        sum += (uint64_t)counts[__builtin_ctz(kinds)];
    for (uint32_t kinds = info->subtracted; kinds; kinds &= kinds - 1)
        sum -= (uint64_t)counts[__builtin_ctz(kinds)];
    return (int64_t)sum;
}

#endif
