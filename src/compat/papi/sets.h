/* PAPI's event sets: a set of the core, and what PAPI's rules need besides. */
#ifndef SONDE_COMPAT_PAPI_SETS_H
#define SONDE_COMPAT_PAPI_SETS_H

#include "compat/papi/components.h"

#include <stdatomic.h>

enum { MOST_SETS = 1 << 16 };

/* Its memory is never freed, so a thread may keep a pointer to the last set that it started. */
struct papi_set {
    struct counter_set *counters;
    int handle;
    int component; /* COMPONENT_NONE until the set is tied to one */
    int domain;
    bool is_multiplexed;
    bool must_poll; /* the armed events were given PAPI_OVERFLOW_FORCE_SW */
    PAPI_overflow_handler_t handler;
    const void *_Atomic runner; /* tells the thread that started it from all other live ones */
    struct papi_set *next_spare;
    struct papi_member {
        int code;
        bool is_armed;
    } members[COUNTER_SET_MOST];
};

extern struct papi_set *_Atomic papi_sets[MOST_SETS] __attribute__((visibility("hidden")));

/* NULL for no set's handle. */
static inline struct papi_set *papi_set(int handle)
{
    return (unsigned)handle < MOST_SETS ? papi_sets[handle] : NULL;
}

/* Fails unless the set exists, and meets the demands. */
enum { SET_ANY = 0, SET_TIED = 1, SET_STOPPED = 2 };
int papi_set_check(const struct papi_set *set, unsigned demands);

static inline int papi_set_size(const struct papi_set *set)
{
    return (int)counter_set_size(set->counters);
}

/* The place of an event in the set, or -1. */
int papi_set_place(const struct papi_set *set, int code);

int papi_set_armed_count(const struct papi_set *set);

int papi_set_domain(struct papi_set *set, int domain);

void papi_sets_destroy(void);

/* Whether a set of the component runs in the calling thread. */
bool papi_thread_is_counting(int component);

#endif
