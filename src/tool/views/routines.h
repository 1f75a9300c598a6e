/* The control flow of the machine code in a result. */
#ifndef SONDE_VIEWS_ROUTINES_H
#define SONDE_VIEWS_ROUTINES_H

#include "common/isa/routine.h"
#include "tool/result/profile.h"

struct routines {
    const struct profile *profile;
    VEC(uint32_t) by_address;    /* indexes in the profile's `code`, by object and address */
    struct routine_code *inputs; /* by function; without stretches if its code is not stored */
    struct map *dead_ends;       /* by object */
};

struct routines routines_index(const struct profile *profile);
void routines_free(struct routines *routines);

/* The stretch that covers the address, or NULL. */
const struct code *routines_code_at(const struct routines *routines, uint32_t object,
                                    uint64_t address);

#endif
