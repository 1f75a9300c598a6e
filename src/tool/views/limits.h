/* Which of a machine's roofs binds some work. Rates are in FLOPs or bytes a nanosecond. */
#ifndef SONDE_VIEWS_LIMITS_H
#define SONDE_VIEWS_LIMITS_H

#include "tool/views/loop_list.h"

#define ANY_WIDTH UINT32_MAX

struct limit {
    enum roof_kind kind;            /* the one that binds */
    enum roof_kind precision;       /* of most of the FLOPs */
    uint32_t vector_bits;           /* likewise */
    double rate;                    /* the FLOP rate that it allows */
    double width_peak, widest_peak; /* at the work's own vector widths, and at the best one */
    bool is_exceeded;               /* the work beat every roof, so some figure is wrong */
};

/* For so many threads at once, in all; 0 if the profile has no such roof. */
double limits_roof(const struct profile *profile, enum roof_kind kind, uint32_t vector_bits,
                   double threads);

/* The lowest roof that work with FLOPs, done at `rate` by `threads` at once, stays under. */
struct limit limits_find(const struct profile *profile, const struct loop_work *work, double rate,
                         double threads);

#endif
