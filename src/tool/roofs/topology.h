/* The CPUs that this process may use, and how much data fits each level of their memory. */
#ifndef SONDE_ROOFS_TOPOLOGY_H
#define SONDE_ROOFS_TOPOLOGY_H

#include "tool/result/profile.h"

enum { CACHE_LEVELS = 3 };

struct topology {
    VEC(unsigned) cpus; /* rising; never empty */
    struct {
        uint64_t bytes;   /* 0 if there is no such level */
        unsigned sharers; /* allowed CPUs that use one such cache */
    } caches[CACHE_LEVELS];
};

struct topology topology_read(void);

/* Bytes for each of `threads` (one, or all) that stay in this level and overflow the one before;
 * 0 if there is no such level. */
uint64_t topology_working_set(const struct topology *topology, enum roof_kind level,
                              size_t threads);

#endif
