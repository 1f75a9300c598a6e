/* libgomp copies a task's data and writes into it, so nothing can be added there. Instead each
 * task's function gets one of a stock of stand-ins. */
#include "preload/openmp/tasks.h"
#include "common/base/bulky.h"

#include "common/base/hash.h"
#include "runtime/openmp/teams.h"

#include <stddef.h>

enum { STAND_INS = 512 };

BULKY static gomp_body *_Atomic bodies[STAND_INS];

__attribute__((noinline)) static void run_task(void *data, unsigned slot)
{
    enum raw_phase before = team_switch(RAW_PHASE_WORK);

    bodies[slot](data);
    team_switch(before);
}

/* Slots are spelled in octal. */
#define EACH_8(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define EACH_64(X, n) \
    EACH_8(X, n##0)   \
    EACH_8(X, n##1)   \
    EACH_8(X, n##2) EACH_8(X, n##3) EACH_8(X, n##4) EACH_8(X, n##5) EACH_8(X, n##6) EACH_8(X, n##7)
#define EACH_SLOT(X) \
    EACH_64(X, 00)   \
    EACH_64(X, 01)   \
    EACH_64(X, 02) EACH_64(X, 03) EACH_64(X, 04) EACH_64(X, 05) EACH_64(X, 06) EACH_64(X, 07)

#define DEFINE(slot)                        \
    static void stand_in_##slot(void *data) \
    {                                       \
        run_task(data, slot);               \
    }
#define CHOOSE(slot) \
    case slot:       \
        return stand_in_##slot;

EACH_SLOT(DEFINE)

/* A table of pointers would cost every process its relocations. */
static gomp_body *stand_in_at(size_t slot)
{
    switch (slot) {
        EACH_SLOT(CHOOSE)
    default:
        return NULL;
    }
}

gomp_body *task_stand_in(gomp_body *body)
{
    size_t first = hash_number((uintptr_t)body);

    for (size_t i = 0; i < STAND_INS; i++) {
        size_t slot = (first + i) % STAND_INS;
        gomp_body *seen = bodies[slot];

        if ((!seen && atomic_compare_exchange_strong(&bodies[slot], &seen, body)) || seen == body)
            return stand_in_at(slot);
    }
    return body;
}
