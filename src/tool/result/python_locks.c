#include "tool/result/python_locks.h"

#include "common/base/alloc.h"

#include <string.h>

enum { LEAST_CALLS = 5, LEAST_PERCENT = 90 };

static bool is_made_by_python(const struct profile *profile, const struct wait_total *wait)
{
    if (wait->stack == NONE)
        return false;
    uint32_t object = profile->locations.items[profile->stacks.items[wait->stack].location].object;
    const char *name = profile->objects.items[object].name;

    return strncmp(name, "python", strlen("python")) == 0 ||
           strncmp(name, "libpython", strlen("libpython")) == 0;
}

/* The interpreter waits on no other condition. */
bool wait_is_for_interpreter(const struct profile *profile, const struct wait_total *wait)
{
    return wait->kind == WAIT_CONDITION && is_made_by_python(profile, wait);
}

static bool is_candidate(const struct profile *profile, const struct wait_total *wait)
{
    return wait->kind == WAIT_SEMAPHORE && wait->calls >= LEAST_CALLS &&
           is_made_by_python(profile, wait);
}

static bool live_together(const struct thread *a, const struct thread *b)
{
    return a != b && a->process == b->process && a->start_ns < b->end_ns && b->start_ns < a->end_ns;
}

/* A queue or an event makes a new lock for each wait. Its address comes back to the same thread,
 * and passes to another only now and then. So a real lock is one address that has nearly all of the
 * waits of two threads at their places. */
bool *python_locks_find(const struct profile *profile)
{
    bool *locks = NULL;
    VEC(uint64_t) calls = {0};
    struct map places = {0};
    struct bytes_map firsts = {0};

    VEC_EACH(wait, &profile->waits) {
        if (wait->kind != WAIT_SEMAPHORE || !is_made_by_python(profile, wait))
            continue;
        uint32_t at = map_intern(&places, map_pair(wait->thread, wait->stack), calls.count);
        if (at >= calls.count)
            VEC_PUSH(&calls, 0);
        calls.items[at] += wait->calls;
    }
    for (uint32_t i = 0; i < profile->waits.count && calls.count; i++) {
        const struct wait_total *wait = &profile->waits.items[i];

        if (!is_candidate(profile, wait) ||
            wait->calls * 100 <
                calls.items[map_find(&places, map_pair(wait->thread, wait->stack))] * LEAST_PERCENT)
            continue;
        const struct thread *thread = &profile->threads.items[wait->thread];
        char *key = alloc_format("%u %s", thread->process, wait->object);
        uint32_t first = bytes_map_intern(&firsts, key, strlen(key), i);

        free(key);
        if (!live_together(thread, &profile->threads.items[profile->waits.items[first].thread]))
            continue;
        locks = locks ? locks : alloc_array(profile->waits.count, sizeof *locks);
        locks[i] = locks[first] = true;
    }
    bytes_map_free(&firsts);
    map_free(&places);
    VEC_FREE(&calls);
    return locks;
}
